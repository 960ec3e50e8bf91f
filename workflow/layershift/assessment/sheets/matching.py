"""From the filled-in rows of sheets to the texts that they label."""

from collections.abc import Collection, Mapping, Sequence

from layershift.assessment.answers import Answers, answers_for
from layershift.assessment.new_labels import Entry, Label, Labels, Texts, text_id, text_ids
from layershift.corpora.item_cells import UnreadableError
from layershift.errors import InputError, suggest
from layershift.registry.tasks import TaskName

_MOST_NAMED = 10
_Rows = Mapping[str, Mapping[str, int]]  # by domain and id


def with_handed_back(
    texts: Texts,
    labels: Labels,
    entries: Sequence[Entry],
    classes: Collection[str] = (),
    task: TaskName = "single_label",
    renamed: Mapping[str, str | None] = {},
) -> tuple[Labels, list[Entry]]:
    """The labels with the entries among them, and the entries whose texts are gone.

    Two labels for a text in one sheet are a disagreement. In two sheets, the user has to choose.
    The entries' items are `renamed` here, since reading them takes their texts.
    """
    if not entries:  # which spares hashing every text
        return labels, []
    rows = {d: {key: row for row, key in enumerate(text_ids(t))} for d, t in texts.items()}
    places = [_place_of(entry, rows) for entry in entries]
    matched = [(entry, *place) for entry, place in zip(entries, places, strict=True) if place]
    _check_texts(matched, texts, rows)
    given = [*(x for own in labels.values() for x in own if x), *(e.label for e in entries)]
    answers, of_sheets = (answers_for(task, classes, given, names) for names in ({}, renamed))

    by_sheet: dict[tuple[str, str, int], Label] = {}
    for (entry, domain, row), label in zip(matched, _read(matched, texts, of_sheets), strict=True):
        earlier = by_sheet.get(key := (entry.sheet, domain, row), label)
        by_sheet[key] = answers.merged(earlier, label)
    joined = {domain: list(earlier) for domain, earlier in labels.items()}
    for (_, domain, row), label in by_sheet.items():
        earlier = answers.read(joined[domain][row] or label, texts[domain][row])
        joined[domain][row] = _of_two_sheets(earlier, label, answers)
    return joined, [entry for entry, place in zip(entries, places, strict=True) if not place]


def _read(matched: Sequence[tuple[Entry, str, int]], texts: Texts, answers: Answers) -> list[Label]:
    """The error names several cells that cannot be read, so that one round fixes them."""
    labels, errors = [], []
    for entry, domain, row in matched:
        try:
            labels.append(answers.read(entry.label, texts[domain][row]))
        except UnreadableError as error:
            errors.append(str(error))
    if errors:
        more = (
            [f"So it is in {len(errors) - _MOST_NAMED:,} more cells."]
            if errors[_MOST_NAMED:]
            else []
        )
        raise InputError("\n".join([*errors[:_MOST_NAMED], *more]))
    return labels


def _place_of(entry: Entry, rows: _Rows) -> tuple[str, int] | None:
    """By the id, or else by the text. A spreadsheet makes a date of a domain such as 2024-03."""
    named = [entry.domain] if entry.domain in rows else []
    named = named or [name for name in rows if name.casefold() == entry.domain.casefold()]
    for key in (entry.id, text_id(entry.text)):
        found = [n for n in named if key in rows[n]] or [n for n in rows if key in rows[n]]
        if len(found) == 1:
            return found[0], rows[found[0]][key]
        if found and not named:
            why = (
                f"there is no new domain {entry.domain!r}" if entry.domain else "it has no `domain`"
            )
            raise InputError(
                f"{entry.label.place}: several domains have this text, and {why}. "
                f"{suggest(entry.domain, found)}"
            )
    return None


def _check_texts(matched: Sequence[tuple[Entry, str, int]], texts: Texts, rows: _Rows) -> None:
    """Saving may turn a text's characters into question marks, and so into another text."""
    apart = [
        entry
        for entry, domain, row in matched
        if entry.text.split() != texts[domain][row].split() and text_id(entry.text) in rows[domain]
        if "?" not in entry.text or texts[domain][row].isascii()
    ]
    if apart:
        more = f", and so it is in {len(apart) - 1:,} more rows" if apart[1:] else ""
        raise InputError(
            f"{apart[0].label.place}: the id is that of another text{more}. One column may have "
            "been sorted alone. If the labels go with the texts beside them, delete those ids."
        )


def _of_two_sheets(earlier: Label, later: Label, answers: Answers) -> Label:
    if found := answers.settled(earlier, later):
        return found
    where = "in your earlier labels" if earlier.place == later.place else f"at {earlier.place}"
    raise InputError(
        f"{later.place}: this text has the label {later.name!r} here, and {earlier.name!r} "
        f"{where}. Keep one of them."
    )
