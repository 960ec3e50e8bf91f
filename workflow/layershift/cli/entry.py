"""Where the command starts. It is ready for Ctrl-C before it imports anything slow."""

import sys

from layershift.runtime.interrupts import Interrupts


def main() -> None:
    Interrupts.arm()
    try:
        from layershift.cli.main import main

        main()
    finally:
        if Interrupts.was_stopped:
            sys.exit("Stopped. Finished results stay; run again to go on.")
