"""A source's labels where each text has items, under the source's options."""

import contextlib
import json
from collections.abc import Iterable

from layershift.config import ReadOptions
from layershift.corpora.account import Account
from layershift.corpora.item_cells import UnreadableError, items_at, items_in
from layershift.corpora.items import Item, renamed, written
from layershift.corpora.labels import is_unsure, label_key, literal
from layershift.errors import InputError
from layershift.registry.tasks import TaskName


def relabelled(
    cell: str, text: str, task: TaskName, options: ReadOptions, account: Account, place: str
) -> str:
    """A file's label under its option `labels`, with offsets into the text as it is kept."""
    if task == "multi_label" and not options.labels:
        return cell  # until the head's classes are known, which may have commas in their names
    if task != "multi_label" and (options.tweets or options.bare or options.sentences):
        raise InputError(
            f"{place}: `tweets`, `bare` and `sentences` change a text, so its tags would no longer "
            "fit. Remove those options."
        )
    if is_unsure(cell) and cell not in options.labels and cell.upper() != "X":
        return cell
    tags = literal(cell)
    if task != "multi_label" and isinstance(tags, list) and all(type(n) is int for n in tags):
        cell = json.dumps([options.labels.get(str(number), str(number)) or "_" for number in tags])
        account.unused_labels -= {key for key in options.labels if key.isdigit()}
    found = items_at(place, cell, text, task, set(map(label_key, options.labels)))
    for item in found:
        account.see(item.label)
    skipped = 0 if task == "multi_label" else len(text) - len(text.lstrip())
    moved = (Item(label, start - skipped, end - skipped) for label, start, end in found)
    return written(renamed(moved, options.labels))


def name_no_item(cells: Iterable[str | None], texts: Iterable[str], task: TaskName) -> bool:
    """Whether there are labels, and all say that their text has no item.

    Tools write that for texts that nobody has seen, so such a domain is taken to be unlabelled.
    """
    given = [(cell, text) for cell, text in zip(cells, texts, strict=True) if cell]
    with contextlib.suppress(UnreadableError):
        return bool(given) and not any(items_in(cell, text, task) for cell, text in given)
    return False
