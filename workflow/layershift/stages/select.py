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
from layershift.study import Source
from layershift.tables import read_table, write_table

_BEST_SHOWN = 5


def run(job: Job) -> None:
    settings, seed, name = job.settings, job.settings["seed"], job.settings["scorer"]
    measured = measured_in(row for path in job.inputs["measured"] for row in read_rows(path))
    tested = Datasets(settings["name"], seed, measured).tested(settings["tested"])
    dropped = Counter[str]()

    def pool() -> Iterator[Text]:
        dropped.clear()
        for reading in settings["pool"]:
            yield from _texts(reading, measured if reading["is_domain"] else set(), seed, dropped)

    scorer = scorers(seed)[name]
    read = scorer.read or _layer_reader(job)
    like = _texts(settings["like"], measured | tested, seed, Counter())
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
    write_json(job.output("summary"), {"layer": layer, "dropped": dropped, **shown})
    tables = {
        "selection_scores": output.histogram(ranking, is_logarithmic=name == "perplexity"),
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
            if barred and data.identity(text.text) in barred:
                dropped["measured"] += 1
            else:
                yield text

    count = reading["random_texts"]
    # Under another seed than the scorer's sample, which would otherwise be this part's first texts.
    yield from random_texts(allowed(), count, seed + 1) if count else allowed()
    dropped.update(stream.dropped)


def _layer_reader(job: Job) -> LayerReader:
    pin, settings = read_json(job.input("pin")), job.settings
    layer = _best_layer(job) if settings["layer"] == "auto" else settings["layer"]
    options = {"revision": pin["revision"], **settings["encoder"]}
    reader = LayerReader(pin["id"], layer, settings["pooling"], **options)
    job.say(f"reading layer {reader.layer} of {settings['model']}")
    return reader


def _best_layer(job: Job) -> int | None:
    """The layer that the findings advise: where k-means tells the domains apart best."""
    if not job.inputs["clustering"]:
        return None
    rows = pd.concat(map(read_table, job.inputs["clustering"])).query("layer > 0")
    wanted = job.settings["pooling"]
    pooling = wanted if wanted in set(rows["pooling"]) else rows["pooling"].iloc[0]
    return int(rows[rows["pooling"] == pooling].groupby("layer")["nmi"].mean().idxmax())
