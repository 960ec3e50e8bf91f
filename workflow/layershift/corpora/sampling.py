"""Seeded samples in one pass: keep the texts whose hash is smallest, and cut them into splits.

The hash is of the seed, the domain's name and the text. So a sample has no duplicates and does not
depend on the order of files or lines, and more splits leave the earlier ones as they were.
"""

import hashlib
import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from layershift.config import Sample
from layershift.corpora.account import Account
from layershift.corpora.lengths import length_bin, shared_quotas
from layershift.corpora.records import Text, account_of
from layershift.corpora.reservoir import RepeatCounter, Reservoir
from layershift.corpora.texts import TextStream
from layershift.errors import InputError
from layershift.segmentation import count_words

MIN_GROUPS_PER_SPLIT = 5
# Matching lengths and keeping documents apart both pass over texts, so they draw from more.
_OVERSAMPLING = 10
_TEXTS_BETWEEN_UPDATES = 1000

Progress = Callable[[int], None]  # takes the number of texts read so far


@dataclass(frozen=True)
class Pool:
    """A domain's candidates in sampling order, and an account of what was read."""

    groups: list[list[Text]]
    read: int
    dropped: Counter[str]
    duplicates_are_exact: bool
    account: Account  # of the stream, which counts as kept only the texts that could be drawn

    @property
    def usable(self) -> int:
        return sum(map(len, self.groups))


@dataclass(frozen=True)
class DomainSample:
    splits: list[list[Text]]
    pool: Pool


def sample_domains(
    streams: Mapping[str, TextStream],
    settings: Sample,
    seed: int,
    progress: Progress = lambda texts: None,
) -> dict[str, DomainSample]:
    """Sample each domain. Only with `match_length` does one's sample depend on the others."""
    pools = {
        name: _draw(name, stream, settings, seed, progress) for name, stream in streams.items()
    }
    for name, pool in pools.items():
        if pool.usable < settings.size * settings.splits:
            raise _too_few(name, pool, settings, pool.usable)
    quotas = Counter({0: settings.size})
    stratum: Callable[[str], int] = length_bin if settings.match_length else lambda text: 0
    if settings.match_length:
        texts = {name: [t.text for g in pool.groups for t in g] for name, pool in pools.items()}
        quotas = shared_quotas(texts, settings.size, settings.splits)
    return {
        name: DomainSample(_cut(name, pool, settings, quotas, stratum), pool)
        for name, pool in pools.items()
    }


def trial_draw(stream: TextStream, settings: Sample, progress: Progress) -> Pool:
    """To see how many of the texts that such a sample takes the stream has."""
    return _draw("", stream, settings, 0, progress)


def _draw(name: str, stream: TextStream, settings: Sample, seed: int, progress: Progress) -> Pool:
    def rank(text: str) -> int:
        key = f"{seed}\0{name}\0{unicodedata.normalize('NFC', text)}"
        return int.from_bytes(hashlib.blake2b(key.encode(errors="replace"), digest_size=8).digest())

    margin = _OVERSAMPLING if settings.match_length or settings.by_group else 1
    per_group = math.ceil(settings.size / MIN_GROUPS_PER_SPLIT) if settings.by_group else 1
    reservoir = Reservoir(settings.size * settings.splits * margin, per_group)
    repeats = RepeatCounter()
    texts = too_short = 0
    for text in stream.in_any_language():
        texts += 1
        if texts % _TEXTS_BETWEEN_UPDATES == 0:
            progress(texts)
        if count_words(text.text) < settings.min_words:
            too_short += 1
            continue
        text_rank = rank(" ".join(text.text.split()))
        group = rank(text.group) if settings.by_group else text_rank
        repeated = repeats.add(text_rank)
        if reservoir.wants(group) and stream.keeps_language(text, count=not repeated):
            reservoir.add(group, text_rank, text)
    read = texts + stream.dropped.total() - stream.dropped["other_language"]
    dropped = stream.dropped + Counter(too_short=too_short, duplicate=repeats.repeats)
    return Pool(reservoir.groups(), read, dropped, repeats.is_exact, stream.account)


def _cut(
    name: str, pool: Pool, settings: Sample, quotas: Counter[int], stratum: Callable[[str], int]
) -> list[list[Text]]:
    """Give each group to the first split with room for any of it, and drop what does not fit."""
    splits: list[list[Text]] = [[] for _ in range(settings.splits)]
    rooms = [quotas.copy() for _ in splits]
    for group in pool.groups:
        strata = [stratum(text.text) for text in group]
        for split, room in zip(splits, rooms, strict=True):
            if any(room[key] for key in strata):
                for text, key in zip(group, strata, strict=True):
                    if room[key]:
                        room[key] -= 1
                        split.append(text)
                break
    if (placed := sum(map(len, splits))) < settings.size * settings.splits:
        raise _too_few(name, pool, settings, placed)
    return splits


def _too_few(name: str, pool: Pool, settings: Sample, usable: int) -> InputError:
    message = (
        f"The domain {name!r} has {usable:,} usable texts, and {settings.splits} splits of "
        f"{settings.size:,} need {settings.size * settings.splits:,} "
        f"(read: {pool.read:,}; dropped: {account_of(pool.dropped)}). "
    )
    if settings.by_group:
        return InputError(
            f"{message}With sample.by_group, no document is in two splits or fills more than "
            f"1/{MIN_GROUPS_PER_SPLIT} of one. Add documents, or lower sample.size."
        )
    fitting = usable // settings.splits
    fix = f", or set sample.size to {fitting} or less" if fitting >= 2 else ""
    fix += ", or lower sample.min_words" if pool.dropped["too_short"] > usable else ""
    fix += ", or check the values under `where`" if pool.dropped["where"] > usable else ""
    return InputError(f"{message}Add texts{fix}.")
