"""Parquet files and Hugging Face datasets. A row's position stands for its line."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from layershift.config import ReadOptions
from layershift.corpora.files import DataFile, is_saved_dataset
from layershift.corpora.readers.json_records import read_records
from layershift.corpora.records import Record, Skip
from layershift.errors import InputError, suggest

_BATCH = 1000


def read_parquet(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    from pyarrow import parquet  # a tenth of a second, which other formats need not pay

    with file.reading(), parquet.ParquetFile(file.path) as table:
        yield from _records(file, table.iter_batches(_BATCH), options, {})


def read_dataset(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    try:
        import datasets
    except ImportError:
        raise InputError(
            f"Reading {file.name} needs the datasets library. Run: pip install datasets"
        ) from None
    with file.reading():
        if is_saved_dataset(file.path):
            if options.subset or options.revision:
                raise InputError(f"{file.name} is a folder. Remove `subset` and `revision`.")
            found = datasets.load_from_disk(str(file.path))
        elif file.path.exists():  # the library would read its tables with pandas, and retype cells
            raise InputError(f"`save_to_disk` did not write {file.name}. Name it under `files`.")
        else:
            found = datasets.load_dataset(file.name, options.subset, revision=options.revision)
        if isinstance(found, datasets.DatasetDict):
            found = found[_split(file, list(map(str, found)), options.split)]
        elif options.split:
            raise InputError(f"{file.name} is one split already. Remove `split`.")
        classes = {
            k: v.names for k, v in found.features.items() if isinstance(v, datasets.ClassLabel)
        }
        yield from _records(file, found.with_format("arrow").iter(_BATCH), options, classes)


def _split(file: DataFile, splits: list[str], wanted: str | None) -> str:
    if wanted is None and len(splits) > 1:
        raise InputError(
            f"{file.name} has several splits. Set `split` to one of: {', '.join(splits)}."
        )
    if wanted is not None and wanted not in splits:
        raise InputError(f"{file.name} has no split {wanted!r}. {suggest(wanted, splits)}")
    return wanted or splits[0]


def _records(
    file: DataFile, batches: Iterable[Any], options: ReadOptions, classes: Mapping[str, list[str]]
) -> Iterator[Record | Skip]:
    def cell(name: str, value: Any) -> Any:
        if name in classes and value is not None:
            return classes[name][value] if value >= 0 else None
        if isinstance(value, float):  # one gap makes pandas write whole numbers as 1.0 and NaN
            return None if math.isnan(value) else int(value) if value.is_integer() else value
        return value

    rows = (row for batch in batches for row in batch.to_pylist())
    records = ({name: cell(name, value) for name, value in row.items()} for row in rows)
    return read_records(file, enumerate(records, start=1), options)
