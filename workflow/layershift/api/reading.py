"""Reading users' files from Python, with the options that a source has in a study."""

import os
import pathlib
from collections.abc import Iterable, Iterator
from typing import Any, get_args

from layershift.config import Source, SpanTask
from layershift.config.files import validate
from layershift.corpora.annotated.sentence import Sentence
from layershift.corpora.annotations import read_sentences
from layershift.corpora.download import Located
from layershift.corpora.files import DataFile, origin_of
from layershift.corpora.texts import TextStream
from layershift.errors import InputError, suggest

Path = str | os.PathLike[str]

_FRAME = "The DataFrame"


def read_texts(
    path: Path | Iterable[Path] = (), *, language_model: Path | None = None, **options: Any
) -> Iterator[str]:
    """The texts of a file, folder, glob, list of them or DataFrame, or of `corpus="name"`.

    >>> list(read_texts("tickets.csv", text_column="body", where={"lang": "en"}))  # doctest: +SKIP
    """
    model = None if language_model is None else os.fspath(language_model)
    files: Located | None = None
    if hasattr(path, "to_frame"):  # one column
        path = path.to_frame("text")
    if hasattr(path, "to_dict"):
        source = _source(_FRAME, options | {"format": "parquet"})
        files = [(DataFile(pathlib.Path(), _FRAME, frame=path), source)]
    else:
        source = _source(path, options)
    return (text.text for text in TextStream(source, model, files))


def read_annotated(
    path: Path | Iterable[Path] = (), task: str = "pos", **options: Any
) -> Iterator[Sentence]:
    """Sentences with `.words` and `.targets`, each target with `.spans` and `.label`.

    The task is pos, ner, coref or spans. Spans are half-open ranges of words.
    """
    if task not in get_args(SpanTask):
        raise InputError(f"There is no span task {task!r}. {suggest(task, get_args(SpanTask))}")
    return read_sentences(_source(path, options), task)


def _source(path: Path | Iterable[Path], options: dict[str, Any]) -> Source:
    paths = {
        "files": path or options.get("files", ()),
        "label_files": options.get("label_files", ()),
    }
    listed = {key: _paths(value) for key, value in paths.items()}
    if isinstance(options.get("dataset"), os.PathLike):
        options["dataset"] = os.fspath(options["dataset"])
    return validate(
        Source, options | listed | {"files": []} | origin_of(listed["files"]), "the options"
    )


def _paths(value: Any) -> list[str]:
    try:
        return [os.fspath(p) for p in ([value] if isinstance(value, str | os.PathLike) else value)]
    except TypeError:
        raise InputError("Give a path, a list of paths, or one DataFrame.") from None
