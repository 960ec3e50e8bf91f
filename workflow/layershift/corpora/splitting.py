"""Splitting one source into a domain for each value or period of a column."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable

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

_MOST_SLICES = 5000
_LONGEST_NAME = 40
_NAMES_VERSIONS = re.compile("(?<!con)(?<!di)version|release|build(?!ing)", re.IGNORECASE)


def split_pools(
    name: str,
    reading: Reading,
    split_by: SplitBy,
    sample: Sample,
    seed: int,
    progress: Progress = lambda texts: None,
) -> dict[str, Pool]:
    """By value, as it was first spelled. Values that differ only as `_key` allows are one."""
    stream = functools.partial(
        TextStream, reading.source, reading.language_model, split_column=split_by.column
    )
    texts = stream()
    calendar = Calendar(split_by, lambda: stream().in_any_language(), texts.account)
    spellings: dict[str, str] = {}

    def key_of(text: Text) -> str:
        value = calendar.period_of(text) if split_by.period else text.split_cell
        spellings.setdefault(key := _key(value), value)
        if len(spellings) > _MOST_SLICES:
            raise InputError(
                f"The column {split_by.column!r} splits {name} into over {_MOST_SLICES:,} domains, "
                f"such as {value!r}. Choose another column, or for dates a longer `period`."
            )
        return key

    pools = draw_slices(name, texts, key_of, sample, seed, progress)
    calendar.check()
    return {spellings[key]: pools[key] for key in _in_natural_order(pools, split_by.column)}


def find_slices(
    name: str, reading: Reading, split_by: SplitBy, sample: Sample, seed: int
) -> list[Slice]:
    pools = split_pools(name, reading, split_by, sample, seed)
    slices = []
    for (value, pool), suffix in zip(pools.items(), _suffixes(pools), strict=True):
        size = largest_size(pool, sample, split_by.min_texts) if value else 0
        slices.append(Slice(f"{name}-{suffix}", value, pool.usable, size))
    return slices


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
