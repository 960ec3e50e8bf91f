import contextlib
import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np

from layershift import store, text_pairs
from layershift.assessment.domain_results import DomainResults, Options
from layershift.assessment.inputs import Labelled, New
from layershift.assessment.items.results import AssessedItems
from layershift.assessment.labels import LabelMismatchError, check_labelled
from layershift.assessment.logs.log import Log
from layershift.assessment.logs.reader import LogReader
from layershift.assessment.new_labels import Entry, Label, Labels, to_label
from layershift.assessment.predictions import Predictions
from layershift.assessment.results import AssessedDomains
from layershift.assessment.sheets.matching import with_handed_back
from layershift.assessment.sheets.reading import read_sheets
from layershift.assessment.sheets.writing import write_sheets
from layershift.assessment.training_set import training_set
from layershift.corpora.duplicates import dedup_key
from layershift.disk import read_json, read_rows, write_json, write_rows
from layershift.encoding.words import TaggedWords
from layershift.errors import InputError
from layershift.stages.assess import Assess, ledger, opinions
from layershift.stages.job import Job


class _Rows(NamedTuple):
    """The columns of a file of assessed texts, with their labels."""

    texts: list[str]
    sources: list[str]
    groups: np.ndarray
    labels: list[str | None]
    log: Log | None


def run(settings: Assess, job: Job) -> None:
    labelled, *others = map(_rows, *(job.inputs[name] for name in ("texts", "labels", "logged")))
    rows = dict(zip(settings.domains, others, strict=True))
    texts = {domain: part.texts for domain, part in rows.items()}
    labels: Labels = {
        domain: [Label(n, s) if n else None for n, s in zip(part.labels, part.sources, strict=True)]
        for domain, part in rows.items()
    }
    entries = _handed_back(settings, job)
    options = Options(**settings.model_dump(include=set(Options._fields)))
    training = _TrainingTexts(settings, job)

    with contextlib.ExitStack() as stack:
        first, *files = (stack.enter_context(store.read(path)) for path in job.inputs["vectors"])
        head = first["classes"].asstr()[:].tolist() if "classes" in first else []
        has_one_label = settings.task == "single_label"
        classes = [*filter(None, labelled.labels if has_one_label else head), *settings.new_classes]
        renamed = settings.new_labels.source.labels if settings.new_labels else {}
        labels, gone = with_handed_back(texts, labels, entries, classes, settings.task, renamed)
        new = [(d, _new(file, rows[d], settings)) for d, file in zip(rows, files, strict=True)]
        results = _results(settings, _labelled(first, labelled, training, settings), new, head)
        unseen = {d: training.without_their_labels(d, texts[d], labels[d]) for d in rows}
        results = results.with_classes_of(unseen, options)
        domains = results.with_labels(unseen, options)
        tables = results.tables_of(domains, options.target_accuracy, gone)
        data = {}
        if settings.trains:
            assert isinstance(results, AssessedDomains)
            data = training_set(results, domains, settings.seed)

    write_json(job.output("training"), data)
    opinions.save(job.output("opinions"), results.opinions(domains) if settings.is_ranked else ())
    # Under the head's own names, by which training knows to start from that head.
    corrected = (
        results.head_names.get(label, label) for label in tables["predictions"]["corrected"]
    )
    write_rows(job.output("corrected"), _with_labels(rows, results.rows, corrected))
    texts = dict(reversed(texts.items())) if settings.is_over_time else texts  # the newest first
    sheet = list(to_label(texts, results.rows, labels, settings.to_label, settings.seed))
    # People fill sheets in where they lie. So those are no outputs, which Snakemake would delete.
    folder = job.output("corrected").parent
    paths = write_sheets(folder, sheet, results.choices(domains, options), settings.task)
    for path in (each for each in paths if each.stem != "to_label"):
        job.say(f"the next texts to label are in {path}, since the file before it was edited")
    tables["assessed"]["next_sheets"] = "\n".join(p.name for p in paths if p.parent == folder)
    for table in settings.tables:
        job.write(table, tables[table.name])
    ledger.keep(folder, entries, classes, settings.task, job)


def _results(
    settings: Assess, known: Labelled, new: list[tuple[str, New]], head: list[str]
) -> DomainResults[Any]:
    logs = [own.log for _, own in new if own.log]
    try:
        if settings.task != "single_label":
            return AssessedItems(settings.assessment, known, new, head, settings.task)
        names = settings.new_classes, settings.renamed
        return AssessedDomains(
            settings.assessment,
            known,
            new,
            head,
            settings.show_terms,
            is_zero_shot=settings.is_zero_shot,
            log_reader=known.log and LogReader(known.log, known.labels, logs, *names),
        )
    except LabelMismatchError as error:
        raise InputError(_how_to_rename(error, settings.renamed)) from None


def _handed_back(settings: Assess, job: Job) -> list[Entry]:
    if not settings.new_labels:
        return []
    try:
        entries, dropped = read_sheets(source := settings.new_labels.source, settings.task)
    except InputError as error:
        raise InputError(
            f"{error} Options for this file go under `new_labels`, or after --new-labels-option."
        ) from None
    if dropped:
        job.say(
            f"leaving out {dropped:,} labels of {', '.join(source.files)}, which `labels` drops"
        )
    return entries


class _TrainingTexts:
    """The texts that the study trained this model on. On those it is too often right."""

    def __init__(self, settings: Assess, job: Job) -> None:
        self.model, self._job = settings.model, job
        self._keys = {
            dedup_key(example["text"])
            for path in job.inputs["training"]
            for objective in read_json(path)["objectives"].values()
            for example in objective["train"]
            if "label" in example or "tags" in example
        }

    def unseen(self, texts: list[str], what: str) -> list[bool]:
        is_unseen = [not self._keys or dedup_key(text) not in self._keys for text in texts]
        if seen := is_unseen.count(False):
            self._job.say(
                f"{seen:,} texts of {what} do not measure {self.model}: it was trained on them"
            )
        return is_unseen

    def without_their_labels(self, domain: str, texts: list[str], labels: Any) -> list[Any]:
        if not any(labels):
            return labels
        pairs = zip(labels, self.unseen(texts, domain), strict=True)
        return [label if is_unseen else None for label, is_unseen in pairs]


def _rows(path: Path, labels: Path, logged: Path) -> _Rows:
    cells = ((row["text"], row["source"], row["group"]) for row in read_rows(path))
    texts, sources, groups = map(list, zip(*cells, strict=True))
    answers, *scores = read_json(logged) or [None]
    log = answers and Log.of(answers, sources, *scores)
    return _Rows(texts, sources, np.array(groups), read_json(labels), log)


def _with_labels(
    rows: dict[str, _Rows], assessed: dict[str, np.ndarray], labels: Iterator[str]
) -> Iterator[dict[str, Any]]:
    for domain, part in rows.items():
        for row, label in zip(assessed[domain], labels, strict=False):
            group = f"{domain}.{part.groups[row]}"
            example = text_pairs.as_example(part.texts[row])
            yield dict(example, source=part.sources[row], group=group, label=label)


def _predictions(file: h5py.File, groups: np.ndarray | None = None) -> Predictions:
    logits = file["logits"][:] if "logits" in file else None
    words = None
    if "word_places" in file:
        vectors = store.Layer(file["word_vectors"])
        words = TaggedWords(file["word_places"][:], file["word_logits"][:], vectors)
    return Predictions(store.Layer.all_of(file["mean"]), logits, groups=groups, words=words)


def _new(file: h5py.File, rows: _Rows, settings: Assess) -> New:
    columns = {"source": rows.sources} | ({"text": rows.texts} if settings.has_texts else {})
    return New(_predictions(file), rows.texts, columns, file["truncated"][:].mean(), rows.log)


def _labelled(file: h5py.File, rows: _Rows, training: _TrainingTexts, settings: Assess) -> Labelled:
    predictions = _predictions(file, rows.groups)
    kept = np.flatnonzero(training.unseen(rows.texts, "`labelled`"))
    columns = rows.labels, rows.texts, rows.sources
    labels, texts, places = ([str(column[n]) for n in kept] for column in columns)
    if len(kept) < len(rows.texts):
        what = f"Without what {training.model} was trained on, `labelled`"
        check_labelled(labels, what, settings.task)
        predictions = predictions.take(kept)
    return Labelled(predictions, labels, texts, places, rows.log and rows.log.take(kept.tolist()))


def _how_to_rename(error: LabelMismatchError, renamed: dict[str, str | None]) -> str:
    """The keys under `labels` are the labels as the file has them, before any renaming."""
    mapping = {raw: error.mapping.get(str(now), now) for raw, now in renamed.items()}
    mapping |= {old: new for old, new in error.mapping.items() if old not in renamed.values()}
    text = json.dumps(mapping, ensure_ascii=False)
    return (
        f"{error} This map agrees best with the model's predictions, and null drops a label. "
        f"If it is right, add it to `labelled` in your study:\n  labels: {text}\n"
        f"or to `layershift assess`:\n  --labelled-option {shlex.quote(f'labels={text}')}"
    )
