from collections import Counter
from collections.abc import Iterator
from itertools import chain

import pandas as pd

from layershift.adaptation.exclusion import Exclusion, Measured
from layershift.adaptation.withholding import Datasets
from layershift.config import SCORERS
from layershift.corpora import checks
from layershift.corpora.account import Account
from layershift.corpora.parts import Part
from layershift.corpora.records import Text
from layershift.corpora.texts import TextStream
from layershift.disk import read_json, write_json, write_rows
from layershift.errors import InputError
from layershift.selection import output
from layershift.selection.layers import LayerReader
from layershift.selection.ranking import random_texts, rank
from layershift.selection.scorers import scorers
from layershift.stages.check_sample import DATA_CHECKS
from layershift.stages.clustering import CLUSTERING
from layershift.stages.job import Job
from layershift.stages.select import SELECTION_ORIGINS, SELECTION_SCORES, Select

_BEST_SHOWN = 5
_LEAST_NMI = 0.1  # below it, which layer is best is noise


def run(settings: Select, job: Job) -> None:
    seed, name = settings.seed, settings.scorer
    measured = Measured.load(job.input("measured"))
    datasets = Datasets(settings.selection, seed, measured)
    excluded = datasets.excluded_by(map(datasets.test, settings.tests))
    pool, like = (
        [_Source(p, excluded, seed) for p in side] for side in (settings.pool, [settings.like])
    )
    scorer = scorers(seed)[name]
    read = scorer.read or _layer_reader(settings, job)
    try:
        ranking = rank(
            lambda: chain(*pool), chain(*like), scorer, read, settings.top, seed, job.progress
        )
    except InputError as error:
        raise InputError(f"The selection {settings.selection!r} cannot be made. {error}") from error
    if len(ranking.best) < (settings.top or 0):
        job.say(f"the pool has only {len(ranking.best):,} distinct texts, so all are selected")
    write_rows(job.output("texts"), output.rows_of(ranking.best, name))
    ends = {"best": ranking.best[:_BEST_SHOWN], "worst": ranking.worst}
    shown = {end: list(output.rows_of(texts, name)) for end, texts in ends.items()}
    dropped = sum((source.account.dropped for source in pool), Counter[str]())
    layer = read.layer if isinstance(read, LayerReader) else None
    write_json(
        job.output("summary"),
        {"layer": layer, "remarks": output.remarks(ranking, dropped), **shown},
    )
    tables = {
        SELECTION_SCORES: output.histogram(ranking, SCORERS[name].is_logarithmic),
        SELECTION_ORIGINS: output.origins(ranking),
    }
    for table, rows in tables.items():
        job.write(table, (row | {"selection": settings.selection} for row in rows))
    sources = {f"pool {n}": source for n, source in enumerate(pool, start=1)} | {"target": like[0]}
    job.write(
        DATA_CHECKS,
        (
            {"use": "selection", "name": settings.selection, "dataset": dataset, **row}
            for dataset, source in sources.items()
            for row in checks.of_source(source.account, source.first)
        ),
    )


class _Source:
    """A part of the pool, or the target. `account` and `first` are of its last reading."""

    def __init__(self, part: Part, excluded: Exclusion, seed: int) -> None:
        self._part, self._excluded, self._seed = part, excluded.within(part.reading), seed
        self.account, self.first = Account(), list[Text]()

    def __iter__(self) -> Iterator[Text]:
        count = self._part.random_texts
        # Under another seed than the scorer's sample, which would else be this part's first texts.
        yield from (
            random_texts(self._allowed(), count, self._seed + 1) if count else self._allowed()
        )

    def _allowed(self) -> Iterator[Text]:
        reading = self._part.reading
        assert reading  # it cannot be a selection
        stream = TextStream(reading.source, reading.language_model)
        self.account, self.first = stream.account, []
        for text in stream:
            if text in self._excluded:
                stream.dropped["measured_or_tested"] += 1
                continue
            if len(self.first) < checks.MOST_TEXTS:
                self.first.append(text)
            yield text


def _layer_reader(settings: Select, job: Job) -> LayerReader:
    assert settings.encoder
    pin, pooling, why = read_json(job.input("pin")), settings.pooling or "mean", ""
    layer = None if settings.layer == "auto" else settings.layer
    if layer is None and (found := _best_layer(settings, job)):
        (layer, pooling), why = found, ", where the domains cluster best"
    elif layer is None:
        why = ", two thirds up, since the study found no layer where domains cluster"
    options = {
        "revision": pin["revision"],
        "device": settings.device,
        **settings.encoder.model_dump(),
    }
    reader = LayerReader(pin["id"], layer, pooling, **options)
    job.say(f"reading layer {reader.layer} of {settings.model} ({pooling}){why}")
    return reader


def _best_layer(settings: Select, job: Job) -> tuple[int, str] | None:
    """The layer that the findings advise, with the pooling under which it was measured."""
    if not job.inputs["clustering"]:
        return None
    rows = pd.concat(map(CLUSTERING.read, job.inputs["clustering"])).query("layer > 0")
    rows = rows[rows["domain"].isin(settings.clustered)]
    measured, pooling = list(rows["pooling"]), settings.pooling
    pooling = pooling or ("mean" if "mean" in measured else measured[0])
    nmi = rows[rows["pooling"] == pooling].groupby("layer")["nmi"].mean()
    return (int(nmi.idxmax()), pooling) if nmi.max() >= _LEAST_NMI else None
