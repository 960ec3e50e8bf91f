"""Run one job: python -m layershift.stages STAGE SETTINGS CONTEXT LOG.

All output goes to the log. A failure also leaves its message in a file beside the log, which the
workflow prints last, below Snakemake's own account.
"""

import errno
import importlib
import json
import os
import sys
import time
import traceback
from pathlib import Path

from layershift.errors import InputError
from layershift.outcome import DISK_FULL
from layershift.stages.job import Job


def main(stage: str, settings: str, context: str, log: str) -> int:
    given = json.loads(context)
    os.environ.update(given["environment"])
    Path(log).with_suffix(".error").unlink(missing_ok=True)  # of an earlier attempt
    terminal = os.fdopen(os.dup(2), "w")
    with Path(log).open("w") as stream:
        os.dup2(stream.fileno(), 1)
        os.dup2(stream.fileno(), 2)
    inputs, outputs = (
        {name: [Path(path) for path in paths] for name, paths in given[side].items()}
        for side in ("inputs", "outputs")
    )
    job = Job(" ".join([stage, *given["names"]]), json.loads(settings), inputs, outputs, terminal)
    try:
        job.say("started")
        importlib.import_module(f"layershift.stages.{stage}").run(job)
    except Exception as error:
        traceback.print_exc()
        unexpected = f"The job '{job.title}' failed: {error!r}. The details are in {log}."
        message = str(error) if isinstance(error, InputError) else unexpected
        if any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT)):
            message = DISK_FULL  # h5py and safetensors pass it on in errors of their own
        Path(log).with_suffix(".error").write_text(message, encoding="utf-8")
        return 1
    job.say("done")
    print(f"processor seconds: {time.process_time():.1f}")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
