"""Splitting one source into a domain for each value or period of a column."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeVar

import regex

from layershift.config import Sample, SplitBy
from layershift.corpora.periods import Calendar
from layershift.corpora.readers.columns import fold
from layershift.corpora.reading import Reading, Slice
from layershift.corpora.records import Text
from layershift.corpora.sampling import Pool, Progress, draw_slices, largest_size
from layershift.corpora.texts import TextStream
from layershift.errors import InputError
from layershift.hashing import digest
from layershift.registry.tasks import TaskName

T = TypeVar("T")

_MOST_SLICES = 5000
_LONGEST_NAME = 40
_NAMES_VERSIONS = re.compile("(?<!con)(?<!di)version|release|build(?!ing)", re.IGNORECASE)


class Splitter:
    """Says of each text of its `stream` which part of the source it is in.

    Values that differ only as `_key` allows are one.
    """

    def __init__(
        self,
        name: str,
        reading: Reading,
        split_by: SplitBy,
        logged_columns: Sequence[str] = (),
        task: TaskName = "single_label",
    ) -> None:
        stream = functools.partial(
            TextStream, reading.source, reading.language_model, split_column=split_by.column
        )
        self.stream, self._name = stream(logged_columns=logged_columns, task=task), name
        self._split_by = split_by
        self.calendar = Calendar(split_by, lambda: stream().in_any_language(), self.stream.account)
        self._spellings: dict[str, str] = {}

    def key_of(self, text: Text) -> str:
        value = self.calendar.period_of(text) if self._split_by.period else text.split_cell
        self._spellings.setdefault(key := _key(value), value)
        if len(self._spellings) > _MOST_SLICES:
            raise InputError(
                f"The column {self._split_by.column!r} splits {self._name} into over "
                f"{_MOST_SLICES:,} domains, such as {value!r}. Choose another column, or for dates "
                "a longer `period`."
            )
        return key

    def by_value(self, by_key: Mapping[str, T]) -> dict[str, T]:
        """Once all is read: in their order, and under each value as it was first spelled."""
        self.calendar.check()
        order = _in_natural_order(by_key, self._split_by.column)
        return {self._spellings[key]: by_key[key] for key in order}

    def check_unchanged(self, values: Iterable[str], planned: Iterable[Slice]) -> None:
        if list(values) != [each.value for each in planned]:
            raise InputError(
                f"The files of {self._name} changed while the study ran. Run it again."
            )

    def pools(
        self, sample: Sample, seed: int, progress: Progress = lambda texts: None
    ) -> dict[str, Pool]:
        drawn = draw_slices(self._name, self.stream, self.key_of, sample, seed, progress)
        return self.by_value(drawn)


def find_slices(
    name: str, reading: Reading, split_by: SplitBy, sample: Sample | None, seed: int
) -> list[Slice]:
    """Without a `sample`, a slice has all of its texts."""
    splitter = Splitter(name, reading, split_by)
    if sample:
        pools = splitter.pools(sample, seed).items()
        sizes = {v: (p.usable, largest_size(p, sample, split_by.min_texts)) for v, p in pools}
    else:
        counts = splitter.by_value(Counter(map(splitter.key_of, splitter.stream))).items()
        sizes = {v: (count, count if count >= split_by.min_texts else 0) for v, count in counts}
    dates_of = splitter.calendar.dates_of
    return [
        Slice(f"{name}-{suffix}", value, usable, size if value else 0, *dates_of(value))
        for (value, (usable, size)), suffix in zip(sizes.items(), _suffixes(sizes), strict=True)
    ]


def _key(value: str) -> str:
    """
    >>> _key("Ｂilling. ") == _key("billing"), _key("1.0")
    (True, '1')
    """
    folded = re.sub(r"^(-?\d+)\.0$", r"\1", fold(unicodedata.normalize("NFKC", value)))
    return folded.rstrip(".") or folded


def _suffixes(values: Iterable[str]) -> list[str]:
    """Names for files. Values that would share one get a hash each.

    >>> _suffixes(["Home & Garden", "账单", "-1", "C++", "C#"])
    ['home-garden', '账单', '-1', 'c-502bfd', 'c-2b3efc']
    """
    plain = {
        value: ("-" if re.match(r"-\d", value) else "")
        + "-".join(regex.findall(r"[\p{L}\p{M}\p{N}]+", _key(value) or "empty"))[:_LONGEST_NAME]
        for value in values
    }
    uses = Counter(plain.values())
    return [
        name if name and uses[name] == 1 else f"{name}-{digest(_key(value))[:6]}".lstrip("-")
        for value, name in plain.items()
    ]


def _in_natural_order(values: Collection[str], column: str = "") -> list[str]:
    """Numbers with a point are decimals, unless the column or their spelling says versions.

    >>> _in_natural_order(["v10", "v9", "2", "-1", "-2"])
    ['-2', '-1', '2', 'v9', 'v10']
    >>> _in_natural_order(["0.5", "0.25"]), _in_natural_order(["1.10", "1.9"])
    (['0.25', '0.5'], ['1.9', '1.10'])
    """
    fractions = [found[1] for value in values if (found := re.fullmatch(r"\d+\.(\d+)", value))]
    # Nobody writes the decimal 1.10 beside 1.9.
    is_padded = any(f.endswith("0") and len(f) > min(map(len, fractions)) for f in fractions)
    has_three_parts = any(re.fullmatch(r"\d+\.\d+\.\d+", value) for value in values)
    are_versions = is_padded or has_three_parts or _NAMES_VERSIONS.search(column)
    number = r"(^-\d+|\d+)" if are_versions else r"(^-?\d+\.\d+$|^-\d+|\d+)"

    def parts(value: str) -> list[tuple[float, str]]:
        return [(float(p), p) if n % 2 else (0, p) for n, p in enumerate(re.split(number, value))]

    return sorted(values, key=parts)
