"""Rank a pool against a target, and write the best of it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from layershift.adaptation import data
from layershift.adaptation.selection import output
from layershift.adaptation.selection.layers import LayerReader
from layershift.adaptation.selection.ranking import random_texts, rank
from layershift.adaptation.selection.scorers import scorers
from layershift.adaptation.withholding import Datasets, measured_in
from layershift.corpora.records import Text
from layershift.corpora.texts import TextStream
from layershift.errors import InputError
from layershift.stages.job import Job, read_json, read_rows, write_json, write_rows
from layershift.study import SCORERS, Source
from layershift.tables import read_table, write_table

_BEST_SHOWN = 5
_LEAST_NMI = 0.1  # below it, which layer is best is noise


def run(job: Job) -> None:
    settings, seed, name = job.settings, job.settings["seed"], job.settings["scorer"]
    measured = measured_in(row for path in job.inputs["measured"] for row in read_rows(path))
    tested = Datasets(settings["name"], seed, measured).tested(settings["tested"])
    barred, dropped = measured | tested, Counter[str]()

    def pool() -> Iterator[Text]:
        dropped.clear()
        for reading in settings["pool"]:
            yield from _texts(reading, barred, seed, dropped)

    scorer = scorers(seed)[name]
    read = scorer.read or _layer_reader(job)
    like = _texts(settings["like"], barred, seed, Counter())
    try:
        ranking = rank(pool, like, scorer, read, settings["top"], seed, job.progress)
    except InputError as error:
        raise InputError(f"The selection {settings['name']!r} cannot be made. {error}") from error
    if len(ranking.best) < (settings["top"] or 0):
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
        "selection_scores": output.histogram(ranking, SCORERS[name].is_logarithmic),
        "selection_origins": output.origins(ranking),
    }
    for table, rows in tables.items():
        write_table(job.output(table), (row | {"selection": settings["name"]} for row in rows))


def _texts(
    reading: Mapping[str, Any], barred: set[str], seed: int, dropped: Counter[str]
) -> Iterator[Text]:
    stream = TextStream(Source(**reading["source"]), reading["language_model"])

    def allowed() -> Iterable[Text]:
        for text in stream:
            if barred and not barred.isdisjoint(data.identities([text._asdict()])):
                dropped["measured_or_tested"] += 1
            else:
                yield text

    count = reading["random_texts"]
    # Under another seed than the scorer's sample, which would otherwise be this part's first texts.
    yield from random_texts(allowed(), count, seed + 1) if count else allowed()
    dropped.update(stream.dropped)


def _layer_reader(job: Job) -> LayerReader:
    pin, settings = read_json(job.input("pin")), job.settings
    layer, pooling, why = settings["layer"], settings["pooling"] or "mean", ""
    if layer == "auto" and (found := _best_layer(job)):
        (layer, pooling), why = found, ", where the domains cluster best"
    elif layer == "auto":
        layer, why = None, ", two thirds up, since the study found no layer where domains cluster"
    options = {"revision": pin["revision"], **settings["encoder"]}
    reader = LayerReader(pin["id"], layer, pooling, **options)
    job.say(f"reading layer {reader.layer} of {settings['model']} ({pooling}){why}")
    return reader


def _best_layer(job: Job) -> tuple[int, str] | None:
    """The layer that the findings advise, with the pooling under which it was measured."""
    if not job.inputs["clustering"]:
        return None
    rows = pd.concat(map(read_table, job.inputs["clustering"])).query("layer > 0")
    measured, pooling = list(rows["pooling"]), job.settings["pooling"]
    pooling = pooling or ("mean" if "mean" in measured else measured[0])
    nmi = rows[rows["pooling"] == pooling].groupby("layer")["nmi"].mean()
    return (int(nmi.idxmax()), pooling) if nmi.max() >= _LEAST_NMI else None
