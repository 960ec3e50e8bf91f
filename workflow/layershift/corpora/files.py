"""Finding users' files and reading them line by line, compressed or not."""

import codecs
import contextlib
import glob
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xopen import xopen

from layershift.errors import InputError

LONGEST_TEXT = 10_000_000  # characters; War and Peace has three million
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_NOT_TEXT_SUFFIXES = (".zip", ".tar", ".tgz", ".7z", ".xls", ".ods", ".arrow", ".docx", ".pdf")
# In any language and markup, but not as a table or records: licence.csv may well be the data.
_ABOUT_THE_DATA = re.compile(
    r"(readme|licen[sc]e|copying)([-_.][a-z]{2}(-[a-z]{2})?)?(\.(?!csv|tsv|tab|json|xls|parq)\w+)?",
    re.IGNORECASE,
)
# What Excel and Spark leave beside their files.
_MARKERS = re.compile(r"~\$.*|_(SUCCESS|(started|committed)_(vacuum)?\d+|(common_)?metadata)")
UNDECODED = re.compile("[\udc80-\udcff]")  # what surrogateescape makes of bad bytes


@dataclass(frozen=True)
class DataFile:
    """A file to read, with the name that samples and messages call it by."""

    path: Path
    name: str
    encoding: str = "utf-8"
    labels: "DataFile | None" = None
    frame: Any = None  # a DataFrame, which then stands in for the file
    is_strict: bool = True  # else the caller looks for `UNDECODED` bytes in the cells that it uses

    @property
    def suffix(self) -> str:
        """The suffix that tells the format: `.csv` for Data.CSV.gz."""
        path = Path(self.path.name.lower())
        return path.with_suffix("").suffix if path.suffix in COMPRESSED_SUFFIXES else path.suffix

    @property
    def not_decoded(self) -> str:
        return (
            f"bytes are not {self.encoding} text. Save the file as UTF-8, "
            "or set `encoding` (cp1252 and utf-16 are usual on Windows)."
        )

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {problem}")

    def too_long(self, line: int, longest: int = LONGEST_TEXT) -> InputError:
        return self.error(line, f"more than {longest:,} characters, which is the limit. Split it.")

    def lines(self, longest: int = LONGEST_TEXT) -> Iterator[tuple[int, str]]:
        """Numbered lines without their ends. Only LF, CRLF and CR end a line."""
        if self.suffix in _NOT_TEXT_SUFFIXES:
            raise InputError(
                f"{self.name} is a {self.suffix} file, which layershift does not read. "
                "Extract it, or save it as text, CSV or JSON lines."
            )
        encoding = "utf-8-sig" if codecs.lookup(self.encoding).name == "utf-8" else self.encoding
        with (
            self.reading(),
            xopen(self.path, encoding=encoding, errors="surrogateescape", threads=0) as stream,
        ):
            for number, line in enumerate(iter(lambda: stream.readline(longest + 2), ""), start=1):
                if len(line) > longest + 1:
                    raise self.too_long(number, longest)
                if self.is_strict and UNDECODED.search(line.partition("\0")[0]):
                    raise self.error(number, f"these {self.not_decoded}")
                if "\0" in line:
                    fix = "Set `encoding: utf-16` if the file is that, or remove it."
                    raise self.error(number, f"a NUL character. {fix}")
                yield number, line.removesuffix("\n")

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """Turn a failure to read or decompress the file into a message."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # each compression library has errors of its own
            raise InputError(
                f"Cannot read {self.name}: {error}. Check that the file is whole and readable, "
                "and that its suffix and `encoding` are right."
            ) from None


def is_saved_dataset(path: Path) -> bool:
    """Whether Hugging Face's `save_to_disk` wrote this folder."""
    is_split = (path / "state.json").is_file() and (path / "dataset_info.json").is_file()
    return is_split or (path / "dataset_dict.json").is_file()


def origin_of(paths: Sequence[str]) -> dict[str, Any]:
    """The key of a source for paths that come with none, as on the command line."""
    is_dataset = len(paths) == 1 and is_saved_dataset(Path(paths[0]).expanduser())
    return {"dataset": paths[0]} if is_dataset else {"files": list(paths)}


def expand(patterns: Iterable[str]) -> list[Path]:
    """The files that paths, folders and globs stand for, each once, in a stable order."""
    found: dict[Path, Path] = {}
    for pattern in patterns:
        path = Path(pattern).expanduser()
        if path.is_dir():
            matches = glob.glob(f"{glob.escape(str(path))}/**", recursive=True)  # noqa: PTH207
            matches = [m for m in matches if not _ABOUT_THE_DATA.fullmatch(Path(m).name)]
        elif path.exists():  # a name such as export[1].csv is no glob
            matches = [str(path)]
        else:
            matches = glob.glob(str(path), recursive=True)  # noqa: PTH207
        files = sorted(Path(match) for match in matches if Path(match).is_file())
        files = [file for file in files if file == path or not _MARKERS.fullmatch(file.name)]
        if not files:
            raise InputError(
                f"No file matches {pattern!r}. Check the path; "
                f"a relative one starts from {Path.cwd()}."
            )
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())
