import contextlib
import shlex
from typing import Any

import h5py
import numpy as np

from layershift import store
from layershift.adaptation.exclusion import dedup_key
from layershift.assessment.assessing import Assessed, Labelled, New
from layershift.assessment.assessor import Outputs
from layershift.assessment.labels import LabelMismatchError, check_labelled
from layershift.disk import read_json, read_rows, write_rows
from layershift.errors import InputError
from layershift.stages.assess import Assess
from layershift.stages.assess.new_labels import with_handed_back, write_to_label
from layershift.stages.assessed_texts import place_of
from layershift.stages.job import Job

Rows = list[dict[str, Any]]


def run(settings: Assess, job: Job) -> None:
    domains = [place_of(name)[2] for name in settings.assessed[1:]]
    labelled_rows, *new_rows = (list(read_rows(path)) for path in job.inputs["texts"])
    rows = dict(zip(domains, new_rows, strict=True))
    texts = {domain: [row["text"] for row in rows[domain]] for domain in domains}
    labels = dict(zip(domains, map(read_json, job.inputs["labels"][1:]), strict=True))
    if settings.new_labels:
        labels = with_handed_back(labels, texts, settings.new_labels.source)

    with contextlib.ExitStack() as stack:
        first, *files = (stack.enter_context(store.read(path)) for path in job.inputs["vectors"])
        new = {
            domain: _new(file, rows[domain], settings)
            for domain, file in zip(domains, files, strict=True)
        }
        assessed = _assessed(settings, _labelled(first, labelled_rows, settings, job), new, first)
        tables = assessed.tables(labels, settings.use_labels)

    for table in settings.tables:
        job.write(table, tables[table.name])
    corrected = zip(
        ((domain, row) for domain in domains for row in rows[domain]),
        tables["predictions"]["corrected"],
        strict=True,
    )
    write_rows(
        job.output("corrected"),
        (row | {"label": label, "group": f"{d}.{row['group']}"} for (d, row), label in corrected),
    )
    write_to_label(job.output("corrected").with_name("to_label.csv"), texts, labels, settings, job)


def _new(file: h5py.File, rows: Rows, settings: Assess) -> New:
    keys = ["source", "text"] if settings.has_texts else ["source"]
    columns = {key: [row[key] for row in rows] for key in keys}
    return New(_outputs(file), columns, file["truncated"][:].mean())


def _outputs(file: h5py.File) -> Outputs:
    return Outputs(file["mean"], file["logits"][:] if "logits" in file else None)


def _labelled(file: h5py.File, rows: Rows, settings: Assess, job: Job) -> Labelled:
    """Less the texts that the study trained this model on, on which it is too often right."""
    trained_on = {
        dedup_key(example["text"])
        for path in job.inputs["training"]
        for objective in read_json(path)["objectives"].values()
        for example in objective["train"]
        if "label" in example
    }
    outputs, labels = _outputs(file), read_json(job.inputs["labels"][0])
    kept = [
        n
        for n, row in enumerate(rows)
        if not trained_on or dedup_key(row["text"]) not in trained_on
    ]
    if len(kept) < len(rows):
        job.say(f"leaving out {len(rows) - len(kept):,} texts that {settings.model} was trained on")
        logits = None if outputs.logits is None else outputs.logits[kept]
        outputs = Outputs(np.stack([layer[kept] for layer in outputs.layers]), logits)
        labels = [labels[n] for n in kept]
        check_labelled(
            labels, f"Without the texts that {settings.model} was trained on, `labelled`"
        )
    return Labelled(outputs, labels, [rows[n]["group"] for n in kept])


def _assessed(
    settings: Assess, labelled: Labelled, new: dict[str, New], file: h5py.File
) -> Assessed:
    head = file["classes"].asstr()[:].tolist() if "classes" in file else []
    try:
        return Assessed(settings.assessment, labelled, new.items(), head)
    except LabelMismatchError as error:
        # The keys under `labels` are the labels as the file has them.
        mapping = {raw: error.mapping.get(str(now), now) for raw, now in settings.renamed.items()}
        mapping |= {k: v for k, v in error.mapping.items() if k not in settings.renamed.values()}
        text = LabelMismatchError(error.cause, mapping).as_text()
        raise InputError(
            f"{error.cause} This map agrees best with the model's predictions, and null drops a "
            f"label. If it is right, add it to `labelled`:\n  labels: {text}\n"
            f"or to `layershift assess`:\n  --labelled-option {shlex.quote(f'labels={text}')}"
        ) from None
