"""Which of a notebook's texts are compared, and in which splits."""

import dataclasses
import pathlib
import statistics
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from layershift.config import Sample, Source, fitting_sample
from layershift.corpora.files import DataFile
from layershift.corpora.reading import Slice
from layershift.corpora.sampling import DomainSample, cut_pools, draw, largest_size
from layershift.corpora.texts import TextStream
from layershift.errors import InputError
from layershift.measures.domain import DomainData

Domains = dict[str, DomainData]


@dataclasses.dataclass(frozen=True)
class Sampled:
    """`rows` are the positions that each domain's texts had, and `skipped` the thin domains."""

    domains: Domains
    rows: Mapping[str, Any]
    sample: Sample
    skipped: list[Slice]


def all_texts(data: Domains, size: int, min_texts: int, seed: int) -> Sampled:
    """Every text counts, and the splits are random parts of up to `size`."""
    least = max(2, min_texts)
    kept = {n: d for n, d in data.items() if len(d) >= least and _documents(d) >= 2}
    skipped = _thin({name: len(domain) for name, domain in data.items()}, kept, least)
    sizes = list(map(_documents, kept.values()))
    splits = min(fitting_sample(statistics.median_high(sizes), size).splits, min(sizes) // 2)
    domains = {name: _cut(domain, splits, size, seed) for name, domain in kept.items()}
    rows = {name: range(len(domain)) for name, domain in kept.items()}
    return Sampled(domains, rows, Sample(size=size, splits=splits), skipped)


def as_a_study(data: Domains, sample: Sample, min_texts: int, seed: int) -> Sampled:
    """The sample that a study with these settings draws from files of the same texts."""
    if not all(domain.texts for domain in data.values() if len(domain)):
        raise InputError("`sample` draws by the texts. Give the `texts` behind the vectors.")
    pools = {name: draw(name, _stream(d), sample, seed, lambda _: None) for name, d in data.items()}
    sizes = {name: largest_size(pool, sample, min_texts) for name, pool in pools.items()}
    kept = {name: pool for name, pool in pools.items() if sizes[name]}
    skipped = _thin({name: pool.usable for name, pool in pools.items()}, kept, min_texts)
    drawn = cut_pools(kept, sample, sizes)
    rows = {name: _rows(each) for name, each in drawn.items()}
    domains = {name: _taken(data[name], rows[name], each, sample) for name, each in drawn.items()}
    return Sampled(domains, rows, sample, skipped)


def _thin(counts: Mapping[str, int], kept: Mapping[str, Any], least: int) -> list[Slice]:
    if len(kept) < 2:
        listed = ", ".join(f"{name!r} has {count:,}" for name, count in list(counts.items())[:5])
        raise InputError(
            f"Give at least two domains, each with {least} texts or more that are not all of one "
            f"group. {listed or 'There is none'}."
        )
    return [Slice(name, name, count, 0) for name, count in counts.items() if name not in kept]


def _documents(domain: DomainData) -> int:
    return len(domain) if domain.groups is None else len(set(domain.groups))


def _cut(domain: DomainData, splits: int, size: int, seed: int) -> DomainData:
    """Into random splits that share no document."""
    rng = np.random.default_rng(seed)
    documents = np.arange(len(domain)) if domain.groups is None else domain.groups
    split_of = rng.permutation(documents.max() + 1)[documents] % splits
    rows = [np.sort(rng.permutation(np.flatnonzero(split_of == n))[:size]) for n in range(splits)]
    return dataclasses.replace(domain, split_rows=rows)


def _stream(domain: DomainData) -> TextStream:
    groups = None if domain.groups is None else "group"
    frame = pd.DataFrame({"text": pd.array(domain.texts, dtype="str"), "group": domain.groups})
    options = Source(files=["texts"], format="parquet", text_column=["text"], group_column=groups)
    return TextStream(options, files=[(DataFile(pathlib.Path(), "", frame=frame), options)])


def _rows(drawn: DomainSample) -> list[int]:
    """A text's `source` is its row, counted from 1, after a colon."""
    return [int(text.source[1:]) - 1 for split in drawn.splits for text in split]


def _taken(domain: DomainData, rows: list[int], drawn: DomainSample, sample: Sample) -> DomainData:
    has_groups = sample.by_group and domain.groups is not None
    return DomainData(
        None if domain.vectors is None else domain.vectors[:, rows],
        np.split(np.arange(len(rows)), len(drawn.splits)),
        pd.factorize(np.asarray(domain.groups)[rows])[0] if has_groups else None,
        [text.text for split in drawn.splits for text in split],
        copies=drawn.copies,
    )
