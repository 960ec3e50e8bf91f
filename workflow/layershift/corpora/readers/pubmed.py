"""PubMed and MEDLINE XML: the baseline and update files, and E-utilities responses."""

from collections.abc import Iterator
from typing import Any

from layershift.config import ReadOptions
from layershift.corpora.files import DataFile
from layershift.corpora.readers.xml import elements
from layershift.corpora.records import Record, Skip
from layershift.errors import InputError

_CITATIONS = ("MedlineCitation", "BookDocument")


def read_pubmed(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    """The paragraphs of each abstract, without translations and copyright lines."""
    found = False
    for citation in elements(file, _CITATIONS):
        found = True
        yield from _paragraphs(citation)
    if not found:
        raise InputError(
            f"{file.name} holds no MedlineCitation. For a translation memory set `format: tmx`; "
            "save other XML as one text per line, as CSV or as JSON lines."
        )


def _paragraphs(citation: Any) -> Iterator[Record | Skip]:
    paragraphs = citation.findall("Article/Abstract/AbstractText") or citation.findall(
        "Abstract/AbstractText"
    )
    if not paragraphs:
        yield Skip("no_abstract")
    for paragraph in paragraphs:
        text = " ".join("".join(paragraph.itertext()).split())
        yield Record(text, paragraph.sourceline, group=citation.findtext("PMID"))
