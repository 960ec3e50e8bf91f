"""JSON lines, with Twitter's stream records, and whole JSON documents."""

import functools
import itertools
import json
from collections.abc import Iterator
from typing import Any

from layershift.config import ReadOptions
from layershift.corpora.files import DataFile
from layershift.corpora.items import joined_words
from layershift.corpora.readers import label_studio
from layershift.corpora.readers.columns import (
    find_text_column,
    fold,
    is_prose,
    missing_column,
    named_columns,
    to_records,
)
from layershift.corpora.records import BLANK, Record, Skip
from layershift.errors import InputError, suggest

_HEAD_RECORDS = 200
_LONGEST_DOCUMENT = 1_000_000_000  # characters
_ENVELOPE = {"data", "includes", "meta", "errors", "matching_rules", "__twarc"}
_TWEET_TEXT = ("extended_tweet.full_text", "note_tweet.text", "full_text", "text")


def read_json_lines(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    values = ((n, parse(file, line, n) if line.strip() else None) for n, line in file.lines())
    return read_records(file, values, options)


def read_json(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    """An array of records, an object of records by id, or JSON lines under the suffix .json.

    A document is read whole, and the position of a record in it stands for its line.
    """
    head = list(
        itertools.islice(
            (line.strip() for _, line in file.lines(_LONGEST_DOCUMENT) if line.strip()), 2
        )
    )
    if not head or (len(head) == 2 and head[0].endswith("}") and head[1].startswith("{")):
        if options.split:
            raise InputError(f"{file.name} is JSON lines, which have no splits. Remove `split`.")
        return read_json_lines(file, options)
    document = parse(file, whole_text(file), 1)
    if options.split:
        document = _split_of(file, document, options.split)
    records = _unwrap(file, document, options.text_column)
    if not options.header:
        records = [_numbered(record) for record in records]
    return read_records(file, enumerate(records, start=1), options)


def whole_text(file: DataFile) -> str:
    return "\n".join(line for _, line in file.lines(_LONGEST_DOCUMENT))


def _split_of(file: DataFile, document: Any, split: str) -> Any:
    splits = list(document) if isinstance(document, dict) else []
    if split not in splits:
        raise InputError(f"{file.name} has no split {split!r}. {suggest(split, splits)}")
    return document[split]


def _numbered(record: Any) -> Any:
    """An array as a row of a table without a header, whose columns are 1, 2 and so on."""
    if not isinstance(record, list):
        return record
    return {str(number): cell for number, cell in enumerate(record, 1)}


def _unwrap(file: DataFile, document: Any, columns: list[str]) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if _tweets_in(document):
        return [document]
    nested = {} if _names_a_list(file, document, columns) else _lists_of_records(document)
    if len(nested) > 1:
        raise InputError(
            f"{file.name} holds several lists of records: {', '.join(nested)}. "
            "Set `split` to the one to read, or save it as a file of its own."
        )
    if nested and "text" not in document:  # {"version": 1, "data": [{...}, {...}]}
        return nested.popitem()[1]
    values = list(document.values())
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    parts = [value for value in values if isinstance(value, dict)]
    for part in filter(_lists_of_records, parts):  # {"header": {...}, "response": {"docs": [...]}}
        if "text" not in document and all(o is part or part.keys().isdisjoint(o) for o in parts):
            return _unwrap(file, part, columns)
    if len(parts) < len(values):
        return [document]
    rows = dict.fromkeys(key for value in document.values() for key in value)
    if all(key.isdigit() for key in rows):  # pandas writes {"text": {"0": ..., "1": ...}}
        return [{name: column.get(row) for name, column in document.items()} for row in rows]
    return values


def _names_a_list(file: DataFile, document: dict[str, Any], columns: list[str]) -> bool:
    """Whether the text is to come from a list of strings, where records lie beside it."""
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    strings = {key: value for key, value in lists.items() if all(isinstance(v, str) for v in value)}
    if columns or "text" in document:
        return any(fold(key) in map(fold, columns) for key in strings)
    prose, records = [key for key in strings if is_prose(strings[key])], _lists_of_records(document)
    if prose and records:
        inside = dict.fromkeys(key for rows in records.values() for key in rows[0])
        raise InputError(
            f"{file.name} has texts under {', '.join(map(repr, prose))}, and records under "
            f"{', '.join(map(repr, records))}. Set `text_column` to one of: "
            f"{', '.join(map(repr, [*prose, *inside]))}."
        )
    return False


def _lists_of_records(document: dict[str, Any]) -> dict[str, list[Any]]:
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    return {key: value for key, value in lists.items() if value and isinstance(value[0], dict)}


def parse(file: DataFile, content: str, first_line: int) -> Any:
    """1.10 stays as it was typed, and NaN counts as missing."""
    try:
        return json.loads(content, parse_float=str, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        problem = f"not valid JSON ({error.msg}). Fix or remove that line."
        if content.strip() in ("[", "{"):
            problem = "this starts a whole JSON document, not a line. Set `format: json`."
        raise file.error(first_line + error.lineno - 1, problem) from None
    except ValueError:
        raise file.error(first_line, "a number has thousands of digits. Quote it.") from None
    except RecursionError:
        raise file.error(first_line, "the JSON is nested too deeply. Flatten it.") from None


def read_records(
    file: DataFile, values: Iterator[tuple[int, Any]], options: ReadOptions
) -> Iterator[Record | Skip]:
    values = ((line, one) for line, value in values for one in _out_of_envelope(value, options))
    values = ((line, label_studio.as_record(value, options.task)) for line, value in values)
    head = list(itertools.islice(values, _HEAD_RECORDS))
    columns = options.text_column or [_text_column(file, [value for _, value in head])]
    unseen, keys = {*columns, *named_columns(options)}, dict[str, None]()
    for line, value in itertools.chain(head, values):
        if value is None:
            yield BLANK
            continue
        record = {columns[0]: value} if isinstance(value, str) else value
        if not isinstance(record, dict):
            raise file.error(line, 'expected {"text": ...}. For an array of them, `format: json`.')
        if unseen:
            unseen = {
                name for name in unseen if name not in record and _lookup(record, name) is None
            }
            keys |= dict.fromkeys(itertools.islice(record, _HEAD_RECORDS - len(keys)))
        if options.tweets and not options.retweets and record.get("retweeted_status"):
            label = _cell(record, options.label_column).strip() if options.label_column else ""
            yield Skip("retweet", label or None)
            continue
        parts = [
            (part, [t for name in columns for t in _texts(file, line, part, name, options)])
            for part in _one_per_item(record, columns)
        ]
        if not (found := [text for _, texts in parts for text in texts]):
            yield Skip("no_text")
        for part, texts in (pair for pair in parts if pair[1]):
            yield from to_records(functools.partial(_cell, part), texts, line, options, found)
    if unseen and keys:
        raise missing_column(file, min(unseen), list(keys))


def _tweets_in(value: Any) -> list[dict[str, Any]]:
    """If it is a response of Twitter's API v2."""
    data = value.get("data") if isinstance(value, dict) and value.keys() <= _ENVELOPE else None
    tweets: list[Any] = data if isinstance(data, list) else [data]
    are_tweets = all(isinstance(tweet, dict) for tweet in tweets) and _lookup(tweets, "text")
    return tweets if are_tweets else []


def _out_of_envelope(value: Any, options: ReadOptions) -> list[Any]:
    """A record for each tweet of a response, whose keys then work with `data.` or without."""
    if not (tweets := _tweets_in(value)) or any(
        n.startswith("includes.") for n in options.text_column
    ):
        return [value]
    whole = (tweet | {"text": _tweet_text(tweet)} for tweet in tweets)
    return [tweet | value | {"data": tweet} for tweet in whole]


def _one_per_item(record: dict[str, Any], columns: list[str]) -> list[dict[str, Any]]:
    """If the text is inside a list of objects, as `messages.content` is, a record for each.

    `where` and the other columns then speak of the same message as the text.
    """
    *outer, _ = columns[0].split(".")
    for depth in range(1, len(outer) + 1) if columns[0] not in record else ():
        path = ".".join(outer[:depth])
        items = _lookup(record, path)
        is_shared = all(name.startswith(f"{path}.") for name in columns)
        if is_shared and isinstance(items, list) and all(isinstance(i, dict) for i in items):
            return [one for item in items for one in _one_per_item(record | {path: item}, columns)]
    return [record]


def _text_column(file: DataFile, records: list[Any]) -> str:
    strings: dict[str, list[str]] = {}
    nested: dict[str, list[str]] = {}
    for record in records:
        for key, cell in record.items() if isinstance(record, dict) else ():
            if isinstance(cell, str):
                strings.setdefault(key, []).append(cell)
            elif isinstance(cell, list | dict):
                nested.setdefault(key, []).extend(itertools.islice(_strings(cell), _HEAD_RECORDS))
    # A stream of tweets may open with nothing but notices of deletion.
    return find_text_column(file, strings, nested) if strings else "text"


def _strings(value: Any) -> Iterator[str]:
    waiting = [value]
    for item in waiting:
        if isinstance(item, str):
            yield item
        elif isinstance(item, list | dict):
            waiting += item.values() if isinstance(item, dict) else item


def _texts(
    file: DataFile, line: int, record: dict[str, Any], column: str, options: ReadOptions
) -> list[str]:
    is_as_named = bool(options.text_column) and not options.tweets
    may_be_cut = column in ("text", "full_text") and not is_as_named
    value = _tweet_text(record) if may_be_cut else _lookup(record, column)
    parts = value if isinstance(value, list) else [] if value is None else [value]
    if any(isinstance(part, dict | list) for part in parts):
        raise file.error(line, f"{column!r} is not text. Name a key inside it, as {column}.key.")
    if any(isinstance(part, bytes) for part in parts):
        raise file.error(line, f"{column!r} holds bytes, not text. Decode them, and save it again.")
    if options.tokenised and isinstance(value, list):
        return [joined_words(map(str, value))]
    if len(parts) > 1 and all(str(part).isascii() and " " not in str(part) for part in parts):
        raise file.error(line, f"{column!r} is a list of words. Set `tokenised: true`.")
    return [str(part) for part in parts if part is not None]


def _tweet_text(record: dict[str, Any]) -> Any:
    """Twitter cuts `text` at 140 characters and keeps the whole elsewhere in the record."""
    original = record.get("retweeted_status")
    if isinstance(original, dict) and (text := _tweet_text(original)):
        return f"RT @{_lookup(original, 'user.screen_name') or 'user'}: {text}"
    return next((text for key in _TWEET_TEXT if (text := _lookup(record, key)) is not None), None)


def _cell(record: dict[str, Any], name: str) -> str:
    value = _lookup(record, name)
    return "" if value is None else str(value)


def _lookup(record: Any, name: str) -> Any:
    """A key's value, or None. Dots lead into objects and lists of them: user.id."""
    if isinstance(record, list):
        return [found for item in record if (found := _lookup(item, name)) is not None] or None
    if not isinstance(record, dict):
        return None
    if name in record:
        return record[name]
    if "." in name:
        known = (key for key in record if "." in key and name.startswith(f"{key}."))
        outer = max(known, key=len, default=name.partition(".")[0])
        return _lookup(_lookup(record, outer), name[len(outer) + 1 :])
    return next((value for key, value in record.items() if fold(key) == fold(name)), None)
