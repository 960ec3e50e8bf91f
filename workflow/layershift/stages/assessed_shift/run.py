import contextlib

import numpy as np

from layershift import store
from layershift.assessment.comparing import Embedded, ShiftSettings, compare
from layershift.disk import read_json, read_rows
from layershift.encoding.loading import load_tokenizer
from layershift.stages.assessed_shift import AssessedShift
from layershift.stages.job import Job


def run(settings: AssessedShift, job: Job) -> None:
    pin, sets = read_json(job.input("pin")), {}
    tokenizer = load_tokenizer(pin["id"], pin["revision"])
    how = ShiftSettings(*(getattr(settings, key) for key in ShiftSettings._fields))
    with contextlib.ExitStack() as stack:
        inputs = job.inputs["texts"], job.inputs["vectors"]
        for name, path, vectors in zip(settings.assessed, *inputs, strict=True):
            texts, groups = zip(*((r["text"], r["group"]) for r in read_rows(path)), strict=True)
            layers = store.Layer.all_of(stack.enter_context(store.read(vectors))["mean"])
            sets[name.partition(".")[2]] = Embedded(texts, layers, np.array(groups))
        found = compare(sets.pop(""), sets, how, tokenizer, job.progress)
    for table in settings.tables:
        keys = {"model": settings.model} if "model" in table.columns else {}
        job.write(table, (keys | row for row in found.get(table.name, ())))
