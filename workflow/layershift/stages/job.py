"""What a rule hands to its stage."""

import json
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from layershift.errors import InputError
from layershift.outcome import PROGRESS_MARK

_SECONDS_BETWEEN_UPDATES = 5
# JSON leaves these three as they are, but str.splitlines and some editors end a line at them.
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


@dataclass
class Job:
    """`inputs` and `outputs` hold the paths under each name that the rule gives."""

    title: str
    settings: dict[str, Any]
    inputs: dict[str, list[Path]]
    outputs: dict[str, list[Path]]
    terminal: TextIO
    _last_update: float = field(default=0.0, init=False)

    def input(self, name: str) -> Path:
        [path] = self.inputs[name]
        return path

    def output(self, name: str) -> Path:
        [path] = self.outputs[name]
        return path

    def say(self, message: str) -> None:
        """Tell the user something, on the terminal and in the log."""
        print(message, flush=True)
        print(f"{PROGRESS_MARK}{self.title}: {message}", file=self.terminal, flush=True)

    def progress(self, done: int, total: int) -> None:
        if done < total and time.monotonic() - self._last_update > _SECONDS_BETWEEN_UPDATES:
            self._last_update = time.monotonic()
            self.say(f"{100 * done // total}%")


def read_json(path: Path) -> Any:
    return _parse(path, path.read_bytes())


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def read_rows(path: Path) -> Iterator[dict[str, Any]]:
    with path.open("rb") as stream:
        yield from (_parse(path, line) for line in stream)


def write_rows(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(map(json_line, rows))


def json_line(row: dict[str, Any]) -> str:
    return json.dumps(row, ensure_ascii=False).translate(_LINE_ENDS) + "\n"


def _parse(path: Path, content: bytes) -> Any:
    try:
        return json.loads(content)
    except ValueError:
        raise InputError(f"{path} is damaged. Delete it and run again.") from None
