"""Translation memories. The languages are the columns."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from lxml import etree

from layershift.config import ReadOptions
from layershift.corpora.files import DataFile
from layershift.corpora.readers.xml import elements
from layershift.corpora.records import Record, Skip
from layershift.errors import InputError, suggest

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_BREAK = re.compile(r"\b(lb|br|tab|line|par)\b|\\[nt]")
_FORMATTING = ("{*}bpt", "{*}ept", "{*}it", "{*}ph", "{*}ut")  # they hold the original's markup


def read_tmx(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    """The text is in the source language, and its label is the one other language, unless named."""
    source = options.text_column[0] if options.text_column else ""
    if options.text_column[1:] or options.where or options.group_column or options.pair_column:
        raise InputError(
            f"{file.name}: of a TMX file, name one language as `text_column` and one as "
            "`label_column`. Remove the other column options."
        )
    seen: set[str] = set()
    for element in elements(file, ("{*}header", "{*}tu")):
        if element.tag.endswith("header"):
            source = source or element.get("srclang", "")
            continue
        segments = _segments(file, element)
        seen.update(segments)
        source_language = _language(file, source, segments)
        others = [language for language in segments if language != source_language]
        target = _language(file, options.label_column, segments) if options.label_column else None
        if source_language is None or (options.label_column and target is None):
            yield Skip("language_missing")
        else:
            target = target or (others[0] if len(others) == 1 and len(seen) == 2 else None)
            yield Record(
                segments[source_language], element.sourceline, segments.get(target or "") or None
            )
    if not seen:
        raise InputError(f"{file.name} holds no translation unit. Check that it is a TMX file.")
    for key, name in (("text_column", source), ("label_column", options.label_column)):
        if name is not None and not any(_matches(name, language) for language in seen):
            problem = (
                "states no source language"
                if name in ("", "*all*")
                else f"has no language {name!r}"
            )
            raise InputError(f"{file.name} {problem}. Set `{key}`. {suggest(name, sorted(seen))}")


def _segments(file: DataFile, unit: Any) -> dict[str, str]:
    for code in unit.iter(*_FORMATTING):
        if _BREAK.search(f"{code.get('type', '')} {code.text}"):
            code.tail = f" {code.tail or ''}"
    etree.strip_elements(unit, *_FORMATTING, with_tail=False)
    segments: dict[str, str] = {}
    for variant in unit.iterfind("{*}tuv"):
        if (language := _code(variant.get(_LANGUAGE) or variant.get("lang", ""))) in segments:
            raise file.error(variant.sourceline, f"{language} is in this unit twice. Remove one.")
        segments[language] = "".join(
            text for s in variant.iterfind("{*}seg") for text in s.itertext()
        ).strip()
    return segments


def _code(language: str) -> str:
    return language.lower().replace("_", "-")


def _matches(name: str, language: str) -> bool:
    """en and en-us stand for each other, but not en-us and en-gb."""
    shorter, longer = sorted((_code(name), language), key=len)
    return f"{longer}-".startswith(f"{shorter}-")


def _language(file: DataFile, name: str, segments: Mapping[str, str]) -> str | None:
    found = [_code(name)] if _code(name) in segments else [s for s in segments if _matches(name, s)]
    if len(found) > 1:
        raise InputError(f"{file.name}: {name!r} could be {' or '.join(found)}. Name one of them.")
    return found[0] if found else None
