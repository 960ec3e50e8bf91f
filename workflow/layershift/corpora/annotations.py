"""From a source to annotated sentences, with its labels mapped."""

import dataclasses
import itertools
import re
from collections.abc import Iterator
from pkgutil import resolve_name

from layershift.config import ReadOptions, Source
from layershift.corpora.account import Account
from layershift.corpora.annotated.sentence import Sentence, Target
from layershift.corpora.download import locate
from layershift.corpora.files import DataFile
from layershift.errors import InputError
from layershift.registry.formats import ANNOTATED_FORMATS

_SIGNS = {
    "jiant": re.compile(r'\s*\[?\s*\{\s*"'),
    "conll2012": re.compile(r"# ?begin document"),
    "conllu": re.compile(r"\d+(-\d+)?(\t[^\t]*){9}"),
}
_ONLY_FOR_TEXTS = (
    "where",
    "group_column",
    "sentences",
    "tweets",
    "bare",
    "language",
    "delimiter",
    "sheet",
)
_ONLY_FOR_COLUMNS = ("text_column", "label_column")


def read_sentences(
    source: Source, task: str | None, account: Account | None = None
) -> Iterator[Sentence]:
    """Every sentence, with targets or not, so that all tasks see the same words.

    With no task, the labels are left unread. `account` counts those mapped to null, by label.
    """
    files = locate(source)
    account = account or Account()
    sentences = (
        _relabelled(sentence, options, account)
        for file, options in files
        for sentence in resolve_name(ANNOTATED_FORMATS[_format(file, options)].reader)(
            file, options, task
        )
    )
    return itertools.islice(sentences, files[0][1].max_texts)


def _format(file: DataFile, options: ReadOptions) -> str:
    kind = options.format or _guess_format(file)
    if kind not in ANNOTATED_FORMATS:
        raise InputError(
            f"{file.name}: the format {kind!r} has no annotated words. "
            f"Use one of {', '.join(ANNOTATED_FORMATS)}, or `task: classify` for labelled texts."
        )
    for key in (*_ONLY_FOR_TEXTS, *(() if kind == "columns" else _ONLY_FOR_COLUMNS)):
        if getattr(options, key):
            raise InputError(f"{file.name}: `{key}` does not apply to {kind!r}. Remove it.")
    return kind


def _guess_format(file: DataFile) -> str:
    head = [line for _, line in itertools.islice(file.lines(), 100)]
    found = (name for name, sign in _SIGNS.items() if any(map(sign.match, head)))
    return "conllu" if file.suffix == ".conllu" else next(found, "columns")


def _relabelled(sentence: Sentence, options: ReadOptions, account: Account) -> Sentence:
    targets = []
    for spans, original in sentence.targets:
        account.see(original)
        if (label := options.labels.get(original, original)) is None:
            account.dropped[original] += 1
        else:
            targets.append(Target(spans, label))
    return dataclasses.replace(sentence, targets=targets)
