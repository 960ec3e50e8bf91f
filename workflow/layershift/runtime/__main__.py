"""The command of every rule: python -m layershift.runtime REQUEST LOG."""

import json
import sys

from layershift.runtime import workers


def main(text: str, log: str) -> int:
    request = json.loads(text) | {"log": log}
    if request["may_fork"] and (code := workers.hand_over(request)) is not None:
        return code
    from layershift.runtime.execution import execute

    return execute(request)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
