"""Seeded samples in one pass: keep the texts whose hash is smallest, and cut them into splits.

The hash is of the seed, the domain's name and the text. So a sample has no duplicates and does not
depend on the order of files or lines, and more splits leave the earlier ones as they were.
"""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from layershift.config import MIN_TEXTS, Sample, fewest_texts
from layershift.corpora.account import Account
from layershift.corpora.lengths import length_bin, shared_quotas
from layershift.corpora.records import Text, account_of
from layershift.corpora.reservoir import CopyCounter, RepeatCounter, Reservoir
from layershift.corpora.texts import TextStream
from layershift.errors import InputError
from layershift.hashing import text_key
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
    copies: Mapping[int, int]  # of each text, by its `text_key`

    @property
    def usable(self) -> int:
        return sum(map(len, self.groups))


@dataclass(frozen=True)
class DomainSample:
    splits: list[list[Text]]
    pool: Pool

    @property
    def copies(self) -> np.ndarray:
        """[texts, 2]: the `text_key` of texts of the source, and how often it has each."""
        return np.array(sorted(self.pool.copies.items()), np.uint64).reshape(-1, 2)


def sample_domains(
    streams: Mapping[str, TextStream],
    settings: Sample,
    seed: int,
    progress: Progress = lambda texts: None,
) -> dict[str, DomainSample]:
    pools = {name: draw(name, stream, settings, seed, progress) for name, stream in streams.items()}
    return cut_pools(pools, settings)


def cut_pools(
    pools: Mapping[str, Pool], settings: Sample, sizes: Mapping[str, int] = {}
) -> dict[str, DomainSample]:
    """Only with `match_length` does one's sample depend on the others. `sizes` replace `size`."""
    own = {n: settings.model_copy(update={"size": sizes.get(n) or settings.size}) for n in pools}
    for name, pool in pools.items():
        if pool.usable < own[name].size * settings.splits:
            raise _too_few(name, pool, own[name], pool.usable)
    quotas = None
    if settings.match_length:
        texts = {name: [t.text for g in pool.groups for t in g] for name, pool in pools.items()}
        quotas = shared_quotas(texts, settings.size, settings.splits)
    samples = {}
    for name, pool in pools.items():
        splits = _cut(pool, own[name], quotas)
        if (placed := sum(map(len, splits))) < own[name].size * settings.splits:
            raise _too_few(name, pool, own[name], placed)
        samples[name] = DomainSample(splits, pool)
    return samples


def largest_size(pool: Pool, settings: Sample, min_texts: int = MIN_TEXTS) -> int:
    """The most texts per split that a pool can fill, up to `settings.size`, or 0."""
    if pool.usable < fewest_texts(settings, min_texts):
        return 0
    size = min(settings.size, pool.usable // settings.splits)
    while size >= 2:
        splits = _cut(pool, settings.model_copy(update={"size": size}))
        if all(len(split) == size for split in splits):
            return size
        size = 0 if settings.match_length else size * 9 // 10  # documents are kept apart
    return 0


def draw(name: str, stream: TextStream, settings: Sample, seed: int, progress: Progress) -> Pool:
    return draw_slices(name, stream, lambda text: "", settings, seed, progress, keys=[""])[""]


def draw_slices(
    name: str,
    stream: TextStream,
    key_of: Callable[[Text], str],
    settings: Sample,
    seed: int,
    progress: Progress,
    keys: Iterable[str] = (),
) -> dict[str, Pool]:
    """A pool for each of `keys`, and for each other that a text has. All share one account."""

    def rank(key: str, text: str) -> int:
        return text_key(text, salt=f"{seed}\0{name}{key}\0")

    margin = _OVERSAMPLING if settings.match_length or settings.by_group else 1
    new = functools.partial(
        Reservoir, settings.size * settings.splits * margin, _per_group(settings)
    )
    reservoirs, repeats = defaultdict(new, {key: new() for key in keys}), RepeatCounter()
    copies, texts, too_short = CopyCounter(), 0, 0
    for text in stream.in_any_language():
        texts += 1
        if texts % _TEXTS_BETWEEN_UPDATES == 0:
            progress(texts)
        reservoir = reservoirs[key := key_of(text)]
        if count_words(text.text) < settings.min_words:
            too_short += 1
            continue
        text_rank = rank(key, spaced := " ".join(text.text.split()))
        group = rank(key, text.group) if settings.by_group else text_rank
        repeated = repeats.add(text_rank)
        copies.add(key, text_key(spaced))
        if reservoir.wants(group) and stream.keeps_language(text, count=not repeated):
            reservoir.add(group, text_rank, text)
    read = texts + stream.dropped.total() - stream.dropped["other_language"]
    dropped = stream.dropped + Counter(too_short=too_short, duplicate=repeats.repeats)
    return {
        key: Pool(r.groups(), read, dropped, repeats.is_exact, stream.account, copies.by_slice[key])
        for key, r in reservoirs.items()
    }


def _per_group(settings: Sample) -> int:
    return math.ceil(settings.size / MIN_GROUPS_PER_SPLIT) if settings.by_group else 1


def _cut(pool: Pool, settings: Sample, quotas: Counter[int] | None = None) -> list[list[Text]]:
    """Give each group to the first split with room for any of it, and drop what does not fit.

    `quotas` says how many texts of each length a split takes.
    """
    splits: list[list[Text]] = [[] for _ in range(settings.splits)]
    rooms = [Counter(quotas or {0: settings.size}) for _ in splits]
    for group in (whole[: _per_group(settings)] for whole in pool.groups):
        strata = [length_bin(text.text) if quotas else 0 for text in group]
        for split, room in zip(splits, rooms, strict=True):
            if any(room[key] for key in strata):
                for text, key in zip(group, strata, strict=True):
                    if room[key]:
                        room[key] -= 1
                        split.append(text)
                break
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
