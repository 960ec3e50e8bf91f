"""PubMed and MEDLINE XML: the baseline and update files, and E-utilities responses."""

from collections.abc import Iterator
from typing import Any

from lxml import etree
from xopen import xopen

from layershift.corpora.files import DataFile
from layershift.corpora.records import Record, Skip
from layershift.errors import InputError
from layershift.study import ReadOptions

_CITATIONS = ("MedlineCitation", "BookDocument")


def read_pubmed(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    """The paragraphs of each abstract, without translations and copyright lines."""
    found = False
    with file.reading(), xopen(file.path, "rb", threads=0) as stream:
        try:
            for _, citation in etree.iterparse(stream, tag=_CITATIONS, resolve_entities=False):
                found = True
                yield from _paragraphs(citation)
                _release(citation)
        except etree.XMLSyntaxError as error:
            raise file.error(
                error.lineno or 1, f"broken XML ({error.msg}). Download the file again."
            ) from None
    if not found:
        raise InputError(
            f"{file.name} holds no MedlineCitation, and PubMed's is the only XML that layershift "
            "reads. Save the texts one per line, as CSV or as JSON lines."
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


def _release(element: Any) -> None:
    """Free all that was parsed so far, so that memory does not grow with the file."""
    element.clear()
    for node in (element, *element.iterancestors()):
        while node.getparent() is not None and node.getprevious() is not None:
            del node.getparent()[0]
