"""Running a command in the fork of a process that has imported Snakemake, but not layershift.

That import takes longer than most of the tests' runs. The fork is a process of its own, which
imports layershift from its PYTHONPATH and ends as any other does.
"""

import atexit
import functools
import gc
import json
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path


def run(script, arguments, folder, variables):
    """Like `subprocess.run` of a Python script, with its output captured."""
    with tempfile.TemporaryDirectory() as scratch:
        streams = [f"{scratch}/stdout", f"{scratch}/stderr"]
        command, server = list(map(str, [script, *arguments])), _server()
        print(json.dumps([command, str(folder), variables, streams]), file=server.stdin, flush=True)
        code = int(server.stdout.readline())
        return subprocess.CompletedProcess(command, code, *(Path(s).read_text() for s in streams))


@functools.cache
def _server():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    server = subprocess.Popen([sys.executable, "-P", __file__], **pipes)
    atexit.register(server.kill)
    return server


def _serve():
    """Returns only in a fork, with its request."""
    import smart_open  # noqa: F401, which Snakemake imports to read a Snakefile
    from snakemake import cli

    cli.get_argument_parser()  # imports the plugins
    gc.freeze()
    for line in sys.stdin:
        if not (child := os.fork()):
            return json.loads(line)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    sys.exit()


def _become(command, folder, variables, streams):
    for descriptor, path in enumerate([os.devnull, *streams]):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND), descriptor)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    sys.path[:0] = filter(None, variables.get("PYTHONPATH", "").split(os.pathsep))
    sys.argv = command
    runpy.run_path(command[0], run_name="__main__")


if __name__ == "__main__":
    _become(*_serve())
