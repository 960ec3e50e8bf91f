"""A study of domains without a workflow, on texts or on vectors that the user already has."""

import dataclasses
import os
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from layershift.api import inputs
from layershift.api.results import Results
from layershift.config import (
    DEFAULT_MEASURES,
    Domain,
    Model,
    Pairs,
    Study,
    fitting_sample,
    pairs_of,
)
from layershift.config.files import validate
from layershift.corpora import checks
from layershift.corpora.reading import Slice
from layershift.corpora.records import Text
from layershift.encoding.strings import checked_strings
from layershift.errors import InputError
from layershift.measures.clustering import clustering_rows
from layershift.measures.curves import comparisons, measure_layers
from layershift.measures.domain import DomainData, Row
from layershift.measures.explanation import explain
from layershift.measures.geometry import ROWS_OF_TABLES
from layershift.measures.separability import bag_of_words_rows
from layershift.report.evidence import Evidence
from layershift.report.findings import find
from layershift.segmentation import count_words
from layershift.stages.tables import all_tables

if TYPE_CHECKING:
    from layershift.encoding.encoder import Encoder

Domains = dict[str, DomainData]
Rows = Iterator[tuple[str, Row]]  # each with the name of its table


def analyse(
    domains: Mapping[Any, Any],
    encoder: "Encoder | str | os.PathLike[str] | None" = None,
    *,
    texts: Mapping[Any, Any] | None = None,
    groups: Mapping[Any, Any] | None = None,
    pairs: Pairs = "reference",
    pooling: str = "auto",
    measures: Sequence[str] = DEFAULT_MEASURES,
    size: int = 300,
    min_texts: int = 5,
    show_texts: bool = True,
    seed: int = 0,
) -> Results:
    """How far each domain has shifted from the first, in what way, and at which layers.

    A domain is texts, or with no `encoder` an array [texts, hidden] or [layers, texts, hidden].
    `texts` then gives the texts behind the arrays, and `groups` names each text's document.
    The `measures` are taken on up to five splits of `size`. Without any, the rest is far quicker.
    """
    options: dict[str, Any] = {
        "pairs": pairs,
        "seed": seed,
        "measures": measures or DEFAULT_MEASURES,
    }
    options |= {"sample": {"size": size}, "report": {"show_texts": show_texts}}
    study = validate(
        Study,
        {"study": "analysis", "models": [{"name": "m", "id": ""}], **options},
        "the arguments",
    )
    data, skipped = _without_thin(_checked(domains, texts, groups), min_texts)
    rows: dict[str, list[Row]] = defaultdict(list)
    model, tokenizer = Model.model_construct(name="vectors", id=""), None
    if encoder is None:
        pooling = "given"
        rows["models"] = [_shape(name, d) for name, d in data.items() if d.vectors is not None]
    else:
        encoder = _loaded(encoder, data)
        model = Model.model_construct(name=Path(encoder.model).name or "model", id=encoder.model)
        [pooling], tokenizer = encoder.resolve_poolings([pooling]), encoder.tokenizer
        for name, domain in data.items():
            data[name], facts = _embedded(domain, encoder, pooling)
            rows["models"].append(_shape(name, data[name]) | facts)
        ratios = enumerate(encoder.first_token_ratios)
        rows["first_token"] = [{"layer": layer, "norm_ratio": ratio} for layer, ratio in ratios]
    sizes = list(map(_documents, data.values()))
    splits = min(fitting_sample(statistics.median_high(sizes), size).splits, min(sizes) // 2)
    data = {name: _cut(domain, splits, size, seed) for name, domain in data.items()}
    study = study.model_copy(
        update={
            "models": [model],
            "domains": [Domain.model_construct(name=name) for name in data],
            "sample": study.sample.model_copy(update={"splits": splits}),
            "measures": study.measures if measures else [],
        }
    )
    rows |= explain(data, pairs_of(list(data), pairs), seed, tokenizer, show_texts)
    for table, row in (*_checks(data, tokenizer), *_measured(data, study)):
        rows[table].append(row)
    keys = {"model": model.name, "pooling": pooling, "default_pooling": pooling}
    tables = {
        name: table.frame({k: keys[k] for k in keys if k in table.columns} | r for r in rows[name])
        for name, table in all_tables().items()
        if name in rows
    }
    shown = {name: domain.texts for name, domain in data.items() if domain.texts and show_texts}
    evidence = Evidence(
        study,
        {name: table.frame() for name, table in all_tables().items()} | tables,
        texts=shown,
        places={name: list(map(_place, range(len(own)))) for name, own in shown.items()},
        counts={name: {"sampled": len(domain)} for name, domain in data.items()},
        revisions={} if encoder is None else {model.name: encoder.revision},
        slices={"": skipped},
    )
    return Results(evidence, find(evidence), tables)


def _checked(domains: Any, texts: Any, groups: Any) -> Domains:
    data = {}
    for name, values in inputs.by_name(domains, "domains").items():
        given = inputs.texts_or_vectors(values, f"domains[{name!r}]")
        data[name] = DomainData(texts=given) if isinstance(given, list) else DomainData(given)
    kinds = {
        "texts" if d.vectors is None else "{} × texts × {}".format(*d.vectors.shape[::2]): name
        for name, d in data.items()
        if len(d)
    }
    if len(kinds) > 1:
        found = ", and ".join(f"{name!r} is {kind}" for kind, name in kinds.items())
        raise InputError(f"The domains must all be texts, or vectors of one model, but {found}.")
    if texts is not None and "texts" in kinds:
        raise InputError("The domains are texts already. Leave out `texts`.")
    for field, extra, read in (
        ("texts", texts, checked_strings),
        ("groups", groups, inputs.documents),
    ):
        named = {} if extra is None else inputs.by_name(extra, field)
        for name, domain in data.items() if extra is not None else ():
            values = read(named.get(name, []), f"{field}[{name!r}]")
            if len(values) != len(domain):
                raise InputError(
                    f"The domain {name!r} has {len(domain):,} rows, and {field}[{name!r}] has "
                    f"{len(values):,}. Give one for each."
                )
            data[name] = dataclasses.replace(domain, **{field: values})  # type: ignore[arg-type]
    return data


def _without_thin(data: Domains, min_texts: int) -> tuple[Domains, list[Slice]]:
    least = max(2, min_texts)
    kept = {n: d for n, d in data.items() if len(d) >= least and _documents(d) >= 2}
    if len(kept) < 2:
        counts = ", ".join(f"{name!r} has {len(d):,}" for name, d in list(data.items())[:5])
        raise InputError(
            f"Give at least two domains, each with {least} texts or more that are not all of one "
            f"group. {counts or 'There is none'}."
        )
    return kept, [Slice(name, name, len(d), 0) for name, d in data.items() if name not in kept]


def _documents(domain: DomainData) -> int:
    return len(domain) if domain.groups is None else len(set(domain.groups))


def _loaded(encoder: Any, data: Domains) -> "Encoder":
    from layershift.encoding.encoder import Encoder  # vectors need no transformers

    if any(domain.vectors is not None for domain in data.values()):
        raise InputError("The domains are vectors already. Leave out the encoder.")
    if not isinstance(encoder, Encoder | str | os.PathLike):
        raise InputError(
            f"The encoder is a {type(encoder).__name__}. Pass a model's id, its folder or an "
            "Encoder; or pass your model's vectors as the domains, with their `texts`."
        )
    return encoder if isinstance(encoder, Encoder) else Encoder(encoder)


def _embedded(domain: DomainData, encoder: "Encoder", pooling: str) -> tuple[DomainData, Row]:
    started, tokens = time.perf_counter(), encoder.tokenise(domain.texts)
    vectors = encoder.pool(tokens.ids, [pooling], encoder.outputs(final_norm=False))[pooling]
    lengths, words = np.array(tokens.full_lengths), sum(map(count_words, domain.texts))
    counts = np.array([len(ids) for ids in tokens.ids])
    return dataclasses.replace(domain, vectors=vectors, token_counts=counts), {
        "id": encoder.model,
        "revision": encoder.revision,
        "architecture": encoder.architecture,
        "pieces_per_word": (lengths - encoder.frame_length).sum() / max(1, words),
        "truncated": (lengths > encoder.max_length).mean(),
        "tokens_per_second": counts.sum() / (time.perf_counter() - started),
        "device": encoder.device.type,
        "threads": torch.get_num_threads(),
    }


def _shape(name: str, domain: DomainData) -> Row:
    return {"domain": name, "layers": len(domain.vectors) - 1, "hidden": domain.vectors.shape[2]}


def _cut(domain: DomainData, splits: int, size: int, seed: int) -> DomainData:
    """Into random splits that share no document."""
    rng = np.random.default_rng(seed)
    documents = np.arange(len(domain)) if domain.groups is None else domain.groups
    split_of = rng.permutation(documents.max() + 1)[documents] % splits
    rows = [np.sort(rng.permutation(np.flatnonzero(split_of == n))[:size]) for n in range(splits)]
    return dataclasses.replace(domain, split_rows=rows)


def _place(row: int) -> str:
    return f"row {row}"


def _checks(data: Domains, tokenizer: Any) -> Rows:
    for name, domain in ((name, domain) for name, domain in data.items() if domain.texts):
        groups = range(len(domain)) if domain.groups is None else domain.groups
        texts = [Text(t, _place(n), None, str(groups[n])) for n, t in enumerate(domain.texts)]
        found = [*checks.not_prose(texts), *checks.near_duplicates(texts)]
        if tokenizer is not None:
            some = list(checks.spread(domain.texts))
            ids = tokenizer(some, add_special_tokens=False, verbose=False)["input_ids"]
            found += checks.unknown_tokens(ids, tokenizer.unk_token_id)
        yield from (("data_checks", {"use": "domain", "name": name} | row) for row in found)


def _measured(data: Domains, study: Study) -> Rows:
    """What the stages of a study give for each domain against the first."""
    (reference, first), seed = next(iter(data.items())), study.seed
    if first.vectors is None or not study.measures:
        return
    for table, rows in ROWS_OF_TABLES.items():
        yield from ((table, row) for row in rows(data))
    for name, domain in data.items():
        for keys, x, y in comparisons(reference, first.splits, name, domain.splits):
            found = measure_layers(x, y, study.measures, study.permutations, seed + keys["split"])
            for table, measured in zip(("divergence", "significance"), found, strict=True):
                yield from ((table, keys | row) for row in measured)
        if name != reference:
            keys = {"reference": reference, "domain": name}
            yield from (("clustering", keys | row) for row in clustering_rows(first, domain, seed))
            for row in bag_of_words_rows(first, domain, seed) if first.texts else ():
                yield "bag_of_words", keys | row
