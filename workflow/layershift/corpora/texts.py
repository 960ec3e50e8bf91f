"""From a source to clean texts, with a count of everything that was dropped on the way."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from pkgutil import resolve_name

from layershift.config import ReadOptions, Source
from layershift.corpora.bare import bare_words
from layershift.corpora.download import locate
from layershift.corpora.files import LONGEST_TEXT, DataFile
from layershift.corpora.language import language_filter
from layershift.corpora.readers.columns import USUAL_TEXT_NAMES, fold
from layershift.corpora.readers.pubtator import PASSAGE
from layershift.corpora.records import BLANK, Record, Skip, Text
from layershift.corpora.sentences import split_sentences
from layershift.corpora.tweets import is_retweet, normalise_tweet, without_placeholders
from layershift.errors import InputError
from layershift.registry.formats import TEXT_FORMATS

_FORMAT_OF_SUFFIX = {s: name for name, entry in TEXT_FORMATS.items() for s in entry.suffixes}
_ANNOTATED_SUFFIXES = (".conllu", ".conll", ".iob", ".iob2", ".bio")
_JSON_RECORD = re.compile(r'\s*\{\s*"[^"]*"\s*:.*\}\s*')
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # JSON can spell these; UTF-8 and HDF5 cannot


class TextStream:
    """The texts of a source. While they are read, `dropped` counts the rest by reason."""

    def __init__(self, source: Source, language_model: str | None = None) -> None:
        self.dropped: Counter[str] = Counter()
        self._files = locate(source)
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
        if self._is_in_language is None or self._is_in_language(text.text):
            return True
        self.dropped["other_language"] += count
        return False

    def _read(self, file: DataFile, options: ReadOptions) -> Iterator[Text]:
        kind = TEXT_FORMATS[_format(file, options)]
        split = kind.holds_documents if options.sentences is None else options.sentences
        for item in resolve_name(kind.reader)(file, options):
            if isinstance(item, Record) and len(item.text) > LONGEST_TEXT:
                raise file.too_long(item.line)
            record = item if isinstance(item, Skip) else _clean(item, options)
            if isinstance(record, Skip):
                self.dropped[record.reason] += 1
                continue
            source = f"{file.name}:{record.line}"
            texts = split_sentences(record.text, options.language or "en") if split else None
            for written in texts or (record.text,):
                if not (text := bare_words(written) if options.bare else written):
                    self.dropped[BLANK.reason] += 1
                    continue
                # Without a named document, the record is one: its text, wherever it stands.
                yield Text(text, source, record.label, record.group or record.text, record.pair)


def _format(file: DataFile, options: ReadOptions) -> str:
    kind = options.format or _FORMAT_OF_SUFFIX.get(file.suffix, "lines")
    if options.format is None and kind == "lines":
        first = next((line for _, line in file.lines() if line.strip()), "")
        if PASSAGE.match(first):
            kind = "pubtator"
        elif file.suffix in _ANNOTATED_SUFFIXES or _is_structured(first):
            raise InputError(
                f"{file.name} does not look like one text per line. Set `format` to table, to "
                "jsonl, or to lines if it is so after all. Annotated words are for edge probes."
            )
    if kind not in TEXT_FORMATS:
        raise InputError(
            f"{file.name}: the format {kind!r} holds annotated sentences, for edge probes. "
            f"Texts come from: {', '.join(TEXT_FORMATS)}."
        )
    for key in dict.fromkeys(key for entry in TEXT_FORMATS.values() for key in entry.options):
        if getattr(options, key) and key not in TEXT_FORMATS[kind].options:
            takers = [name for name, entry in TEXT_FORMATS.items() if key in entry.options]
            raise InputError(
                f"{file.name} is read as {kind!r}, and `{key}` is for {', '.join(takers)}. "
                "Set `format`, or remove that key."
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


def _clean(record: Record, options: ReadOptions) -> Record | Skip:
    text, label = record.text, record.label
    if options.tweets:
        if is_retweet(text) and not options.retweets:
            return Skip("retweet")
        text = normalise_tweet(text)
        text = text if options.placeholders else without_placeholders(text)
    if not (text := _UNSTORABLE.sub("\ufffd", text).strip()):
        return BLANK
    if label is not None and (label := options.labels.get(label, label)) is None:
        return Skip("dropped_label")
    return record._replace(text=text, label=label)
