"""The command of every rule: python -m layershift.runtime REQUEST LOG."""

import base64
import json
import lzma
import signal
import sys

from layershift.runtime import workers


def main(text: str, log: str) -> int:
    """`text` is JSON, which is compressed if it is long."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a job without a traceback
    request = json.loads(text if text[0] == "{" else lzma.decompress(base64.b64decode(text)))
    request["log"] = log
    if request["may_fork"] and (code := workers.hand_over(request)) is not None:
        return code
    from layershift.runtime.execution import execute

    return execute(request)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
