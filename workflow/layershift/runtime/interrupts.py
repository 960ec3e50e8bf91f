"""Ctrl-C and SIGTERM end a run and its jobs at once.

Snakemake's own handler waits for running jobs, and hangs if the signal comes while it holds a lock.
"""

import contextlib
import signal
import sys
import threading


class Interrupts:
    is_armed = was_stopped = False

    @classmethod
    def arm(cls) -> None:
        cls.is_armed = True
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, cls._stop)

    @classmethod
    def _stop(cls, number: int, frame: object) -> None:
        if cls.was_stopped and number == signal.SIGTERM:  # `timeout` sends it twice
            return
        cls.was_stopped = True
        import psutil

        # Whatever the interrupt breaks in other threads and in finalisers is no news.
        threading.excepthook, sys.unraisablehook = lambda error: None, lambda error: None
        for child in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                child.terminate()
        raise KeyboardInterrupt
