"""Streaming the elements of a large XML file."""

from collections.abc import Iterator, Sequence
from typing import Any

from lxml import etree
from xopen import xopen

from layershift.corpora.files import DataFile


def elements(file: DataFile, tags: Sequence[str]) -> Iterator[Any]:
    """Each is freed once the next is asked for, so memory does not grow with the file."""
    with file.reading(), xopen(file.path, "rb", threads=0) as stream:
        try:
            for _, element in etree.iterparse(stream, tag=tags, resolve_entities="internal"):
                yield element
                element.clear()
                for node in (element, *element.iterancestors()):
                    while node.getparent() is not None and node.getprevious() is not None:
                        del node.getparent()[0]
        except etree.XMLSyntaxError as error:
            problem = f"broken XML ({error.msg}). Download or export the file again."
            if "Excessive depth" in error.msg:
                problem = "the XML is nested past a depth of 256, which is the limit. Flatten it."
            raise file.error(error.lineno or 1, problem) from None
