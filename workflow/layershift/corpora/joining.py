"""How the next export joins the rows that a study has.

Exports need not have ids, so a row is known by its day, its text and its number among such copies.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from layershift.corpora.history import DatedRow, StoredRows
from layershift.hashing import digest

Key = tuple[str, str, int]
Keyed = Mapping[Key, DatedRow]

_FEWEST_MOVED = 3  # rows of one day


class Changes(NamedTuple):
    """The numbers of rows that an export has added, relabelled, removed and moved to another day.

    `labels_kept` are those that earlier exports had and this one lacks.
    """

    added: int
    relabelled: int = 0
    removed: int = 0
    moved: int = 0
    labels_kept: int = 0


def repeats(earlier: Sequence[DatedRow], export: Sequence[DatedRow]) -> bool:
    """Whether the two have most rows in common, on the days that both have."""
    old, new = _by_key(earlier), _by_key(export)
    days = {key[0] for key in old} & {key[0] for key in new}
    fewest = min(sum(key[0] in days for key in side) for side in (old, new))
    return 2 * len(old.keys() & new.keys()) > fewest


def follows(earlier: Sequence[DatedRow], export: Sequence[DatedRow]) -> bool:
    """Whether most of the export is from other days. The last day may have gone on."""
    closed = set(sorted({row.date for row in earlier})[:-1])
    dates = [row.date for row in export if row.date]
    return 2 * sum(date in closed for date in dates) <= len(dates)


def joined(earlier: StoredRows, export: Sequence[DatedRow]) -> tuple[StoredRows, Changes]:
    """The earlier rows in their order, and then the new ones. No label is ever lost."""
    old, new = _by_key(earlier.rows), _by_key(export)
    moved = _moved(old, new)
    removed, waiting = _removed(old, new) - moved.keys(), dict(earlier.removed_labels)
    waiting |= {digest(key): label for key in removed if (label := old[key].label)}
    rows, counts = [], Counter[str]()
    for key, row in old.items():
        if now := new.get(moved.get(key, key)):
            counts["relabelled"] += now.label not in (None, row.label)
            counts["labels_kept"] += (is_kept := now.label is None and row.label is not None)
            # A message about a label names the export that had it.
            rows.append(now._replace(label=row.label, source=row.source) if is_kept else now)
        elif key not in removed:
            rows.append(row._replace(doubt=""))
    known = {*old, *moved.values()}
    for key, row in new.items():
        if key not in known:
            label = waiting.pop(digest(key), None) if waiting else None
            rows.append(row._replace(label=row.label or label))
    rows += (row for row in export if not row.date)
    changes = Changes(len(new.keys() - known), removed=len(removed), moved=len(moved), **counts)
    return StoredRows(rows, removed_labels=waiting), changes


def _by_key(rows: Sequence[DatedRow]) -> Keyed:
    """The rows that have a date, by their key."""
    seen, keyed = Counter[tuple[str, str]](), {}
    for row in rows:
        if row.date:
            seen[row.date, row.text] += 1
            keyed[row.date, row.text, seen[row.date, row.text]] = row
    return keyed


def _moved(old: Keyed, new: Keyed) -> dict[Key, Key]:
    """The new key of each row whose date the export has corrected.

    Common texts recur on any day. So it goes by texts that each side has once, and only where those
    are most of a day's rows.
    """

    def single(side: Keyed) -> dict[str, Key]:
        counts = Counter(text for _, text, _ in side)
        return {key[1]: key for key in side if counts[key[1]] == 1}

    now = single(new)
    found = {key: now[text] for text, key in single(old).items() if now.get(text, key) != key}
    of_day, moving = (Counter(key[0] for key in keys) for keys in (old, found))
    days = {day for day, count in moving.items() if _FEWEST_MOVED <= count > of_day[day] / 2}
    return {key: later for key, later in found.items() if key[0] in days}


def _removed(old: Keyed, new: Keyed) -> set[Key]:
    """An export that repeats most rows of its span of days also says which ones are gone.

    It may have been cut in the middle of its first or last day, and one that has only labelled rows
    says nothing of the others.
    """
    if not (old and new):
        return set()
    (start, end), (first, last) = ((min(side)[0], max(side)[0]) for side in (old, new))
    cut = {*([first] if start < first else []), *([last] if last < end else [])}
    has_only_labelled = all(row.label is not None for row in new.values())
    spanned = {
        key
        for key, row in old.items()
        if first <= key[0] <= last and key[0] not in cut
        if row.label is not None or not has_only_labelled or key in new
    }
    missing = spanned - new.keys()
    return missing if 2 * len(missing) < len(spanned) else set()
