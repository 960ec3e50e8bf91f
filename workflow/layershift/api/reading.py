"""Reading users' files from Python, with the options that a source has in a study."""

import os
import pathlib
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, get_args

from layershift.config import Source, SpanTask
from layershift.config.files import validate
from layershift.corpora.account import DOUBTS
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
    """Read texts as a study would, one at a time.

    Args:
        path: A file, folder or glob, or a list of them. It may also be a table or a column of
            pandas, polars or Arrow, or a Hugging Face dataset. Leave it out for `corpus="name"`.
        language_model: A fastText model for the option `language`, in place of the default.
        **options: Those of a source in a study, such as `text_column`, `where` and `tweets`.

    Returns:
        The cleaned texts in their order, with duplicates. A row that may have been misread
        gives a `UserWarning` at the end.

    Example:
        >>> next(read_texts("tickets.csv", text_column="body"))  # doctest: +SKIP
        'My parcel has not arrived.'
    """
    model = None if language_model is None else os.fspath(language_model)
    files: Located | None = None
    if hasattr(path, "to_frame"):  # one column
        path = path.to_frame("text")
    elif hasattr(path, "column_name") or hasattr(path, "type"):
        path = _as_table(path)
    if isinstance(path, Mapping) and hasattr(path, "with_format"):
        raise InputError(f"The dataset has splits. Pass one of: {', '.join(map(str, path))}.")
    if any(hasattr(path, name) for name in ("notna", "__arrow_c_stream__", "with_format")):
        source = _source(_FRAME, options | {"format": "parquet"})
        files = [(DataFile(pathlib.Path(), _FRAME, frame=path), source)]
    else:
        source = _source(path, options)
    return _with_warnings(TextStream(source, model, files))


def _as_table(column: Any) -> Any:
    """Of a column of a Hugging Face dataset or of Arrow."""
    import pyarrow

    return pyarrow.table({"text": column if hasattr(column, "type") else list(column)})


def _with_warnings(stream: TextStream) -> Iterator[str]:
    yield from (text.text for text in stream)
    for kind, doubt in stream.account.doubts.items():
        warnings.warn(DOUBTS[kind].format(places=doubt.listed()), stacklevel=2)


def read_annotated(
    path: Path | Iterable[Path] = (), task: str = "pos", **options: Any
) -> Iterator[Sentence]:
    """Read annotated sentences as an edge probe would.

    Args:
        path: A file, folder or glob, or a list of them. Leave it out for `corpus="name"`.
        task: `pos`, `ner`, `coref` or `spans`.
        **options: Those of a source in a study, such as `format` and `labels`.

    Returns:
        Sentences with `words` and `targets`. A target has a `label`, and `spans` that are
        half-open ranges of words.

    Example:
        >>> sentence = next(read_annotated(corpus="sample-standard-test", task="pos"))
        >>> len(sentence.words) == len(sentence.targets)
        True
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
