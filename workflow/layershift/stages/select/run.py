from collections import Counter
from collections.abc import Iterable, Iterator

import pandas as pd

from layershift.adaptation import data
from layershift.adaptation.sources import Part
from layershift.adaptation.withholding import Datasets, measured_in
from layershift.config import SCORERS
from layershift.corpora.records import Text
from layershift.corpora.texts import TextStream
from layershift.disk import read_json, read_rows, write_json, write_rows
from layershift.errors import InputError
from layershift.selection import output
from layershift.selection.layers import LayerReader
from layershift.selection.ranking import random_texts, rank
from layershift.selection.scorers import scorers
from layershift.stages.clustering import CLUSTERING
from layershift.stages.job import Job
from layershift.stages.select import SELECTION_ORIGINS, SELECTION_SCORES, Select

_BEST_SHOWN = 5
_LEAST_NMI = 0.1  # below it, which layer is best is noise


def run(settings: Select, job: Job) -> None:
    seed, name = settings.seed, settings.scorer
    measured = measured_in(row for path in job.inputs["measured"] for row in read_rows(path))
    tested = Datasets(settings.selection, seed, measured).tested(settings.tests)
    excluded, dropped = measured | tested, Counter[str]()

    def pool() -> Iterator[Text]:
        dropped.clear()
        for part in settings.pool:
            yield from _texts(part, excluded, seed, dropped)

    scorer = scorers(seed)[name]
    read = scorer.read or _layer_reader(settings, job)
    like = _texts(settings.like, excluded, seed, Counter())
    try:
        ranking = rank(pool, like, scorer, read, settings.top, seed, job.progress)
    except InputError as error:
        raise InputError(f"The selection {settings.selection!r} cannot be made. {error}") from error
    if len(ranking.best) < (settings.top or 0):
        job.say(f"the pool has only {len(ranking.best):,} distinct texts, so all are selected")
    write_rows(job.output("texts"), output.rows_of(ranking.best, name))
    ends = {"best": ranking.best[:_BEST_SHOWN], "worst": ranking.worst}
    shown = {end: list(output.rows_of(texts, name)) for end, texts in ends.items()}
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


def _texts(part: Part, excluded: set[str], seed: int, dropped: Counter[str]) -> Iterator[Text]:
    assert part.reading  # a pool cannot be a selection
    stream = TextStream(part.reading.source, part.reading.language_model)

    def allowed() -> Iterable[Text]:
        for text in stream:
            if excluded and not excluded.isdisjoint(data.dedup_keys([text._asdict()])):
                dropped["measured_or_tested"] += 1
            else:
                yield text

    count = part.random_texts
    # Under another seed than the scorer's sample, which would otherwise be this part's first texts.
    yield from random_texts(allowed(), count, seed + 1) if count else allowed()
    dropped.update(stream.dropped)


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
    measured, pooling = list(rows["pooling"]), settings.pooling
    pooling = pooling or ("mean" if "mean" in measured else measured[0])
    nmi = rows[rows["pooling"] == pooling].groupby("layer")["nmi"].mean()
    return (int(nmi.idxmax()), pooling) if nmi.max() >= _LEAST_NMI else None
