"""Run a job with this copy of layershift, from a Python that has only its dependencies.

Putting the package's parent on the path would not do: that may be a whole other environment.
"""

import importlib.util
import sys
from pathlib import Path

if "layershift" not in sys.modules:
    _spec = importlib.util.spec_from_file_location(
        "layershift", Path(__file__).parents[1] / "__init__.py"
    )
    assert _spec and _spec.loader
    sys.modules["layershift"] = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(sys.modules["layershift"])

if __name__ == "__main__":
    from layershift.runtime.__main__ import main

    sys.exit(main(*sys.argv[1:]))
