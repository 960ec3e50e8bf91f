"""Tweets as Twitter gives them out: the archive of an account."""

import re
from collections.abc import Iterator
from typing import Any

from layershift.config import ReadOptions
from layershift.corpora.files import DataFile
from layershift.corpora.readers.json_records import parse, read_records, whole_text
from layershift.corpora.records import Record, Skip

_ASSIGNMENT = re.compile(r"\s*window\.YTD\.\w+\.part\d+\s*=")


def read_archive(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    """tweets.js, which assigns a JSON array of {"tweet": {...}} to a variable."""
    content = whole_text(file)
    if not (start := _ASSIGNMENT.match(content)):
        raise file.error(
            1,
            "this is JavaScript, and not the tweets.js of a Twitter archive. To read each line as "
            "a text all the same, set `format: lines`.",
        )
    entries = parse(file, content[start.end() :].rstrip().removesuffix(";"), 1)
    return read_records(file, enumerate(map(_tweet, entries), start=1), options)


def _tweet(entry: Any) -> Any:
    return entry.get("tweet", entry) if isinstance(entry, dict) else entry
