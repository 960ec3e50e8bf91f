"""Parquet files, DataFrames and Hugging Face datasets. A row's position stands for its line."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from layershift.config import ReadOptions
from layershift.corpora.files import DataFile, is_saved_dataset
from layershift.corpora.readers.columns import fold, named_columns
from layershift.corpora.readers.json_records import read_records
from layershift.corpora.records import Record, Skip
from layershift.errors import InputError, suggest
from layershift.hashing import digest
from layershift.locations import cache_dir

_BATCH = 1000
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read_parquet(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    from pyarrow import parquet  # a tenth of a second, which other formats need not pay

    if file.frame is not None:
        yield from _of_frame(file, file.frame, options)
        return
    partitions = _partitions(file, options)
    with file.reading(), parquet.ParquetFile(file.path) as table:
        rows = (partitions | row for row in _rows(table.iter_batches(_BATCH)))
        yield from _records(file, rows, options, _stored_classes(table.schema_arrow, options))


def _of_frame(file: DataFile, frame: Any, options: ReadOptions) -> Iterator[Record | Skip]:
    """A Hugging Face dataset, a table of pandas, or any that speaks Arrow, as polars' does."""
    import pyarrow

    if hasattr(frame, "with_format"):
        return _of_dataset(file, frame, options)
    if hasattr(frame, "notna"):  # pandas' columns may mix types, which Arrow refuses
        table = frame.astype(object).rename(columns=str)
        return _records(file, table.where(table.notna(), None).to_dict("records"), options)
    return _records(file, _rows(pyarrow.table(frame).to_batches(_BATCH)), options)


def _of_dataset(file: DataFile, dataset: Any, options: ReadOptions) -> Iterator[Record | Skip]:
    features = (dataset.features or {}).items()
    kinds = ((column, getattr(kind, "feature", kind)) for column, kind in features)
    classes = {column: kind.names for column, kind in kinds if hasattr(kind, "int2str")}
    return _records(file, _rows(dataset.with_format("arrow").iter(_BATCH)), options, classes)


def _stored_classes(schema: Any, options: ReadOptions) -> dict[str, list[str]]:
    """The names that `Dataset.to_parquet` stores, unless the options name their numbers."""
    stored = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    features = (stored.get("info", {}).get("features") or {}).items()
    kinds = ((c, f.get("feature", f)) for c, f in features if isinstance(f, dict))
    classes = {column: kind["names"] for column, kind in kinds if _is_class_label(kind)}
    mentions = [*options.where.items(), *((options.label_column, key) for key in options.labels)]
    return {
        column: names
        for column, names in classes.items()
        if not any(
            fold(named or "") == fold(column) and value.lstrip("-").isdigit() and value not in names
            for named, value in mentions
        )
    }


def _is_class_label(feature: Any) -> bool:
    return isinstance(feature, dict) and feature.get("_type") == "ClassLabel"


def _partitions(file: DataFile, options: ReadOptions) -> dict[str, str | None]:
    """The columns that the options name and that are in the path, as in year=2024/part-0."""
    named = set(map(fold, named_columns(options)))
    pairs = (map(unquote, part.split("=", 1)) for part in file.path.parts[:-1] if "=" in part)
    return {
        key: None if value == _NULL_PARTITION else value
        for key, value in pairs
        if fold(key) in named
    }


def read_dataset(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    try:
        import datasets
    except ImportError:
        raise InputError(
            f"Reading {file.name} needs the datasets library. Run: pip install datasets"
        ) from None
    with file.reading():
        if is_saved_dataset(file.path):
            found = _from_disk(datasets, file, options)
        elif file.path.exists():  # the library would read its tables with pandas, and retype cells
            raise InputError(f"`save_to_disk` did not write {file.name}. Name it under `files`.")
        else:
            found = _from_hub(datasets, file, options)
        yield from _of_dataset(file, found, options)


def _from_disk(datasets: Any, file: DataFile, options: ReadOptions) -> Any:
    if options.subset or options.revision:
        raise InputError(f"{file.name} is a folder. Remove `subset` and `revision`.")
    found = datasets.load_from_disk(str(file.path))
    if isinstance(found, datasets.DatasetDict):
        return found[_split(file, list(map(str, found)), options.split)]
    if options.split:
        raise InputError(f"{file.name} is one split already. Remove `split`.")
    return found


def _from_hub(datasets: Any, file: DataFile, options: ReadOptions) -> Any:
    """Only the split's own files are fetched; `load_dataset` would fetch those of every split.

    The result has a cache of its own. In the library's, it would pass for the whole dataset.
    """
    folder = (
        cache_dir()
        / "datasets"
        / digest([file.name, options.subset, options.revision, options.split])
    )
    is_elsewhere = datasets.config.HF_HUB_OFFLINE and not folder.is_dir()
    builder = datasets.load_dataset_builder(
        file.name,
        options.subset,
        revision=options.revision,
        cache_dir=None if is_elsewhere else str(folder),
    )
    files = builder.config.data_files  # none if it comes from a cache
    split = _split(file, list(map(str, files or builder.info.splits)), options.split)
    if files:
        builder.config.data_files = type(files)({split: files[split]})
    builder.download_and_prepare(verification_mode="no_checks")
    return builder.as_dataset(split)


def _split(file: DataFile, splits: list[str], wanted: str | None) -> str:
    if wanted is None and len(splits) > 1:
        raise InputError(
            f"{file.name} has several splits. Set `split` to one of: {', '.join(splits)}."
        )
    if wanted is not None and wanted not in splits:
        raise InputError(f"{file.name} has no split {wanted!r}. {suggest(wanted, splits)}")
    return wanted or splits[0]


def _rows(batches: Iterable[Any]) -> Iterator[dict[str, Any]]:
    return (row for batch in batches for row in batch.to_pylist())


def _records(
    file: DataFile,
    rows: Iterable[Mapping[str, Any]],
    options: ReadOptions,
    classes: Mapping[str, list[str]] = {},
) -> Iterator[Record | Skip]:
    def cell(name: str, value: Any) -> Any:
        if name in classes and isinstance(value, list):
            return [cell(name, each) for each in value]
        if name in classes and isinstance(value, int) and value < len(classes[name]):
            return classes[name][value] if value >= 0 else None
        if isinstance(value, float):  # one gap makes pandas write whole numbers as 1.0 and NaN
            return None if math.isnan(value) else int(value) if value.is_integer() else value
        return value

    records = ({name: cell(name, value) for name, value in row.items()} for row in rows)
    return read_records(file, enumerate(records, start=1), options)
