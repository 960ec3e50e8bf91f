"""Whether charts can be drawn under this process's limit on virtual memory."""

import resource
import subprocess
import sys

_TRIAL = "import vl_convert; vl_convert.vegalite_to_svg({'mark': 'point', 'data': {'values': []}})"


def why_not_drawn() -> str | None:
    """The JavaScript engine reserves far more than it uses, and kills its process if it cannot."""
    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    if limit == resource.RLIM_INFINITY:
        return None
    if subprocess.run([sys.executable, "-P", "-c", _TRIAL], capture_output=True).returncode == 0:
        return None
    return (
        "The figure files are missing, because the library that draws them does not start under "
        f"a limit of {limit / 2**30:.0f} GB on virtual memory (ulimit -v). The report is whole. "
        "To draw them, delete the folder figures/ and run again without that limit."
    )
