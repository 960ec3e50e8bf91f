"""Labels as Python gives them: columns, a filled-in frame, or the path of a sheet."""

import os
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd

from layershift.api import inputs, items
from layershift.assessment.new_labels import Entry, Label, Labels, Texts, text_ids
from layershift.assessment.sheets.matching import with_handed_back
from layershift.assessment.sheets.reading import read_sheets
from layershift.config import Source
from layershift.corpora.account import DOUBTS, NO_ITEMS
from layershift.corpora.item_labels import name_no_item
from layershift.corpora.labels import unwrapped
from layershift.corpora.reading import Slice
from layershift.encoding.strings import as_list, is_column
from layershift.errors import InputError, suggest
from layershift.registry.tasks import TaskName

NewLabels: TypeAlias = Mapping[str, Iterable[Any]] | pd.DataFrame | str | os.PathLike[str]


def joined(
    texts: Texts,
    earlier: Labels,
    labels: NewLabels,
    periods: Sequence[Slice],
    classes: Collection[str],
    task: TaskName,
) -> tuple[Labels, list[Entry]]:
    """All labels, and those whose texts are gone. Periods of too few texts lose theirs."""
    thin = {each.domain for each in periods if not each.size}
    if thin and (by_key := inputs.by_key(labels)):
        labels = {key: own for key, own in by_key.items() if str(key) not in thin}
    if isinstance(labels, str | os.PathLike):
        entries, _ = read_sheets(Source(files=[os.fspath(labels)]), task)
    else:
        entries = [entry for entry in _entries(texts, labels, task) if entry.label.name]
    found, gone = with_handed_back(texts, earlier, entries, classes, task)
    if gone and len(gone) == len(entries):
        raise InputError(
            f"{gone[0].label.place}: no new text has the id {gone[0].id!r}, and no other label "
            "has its text either. Check that the labels are of these texts."
        )
    return found, gone


def one_each(labels: Iterable[Any], what: str) -> list[Any]:
    """A list of one label, as doccano gives it, stands for that label."""
    if not is_column(labels):
        raise InputError(f"{what} is a {type(labels).__name__}. Pass one label for each text.")
    values = labels.tolist() if hasattr(labels, "tolist") else as_list(labels)
    values = [next(iter(v), None) if isinstance(v, list) and not v[1:] else v for v in values]
    if not all(map(pd.api.types.is_scalar, values)):
        raise InputError(f"{what} has several labels for a text. Pass one each, or set `task`.")
    return values


def name_of(label: Any) -> str:
    """Empty if there is no label."""
    is_missing = pd.api.types.is_scalar(label) and pd.isna(label)
    return "" if is_missing else unwrapped(str(label).strip()) or ""


def with_further(originals: Mapping[str, Any], classes: Iterable[str]) -> dict[str, Any]:
    """Where the user's labels are numbers, so is a further class that is named like one."""
    are_numbers = all(map(pd.api.types.is_number, originals.values()))
    return {name: int(name) for name in classes if are_numbers and name.isdecimal()} | {**originals}


def _entries(texts: Texts, labels: NewLabels, task: TaskName) -> Iterator[Entry]:
    cells_of, named = (one_each, name_of) if task == "single_label" else (items.cells, items.cell)
    if isinstance(labels, pd.DataFrame):
        if missing := {"domain", "id", "label"} - set(labels):
            raise InputError(f"The labels lack the column {min(missing)!r}, which `to_label` has.")
        for index, row in labels.iterrows():
            label = Label(named(row["label"]), f"labels.loc[{index!r}]")
            yield Entry(str(row["domain"]), row["id"], label, str(row.get("text", "")))
        return
    if not (isinstance(labels, Mapping) or hasattr(labels, "ngroups")):
        raise InputError('Name the domain of the labels, as in {"march": labels}.')
    for key, part in inputs.by_key(labels).items():
        domain, values = str(key), cells_of(part, f"new_labels[{key!r}]")
        if domain not in texts:
            raise InputError(f"There is no new domain {domain!r}. {suggest(domain, texts)}")
        if len(values) != len(texts[domain]):
            raise InputError(
                f"The domain {domain!r} has {len(texts[domain]):,} texts and {len(values):,} "
                "labels. Give one for each text, with None where there is no label."
            )
        if task != "single_label" and name_no_item(values, texts[domain], task):
            warnings.warn(DOUBTS[NO_ITEMS].format(places=f"new_labels[{key!r}]"), stacklevel=4)
            continue
        for row, (own, value) in enumerate(zip(text_ids(texts[domain]), values, strict=True)):
            yield Entry(domain, own, Label(named(value), f"new_labels[{key!r}][{row}]"))
