"""What a rule hands to its stage, beside the settings."""

import json
import os
import time
from dataclasses import dataclass, field
from pathlib import Path

from layershift.tables import Rows, Table

_SECONDS_BETWEEN_UPDATES = 2


@dataclass
class Job:
    """`inputs` and `outputs` hold the paths under each name that the rule gives.

    `code` is the hash of the stage's code, and `is_forced` whether the user asked for it anew.
    Messages go to the file descriptor `terminal`, or without one to a file beside the log. A job
    that `is_quiet` is part of another, and leaves the talking to that one.
    """

    title: str
    results: Path
    inputs: dict[str, list[Path]]
    outputs: dict[str, list[Path]]
    log: Path
    code: str = ""
    is_forced: bool = False
    terminal: int | None = None
    is_quiet: bool = False
    _last_update: float = field(default_factory=time.monotonic, init=False)

    def input(self, name: str) -> Path:
        [path] = self.inputs[name]
        return path

    def output(self, name: str) -> Path:
        [path] = self.outputs[name]
        return path

    def write(self, table: Table, rows: Rows) -> None:
        table.write(self.output(table.name), rows)

    def say(self, message: str) -> None:
        """Tell the user something, on the terminal and in the log."""
        self._tell(message, {"message": message})

    def progress(self, done: int, total: int | None = None) -> None:
        """Without a `total`, `done` counts texts."""
        if time.monotonic() - self._last_update > _SECONDS_BETWEEN_UPDATES:
            self._last_update = time.monotonic()
            text = f"{100 * done // total}%" if total else f"{done:,} texts read"
            self._tell(text, {"done": done, "total": total})

    def _tell(self, text: str, event: dict[str, object]) -> None:
        print(text, flush=True)
        if self.is_quiet:
            return
        if self.terminal is None:
            with events_file(self.log).open("a", encoding="utf-8") as stream:
                stream.write(json.dumps(event) + "\n")
        else:
            os.write(self.terminal, f"layershift: {self.title}: {text}\n".encode())


def events_file(log: Path) -> Path:
    return log.with_suffix(".events")
