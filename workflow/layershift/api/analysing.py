"""A study of domains without a workflow, on texts or on vectors that the user already has."""

import dataclasses
import os
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from layershift.api import checking, inputs, sampling
from layershift.api.results import Results
from layershift.api.sampling import Domains
from layershift.config import (
    DEFAULT_MEASURES,
    Domain,
    Model,
    Pairs,
    Study,
    pairs_of,
)
from layershift.config.files import validate
from layershift.encoding.strings import checked_strings
from layershift.errors import InputError
from layershift.measures.clustering import clustering_rows
from layershift.measures.curves import divergence_rows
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
    sample: Mapping[str, Any] | None = None,
) -> Results:
    """How far each domain has shifted from the first, in what way, and at which layers.

    Args:
        domains: The texts of each domain by its name, or pandas' `groupby`. Without an `encoder`,
            a domain may be an array [texts, hidden] or [layers, texts, hidden]. If the names are
            pandas `Period`s, a later one never changes the verdict on an earlier one.
        encoder: A model's hub id or folder, or an `Encoder`.
        texts: The texts behind the arrays, by domain.
        groups: The document of each text, by domain. Texts of one are not independent.
        pairs: What each domain is compared with: the `reference`, the `previous` one, or `all`.
        pooling: How a text's tokens become one vector, such as `cls`, `mean` or `last`.
        measures: The layer-by-layer divergences. Without any, the rest is far quicker.
        size: The `measures` are taken on up to five splits of this many texts.
        min_texts: A domain with fewer is skipped, with a warning.
        show_texts: Whether the results may quote texts and terms.
        seed: Of the splits and the permutation tests.
        sample: The keys under a study's `sample`, such as `{"size": 100, "splits": 4}`. The texts
            are then drawn as that study draws them, without duplicates and very short ones, and
            the tables are the study's. By default, every text counts as it is given.

    Returns:
        The findings, tables and charts, and a report to `save`.

    Example:
        >>> results = analyse({"old": old, "new": new}, "my-model/")  # doctest: +SKIP
        >>> results.tables["shift"][["domain", "value", "p_adjusted"]]  # doctest: +SKIP
        >>> results.save("report.html")  # doctest: +SKIP
    """
    options: dict[str, Any] = {
        "pairs": pairs,
        "seed": seed,
        "measures": measures or DEFAULT_MEASURES,
    }
    options |= {"sample": {"size": size, **(sample or {})}}
    options |= {"report": {"show_texts": show_texts}}
    study = validate(
        Study,
        {"study": "analysis", "models": [{"name": "m", "id": ""}], **options},
        "the arguments",
    )
    given = _checked(domains, texts, groups)
    if sample is None:
        sampled = sampling.all_texts(given, size, min_texts, seed)
    else:
        sampled = sampling.as_a_study(given, study.sample, min_texts, seed)
    data = sampled.domains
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
    study = study.model_copy(
        update={
            "models": [model],
            "domains": [Domain.model_construct(name=name) for name in data],
            "sample": sampled.sample,
            "measures": study.measures if measures else [],
        }
    )
    compared, is_over_time = pairs_of(list(data), pairs), inputs.are_periods(domains)
    rows |= explain(data, compared, seed, tokenizer, show_texts, is_over_time=is_over_time)
    for name, own in ((name, own) for name, own in data.items() if own.texts):
        found = checking.checked(own.texts, sampled.rows[name], own.groups, tokenizer, True)
        rows["data_checks"] += ({"use": "domain", "name": name} | row for row in found)
    for table, row in _measured(data, study):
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
        places={name: list(map(checking.place, sampled.rows[name])) for name in shown},
        counts={name: {"sampled": len(domain)} for name, domain in data.items()},
        revisions={} if encoder is None else {model.name: encoder.revision},
        slices={"": sampled.skipped},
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


def _measured(data: Domains, study: Study) -> Rows:
    """What the stages of a study give for each domain against the first."""
    (reference, first), seed = next(iter(data.items())), study.seed
    if first.vectors is None or not study.measures:
        return
    for table, rows in ROWS_OF_TABLES.items():
        yield from ((table, row) for row in rows(data))
    for name, domain in data.items():
        both = first.splits, domain.splits
        yield from divergence_rows(
            (reference, name), both, study.measures, study.permutations, seed
        )
        if name != reference:
            keys = {"reference": reference, "domain": name}
            yield from (("clustering", keys | row) for row in clustering_rows(first, domain, seed))
            for row in bag_of_words_rows(first, domain, seed) if first.texts else ():
                yield "bag_of_words", keys | row
