"""From a source to clean texts, with a count of everything that was dropped on the way."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pkgutil import resolve_name

from layershift.config import ReadOptions, Source
from layershift.corpora.account import Account
from layershift.corpora.bare import bare_words
from layershift.corpora.download import Located, locate
from layershift.corpora.files import LONGEST_TEXT, DataFile
from layershift.corpora.item_labels import relabelled
from layershift.corpora.items import joined_words
from layershift.corpora.labels import literal, unwrapped
from layershift.corpora.language import language_filter
from layershift.corpora.readers.columns import USUAL_TEXT_NAMES, fold
from layershift.corpora.readers.pubtator import PASSAGE
from layershift.corpora.records import BLANK, Origin, Record, Skip, Text
from layershift.corpora.sentences import split_sentences
from layershift.corpora.tweets import is_retweet, normalise_tweet, without_placeholders
from layershift.errors import InputError
from layershift.registry.formats import ANNOTATED_SUFFIXES, TEXT_FORMATS
from layershift.registry.tasks import TaskName

_FORMAT_OF_SUFFIX = {s: name for name, entry in TEXT_FORMATS.items() for s in entry.suffixes}
_WITH_COLUMNS = {"history", *(n for n, f in TEXT_FORMATS.items() if "where" in f.options)} - {"tmx"}
_JSON_RECORD = re.compile(r'\s*\{\s*"[^"]*"\s*:.*\}\s*')
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # JSON can spell these; UTF-8 and HDF5 cannot


class TextStream:
    """The texts of a source. While they are read, `account` counts them and what is dropped.

    `files` may stand in for those that the source names. Each text has its cell of `split_column`,
    and those of the `logged_columns`. The `task` says what a label is. One that `is_verbatim`,
    such as a translation, stays as it is written.
    """

    def __init__(
        self,
        source: Source,
        language_model: str | None = None,
        files: Located | None = None,
        split_column: str | None = None,
        logged_columns: Sequence[str] = (),
        task: TaskName = "single_label",
        is_verbatim: bool = False,
    ) -> None:
        self._task, self._is_verbatim = task, is_verbatim
        self.account = Account(source.labels)
        self.dropped = self.account.dropped
        located = files or locate(source)
        self._files = [(f, o.with_columns(split_column, logged_columns, task)) for f, o in located]
        options = self._files[0][1]
        self._max_texts = options.max_texts
        self._is_in_language = (
            language_filter(options.language, language_model) if options.language else None
        )

    def __iter__(self) -> Iterator[Text]:
        return (text for text in self.in_any_language() if self.keeps_language(text))

    def in_any_language(self) -> Iterator[Text]:
        """For callers that keep few of the texts and ask `keeps_language` only about those."""
        texts = (text for file, options in self._files for text in self._read(file, options))
        return itertools.islice(texts, self._max_texts)

    def keeps_language(self, text: Text, count: bool = True) -> bool:
        is_kept = self._is_in_language is None or self._is_in_language(text.text)
        if count and is_kept:
            self.account.keep(text.label)
        elif count:
            self.account.drop("other_language", text.label)
        return is_kept

    def _read(self, file: DataFile, options: ReadOptions) -> Iterator[Text]:
        kind = TEXT_FORMATS[_format(file, options)]
        split = kind.holds_documents if options.sentences is None else options.sentences
        path = str(file.path.resolve())
        for item in resolve_name(kind.reader)(file, options):
            if isinstance(item, Record) and len(item.text) > LONGEST_TEXT:
                raise file.too_long(item.line)
            source = item.source or f"{file.name}:{item.line}" if isinstance(item, Record) else ""
            # In a table, a list of words is a cell like any other.
            words = literal(item.text) if isinstance(item, Record) and options.tokenised else None
            if isinstance(item, Record) and isinstance(words, list):
                item = item._replace(text=joined_words(map(str, words)))
            label = self._label(item, options, source)
            cleaned = item if isinstance(item, Skip) else _clean(item.text, options)
            if isinstance(cleaned, str) and isinstance(label, Skip):
                cleaned = label
            label = None if isinstance(label, Skip) else label
            if isinstance(cleaned, Skip):
                self.account.drop(cleaned.reason, label)
                if cleaned.doubt:
                    self.account.doubt(cleaned.doubt, f"{file.name}:{cleaned.line}")
                continue
            document = None
            if item.doubt:
                self.account.doubt(item.doubt, source)
            if item.group and kind.names_documents:
                document = f"{fold(options.group_column or '')}={item.group}"
            lines = range(item.line, item.last_line + 1) if item.last_line else range(0)
            texts = split_sentences(cleaned, options.language or "en") if split else None
            for written in texts or (cleaned,):
                if text := bare_words(written) if options.bare else written:
                    # Without a named document, the record is one: its text, wherever it stands.
                    group = item.group or cleaned
                    origin = Origin((item.text, written), document, path, lines)
                    cells = item.split_cell, item.logged
                    yield Text(text, source, label, group, item.pair, origin, *cells)
                else:
                    self.account.drop(BLANK.reason, label)

    def _label(self, item: Record | Skip, options: ReadOptions, place: str) -> str | Skip | None:
        given = item.label
        if self._task != "single_label" and not self._is_verbatim:
            if given is None or isinstance(item, Skip):
                return None
            return relabelled(given, item.text, self._task, options, self.account, place)
        if given is not None and given not in options.labels and not self._is_verbatim:
            given = unwrapped(given)
        if given is None:
            return None
        self.account.see(given)
        label = options.labels.get(given, given)
        return Skip("dropped_label") if label is None else label


def _format(file: DataFile, options: ReadOptions) -> str:
    kind = options.format or _FORMAT_OF_SUFFIX.get(file.suffix, "lines")
    if options.format is None and kind == "lines":
        first = next((line for _, line in file.lines() if line.strip()), "")
        if PASSAGE.match(first):
            kind = "pubtator"
        elif file.suffix in ANNOTATED_SUFFIXES or _is_structured(first):
            raise InputError(
                f"{file.name} does not look like one text per line. Set `format` to table, to "
                "jsonl, or to lines if it is so after all. Annotated words are for taggers and "
                "edge probes."
            )
    if kind not in TEXT_FORMATS:
        raise InputError(
            f"{file.name}: the format {kind!r} holds annotated sentences, for taggers and edge "
            f"probes. Texts come from: {', '.join(TEXT_FORMATS)}."
        )
    for key in dict.fromkeys(key for entry in TEXT_FORMATS.values() for key in entry.options):
        if getattr(options, key) and key not in TEXT_FORMATS[kind].options:
            takers = [name for name, entry in TEXT_FORMATS.items() if key in entry.options]
            raise InputError(
                f"{file.name} is read as {kind!r}, and `{key}` is for {', '.join(takers)}. "
                "Set `format`, or remove that key."
            )
    if options.split_column and kind not in _WITH_COLUMNS:
        raise InputError(
            f"{file.name} is read as {kind!r}, which has no columns to split by. Set `format`, or "
            "give a file for each domain."
        )
    if options.logged_columns and kind not in _WITH_COLUMNS:
        raise InputError(
            f"{file.name} is read as {kind!r}, so it has no column {options.logged_columns[0]!r}. "
            "Give a table that has each text's prediction beside it."
        )
    if file.labels and kind != "lines":
        raise InputError(f"{file.name}: `label_files` go with `format: lines`. Remove that key.")
    return kind


def _is_structured(line: str) -> bool:
    """Whether a file's first line is a JSON record, or a header that names a column of text."""
    names = [fold(cell.strip('" ')) for cell in re.split("[\t,;]", line)]
    is_header = len(names) > 1 and all(name.count(" ") < 2 for name in names)
    return bool(
        _JSON_RECORD.fullmatch(line) or (is_header and USUAL_TEXT_NAMES.intersection(names))
    )


def _clean(text: str, options: ReadOptions) -> str | Skip:
    if options.tweets:
        if is_retweet(text) and not options.retweets:
            return Skip("retweet")
        text = normalise_tweet(text)
        text = text if options.placeholders else without_placeholders(text)
    return _UNSTORABLE.sub("\ufffd", text).strip() or BLANK
