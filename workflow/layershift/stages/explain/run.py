import contextlib
import dataclasses

import numpy as np

from layershift import store
from layershift.config import pairs_of
from layershift.disk import read_json, read_rows
from layershift.encoding.loading import load_tokenizer
from layershift.measures.domain import DomainData
from layershift.measures.explanation import explain
from layershift.stages.explain import Explain
from layershift.stages.job import Job


def run(settings: Explain, job: Job) -> None:
    pin, domains = read_json(job.input("pin")), {}
    tokenizer = load_tokenizer(pin["id"], pin["revision"])
    with contextlib.ExitStack() as stack:
        inputs = (job.inputs[name] for name in ("vectors", "texts", "copies"))
        for name, vectors, sample, copies in zip(settings.domains, *inputs, strict=True):
            file = stack.enter_context(store.read(vectors))
            pooling = store.poolings(file, settings.poolings)[0]
            stored = DomainData.stored(file, pooling, [row["text"] for row in read_rows(sample)])
            domains[name] = dataclasses.replace(stored, copies=np.load(copies))
        pairs = pairs_of(settings.domains, settings.pairs)
        how = settings.seed, tokenizer, settings.show_texts, job.progress, settings.is_over_time
        found = explain(domains, pairs, *how)
    for table in settings.tables:
        keys = settings.names if "model" in table.columns else {}
        job.write(table, (keys | row for row in found[table.name]))
