"""Run a study with `--sdm conda`, and compare its tables with those of a run without.

python tests/system/under_conda.py      # with `conda` on the PATH; it builds the jobs' environment
"""

import tempfile
from pathlib import Path

import toy

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        toy.write_dated_study(folder := Path(scratch))
        toy.finish(folder, "conda", "--sdm", "conda")
        toy.finish(folder, "local")
        toy.assert_same_tables(folder, "local", "conda")
