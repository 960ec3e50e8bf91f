"""The first screen and the key findings, as text for a terminal."""

import textwrap
from collections.abc import Sequence

from layershift.report.render.layout import Section, blocks_of
from layershift.report.wording import TERMS_COLUMN, Finding, as_text, in_columns

_TERMS_WIDTH = 25


def summary(findings: list[Finding], sections: Sequence[Section]) -> str:
    """The newest period, the warnings, the first table, and each key block's first finding."""
    blocks = (block for block in blocks_of(sections) if block.is_key)
    key = [each for block in blocks for each in block.findings_among(findings)[:1]]
    [first] = sections[0].blocks
    warnings = (each for each in findings if each.is_warning)
    parts = [as_text(first.findings_among(findings)), as_text(warnings)]
    for table in first.listings:
        rows = table.rows.copy()
        if TERMS_COLUMN in rows:
            rows[TERMS_COLUMN] = rows[TERMS_COLUMN].map(_first_terms)
        lines = textwrap.wrap(f"{sections[0].introduction} {table.caption}".strip(), 100)
        parts.append("".join(f"{line}\n" for line in lines) + in_columns(rows))
    return "\n".join(filter(None, [*parts, as_text(key)]))


def _first_terms(cell: str) -> str:
    """As many as fit a terminal's column, each of them whole.

    >>> _first_terms("movie, film, story, one of them")
    'movie, film, story'
    """
    terms = cell.split(", ")
    while terms[1:] and len(", ".join(terms)) > _TERMS_WIDTH:
        terms.pop()
    return ", ".join(terms)
