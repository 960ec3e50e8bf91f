from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from layershift import text_pairs
from layershift.assessment.groups import check_groups, groups_of
from layershift.assessment.labels import check_labelled, check_new, with_several
from layershift.corpora import checks
from layershift.corpora.account import EMPTY_LABELS, NO_ITEMS, SEVERAL_LABELS, Account
from layershift.corpora.item_cells import NOTHING, says_nothing
from layershift.corpora.item_labels import name_no_item
from layershift.corpora.labels import is_unsure
from layershift.corpora.parts import random_rank
from layershift.corpora.records import account_of
from layershift.corpora.splitting import Splitter
from layershift.corpora.tagged import SentenceStream, has_word_rows
from layershift.corpora.text_sets import TextSet
from layershift.corpora.texts import TextStream
from layershift.disk import write_json, write_rows
from layershift.errors import InputError
from layershift.registry.tasks import TAGGING, TaskName
from layershift.stages.assessed_texts import AssessedTexts, place_of
from layershift.stages.check_sample import DATA_CHECKS
from layershift.stages.job import Job


def run(settings: AssessedTexts, job: Job) -> None:
    outputs = zip(*(job.outputs[name] for name in ("texts", "labels", "logged")), strict=True)
    found = []
    for name in settings.parts:
        found += _write_source(name, settings, job, outputs)
    job.write(DATA_CHECKS, found)


def _write_source(
    name: str, settings: AssessedTexts, job: Job, outputs: Iterator[tuple[Path, ...]]
) -> list[dict[str, Any]]:
    """Write each of its sets of texts to the next of the `outputs`, and give its checks."""
    part, is_labelled, looked_at = settings.parts[name], "." not in name, []
    assert part.reading
    task = settings.tasks.get(name, "single_label")
    sets, account, is_tokenised = _read(name, settings, job)
    origins = ", ".join(part.reading.source.origins)
    for texts in sets:
        is_new_with_items = task != "single_label" and not is_labelled
        if is_new_with_items and name_no_item(texts.labels, texts.texts, task):
            texts.labels = [None] * len(texts)
            account.doubt(NO_ITEMS, texts.sources[0])
        if task in ("multi_label", "entities") and not settings.slices:  # every word has a tag
            _fill_in_empty_labels(texts, account, is_labelled)
        if is_labelled:
            texts = _usable(texts, account, task)
        what = f"{origins} (dropped: {account_of(account.dropped)})" if account.dropped else origins
        if part.random_texts:
            order = sorted(
                range(len(texts)), key=lambda n: random_rank(texts.texts[n], settings.seed)
            )
            texts = texts.take(sorted(order[: part.random_texts]))
        if not is_labelled:
            check_new(len(texts), what)
            account.unused_labels.clear()  # few of these texts may have a label
        elif account.dropped["no_label"] and not texts:
            raise InputError(f"{origins} has no labels. Set `label_column` or `label_files`.")
        else:
            check_labelled(list(map(str, texts.labels)), what, task)
        groups, (path, labels, logged) = groups_of(texts.texts, texts.groups), next(outputs)
        if is_labelled:
            check_groups(groups, what)
        rows = zip(texts.texts, texts.sources, groups, strict=True)
        words = {"is_tokenised": True} if is_tokenised else {}
        write_rows(path, ({"text": t, "source": s, "group": int(n)} | words for t, s, n in rows))
        # The labels are filed apart, so that a change to them does not run the model again.
        write_json(labels, texts.labels)
        columns = settings.logged_columns[name]
        write_json(logged, [[cells.get(c, "") for cells in texts.logged] for c in columns])
        looked_at += texts.some()
    place = dict(zip(("use", "name", "dataset"), place_of(name), strict=True))
    return [place | row for row in checks.of_source(account, looked_at)]


def _fill_in_empty_labels(texts: TextSet, account: Account, is_labelled: bool) -> None:
    """A file that never says that a text has no item is taken to say so by an empty cell.

    Of new texts, most must have a label for that. Else the others have not been labelled.
    """
    empty = [row for row, label in enumerate(texts.labels) if label is None]
    fewest = 1 if is_labelled else len(texts) / 2
    if len(texts) - len(empty) >= fewest and not any(map(says_nothing, filter(None, texts.labels))):
        for row in empty:
            texts.labels[row] = NOTHING
            account.doubt(EMPTY_LABELS, texts.sources[row])


def _usable(texts: TextSet, account: Account, task: TaskName) -> TextSet:
    """The labelled texts less those without a label, or with several where the task has one."""
    reasons = {
        row: "no_label"
        for row, label in enumerate(texts.labels)
        if label is None or (task != "single_label" and is_unsure(label))
    }
    if task == "single_label":
        reasons |= dict.fromkeys(with_several(list(map(str, texts.labels))), SEVERAL_LABELS)
    for row, reason in reasons.items():
        account.kept -= 1
        account.drop(reason)
        if reason == SEVERAL_LABELS:
            account.doubt(reason, texts.sources[row])
    return texts.take(sorted(set(range(len(texts))) - set(reasons))) if reasons else texts


def _read(name: str, settings: AssessedTexts, job: Job) -> tuple[list[TextSet], Account, bool]:
    """The source as one set, or under `split_by` the sets that are large enough.

    The last value says whether a tagger is given their words.
    """
    reading, sets = settings.parts[name].reading, defaultdict[str, TextSet](TextSet)
    assert reading
    logged, task = settings.logged_columns[name], settings.tasks.get(name, "single_label")
    source, splitter = reading.source, None
    stream: TextStream | SentenceStream
    if settings.slices:
        splitter = Splitter(name, reading, settings.split_by[name], logged, task)
        stream = splitter.stream
    elif task in TAGGING and has_word_rows(source):
        stream = SentenceStream(source, task)
    else:
        stream = TextStream(source, reading.language_model, logged_columns=logged, task=task)
    for done, text in enumerate(stream):
        job.progress(done)
        if text.pair:
            text = text._replace(text=text_pairs.joined(text.text, text.pair))
        sets[splitter.key_of(text) if splitter else ""].add(text)
    is_tokenised = task in TAGGING and (source.tokenised or isinstance(stream, SentenceStream))
    if not splitter:
        return [sets[""]], stream.account, is_tokenised
    by_value, slices = splitter.by_value(sets), settings.slices[name]
    splitter.check_unchanged(by_value, slices)
    return [by_value[each.value] for each in slices if each.size], stream.account, is_tokenised
