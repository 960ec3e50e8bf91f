"""The parts that a page is made of."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import pandas as pd

from layershift.report.render.charts import Chart
from layershift.report.wording import Finding

# Under which of the reader's choices something is shown; choices.js says what each key means.
Tags = Mapping[str, str | Sequence[str]]

Row = Mapping[str, object]

_LONGEST_UNBROKEN, _PHONE_WIDTH = 24, 46  # characters


class Marked(NamedTuple):
    """A table cell whose middle is highlighted. All three parts are plain text.

    >>> str(Marked("I met ", "Ada Lovelace", " in Paris"))
    'I met [Ada Lovelace] in Paris'
    """

    before: str
    marked: str
    after: str

    def __str__(self) -> str:
        return f"{self.before}[{self.marked}]{self.after}"


class Link(NamedTuple):
    """It leads to the `anchor`, and sets these of the reader's `choices`."""

    text: str
    anchor: str
    choices: Mapping[str, str]


def is_prose(cell: object) -> bool:
    """Whether a cell is so long that its lines are wrapped."""
    return _width(cell) > _LONGEST_UNBROKEN


def _width(cell: object) -> int:
    return max(map(len, str(cell).split("\n")))


@dataclass(frozen=True)
class Panel:
    """One chart with its data.

    The charts of one `family` show the same thing under different choices of the reader's.
    """

    name: str
    title: str
    note: str
    chart: Chart
    rows: pd.DataFrame
    tags: Tags = field(default_factory=dict)
    family: str = ""


@dataclass(frozen=True)
class Listing:
    """A table with its caption, and perhaps `tags` for each of its rows.

    By row and column, `hints` gives cells a text to show on demand, and `links` an anchor.
    """

    caption: str
    rows: pd.DataFrame
    hints: pd.DataFrame | None = None
    links: pd.DataFrame | None = None
    tags: Sequence[Tags] = ()
    shown_under: Tags = field(default_factory=dict)  # the tags of the whole table

    @property
    def is_wide(self) -> bool:
        """Whether some column would be off a phone's screen. A heading wraps between its words."""
        widths = (
            min(max(map(_width, [*str(column).split(" "), *cells])), _LONGEST_UNBROKEN)
            for column, cells in self.rows.items()
        )
        return sum(width + 2 for width in widths) > _PHONE_WIDTH

    def without_empty_columns(self) -> Self:
        return replace(self, rows=self.rows.loc[:, self.rows.ne("").any()])


def listing_of(caption: str, rows: Iterable[Row]) -> Listing:
    """Where the reader can choose a model, domain or pooling, the columns of those names follow."""
    cells = pd.DataFrame(list(rows), dtype=object).fillna("")
    keys = cells.filter(["Model", "Domain", "Pooling"]).rename(columns=str.lower)
    return Listing(caption, cells, tags=keys.to_dict("records"))


@dataclass(frozen=True)
class Block:
    """Charts and tables, beside the findings that have its anchor. `folds` open on demand.

    It may bring its own `findings`. The first of a block that `is_key` is on the terminal.
    Under choices that do not fit its `tags`, it says `absent` in place of all else.
    """

    heading: str = ""
    anchor: str = ""
    notes: Sequence[str] = ()
    panels: Sequence[Panel] = ()
    listings: Sequence[Listing] = ()
    folds: Sequence["Block"] = ()
    findings: Sequence[Finding] = ()
    is_key: bool = False
    tags: Tags = field(default_factory=dict)
    absent: str = ""
    link: Link | None = None
    parts: Sequence["Block"] = ()  # which stand in it one after the other
    code: str = ""

    def findings_among(self, findings: Iterable[Finding]) -> Sequence[Finding]:
        own = (each for each in findings if each.anchor == self.anchor and not each.is_warning)
        return self.findings or list(own)


@dataclass(frozen=True)
class Section:
    """Only a section that `has_controls` follows the reader's choices."""

    title: str
    anchor: str
    introduction: str = ""
    blocks: Sequence[Block] = ()
    folds: Sequence[Block] = ()
    has_controls: bool = False


def blocks_of(parts: Iterable[Section | Block]) -> Iterator[Block]:
    """At any depth, in the order of the page."""
    for part in parts:
        if isinstance(part, Block):
            yield part
            yield from blocks_of(part.parts)
        else:
            yield from blocks_of(part.blocks)
        yield from blocks_of(part.folds)


def panels_of(sections: Iterable[Section]) -> list[Panel]:
    """Each once, though a chart may stand both beside a finding and among the measurements."""
    return list({p.name: p for block in blocks_of(sections) for p in block.panels}.values())
