from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from layershift import text_pairs
from layershift.assessment.groups import check_groups, groups_of
from layershift.assessment.labels import check_labelled, check_new, with_several
from layershift.corpora import checks
from layershift.corpora.account import SEVERAL_LABELS, Account
from layershift.corpora.parts import random_rank
from layershift.corpora.records import account_of
from layershift.corpora.splitting import Splitter
from layershift.corpora.text_sets import TextSet
from layershift.corpora.texts import TextStream
from layershift.disk import write_json, write_rows
from layershift.errors import InputError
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
    sets, account = _read(name, settings, job, is_labelled)
    origins = ", ".join(part.reading.source.origins)
    what = f"{origins} (dropped: {account_of(account.dropped)})" if account.dropped else origins
    for texts in sets:
        if is_labelled:
            texts = _with_one_label(texts, account)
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
            check_labelled(list(map(str, texts.labels)), what)
        groups, (path, labels, logged) = groups_of(texts.texts, texts.groups), next(outputs)
        if is_labelled:
            check_groups(groups, what)
        rows = zip(texts.texts, texts.sources, groups, strict=True)
        write_rows(path, ({"text": t, "source": s, "group": int(n)} for t, s, n in rows))
        # The labels are filed apart, so that a change to them does not run the model again.
        write_json(labels, texts.labels)
        columns = settings.logged_columns[name]
        write_json(logged, [[cells.get(c, "") for cells in texts.logged] for c in columns])
        looked_at += texts.some()
    place = dict(zip(("use", "name", "dataset"), place_of(name), strict=True))
    return [place | row for row in checks.of_source(account, looked_at)]


def _with_one_label(texts: TextSet, account: Account) -> TextSet:
    several = with_several(list(map(str, texts.labels)))
    for row in several:
        account.kept -= 1
        account.drop(SEVERAL_LABELS)
        account.doubt(SEVERAL_LABELS, texts.sources[row])
    return texts.take(sorted(set(range(len(texts))) - set(several))) if several else texts


def _read(
    name: str, settings: AssessedTexts, job: Job, is_labelled: bool
) -> tuple[list[TextSet], Account]:
    """The source as one set, or under `split_by` the sets that are large enough."""
    reading, sets = settings.parts[name].reading, defaultdict[str, TextSet](TextSet)
    assert reading
    logged = settings.logged_columns[name]
    splitter = Splitter(name, reading, settings.split_by[name], logged) if settings.slices else None
    stream = (
        splitter.stream
        if splitter
        else TextStream(reading.source, reading.language_model, logged_columns=logged)
    )
    for done, text in enumerate(stream):
        job.progress(done)
        if text.pair:
            text = text._replace(text=text_pairs.joined(text.text, text.pair))
        if is_labelled and text.label is None:
            stream.account.kept -= 1
            stream.account.drop("no_label")
        else:
            sets[splitter.key_of(text) if splitter else ""].add(text)
    if not splitter:
        return [sets[""]], stream.account
    by_value, slices = splitter.by_value(sets), settings.slices[name]
    splitter.check_unchanged(by_value, slices)
    return [by_value[each.value] for each in slices if each.size], stream.account
