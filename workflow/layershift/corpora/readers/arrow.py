"""Parquet files and Hugging Face datasets. A row's position stands for its line."""

from collections.abc import Iterable, Iterator
from typing import Any

from layershift.corpora.files import DataFile, is_saved_dataset
from layershift.corpora.readers.json_records import read_records
from layershift.corpora.records import Record, Skip
from layershift.errors import InputError, suggest
from layershift.study import ReadOptions

_BATCH = 1000


def read_parquet(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    from pyarrow import parquet  # a tenth of a second, which other formats need not pay

    with file.reading(), parquet.ParquetFile(file.path) as table:
        yield from _records(file, table.iter_batches(_BATCH), options)


def read_dataset(file: DataFile, options: ReadOptions) -> Iterator[Record | Skip]:
    try:
        import datasets
    except ImportError:
        raise InputError(
            f"Reading {file.name} needs the datasets library. Run: pip install datasets"
        ) from None
    with file.reading():
        if is_saved_dataset(file.path):
            found = datasets.load_from_disk(str(file.path))
        else:
            name = str(file.path) if file.path.is_dir() else file.name
            found = datasets.load_dataset(name, options.subset, revision=options.revision)
        if isinstance(found, datasets.DatasetDict):
            found = found[_split(file, list(map(str, found)), options.split)]
        elif options.split:
            raise InputError(f"{file.name} is one split already. Remove `split`.")
        yield from _records(file, found.with_format("arrow").iter(_BATCH), options)


def _split(file: DataFile, splits: list[str], wanted: str | None) -> str:
    if wanted is None and len(splits) > 1:
        raise InputError(
            f"{file.name} has several splits. Set `split` to one of: {', '.join(splits)}."
        )
    if wanted is not None and wanted not in splits:
        raise InputError(f"{file.name} has no split {wanted!r}. {suggest(wanted, splits)}")
    return wanted or splits[0]


def _records(
    file: DataFile, batches: Iterable[Any], options: ReadOptions
) -> Iterator[Record | Skip]:
    # pandas writes a gap in a column of numbers as NaN, which alone is not equal to itself.
    rows = (
        {name: value if value == value else None for name, value in row.items()}
        for batch in batches
        for row in batch.to_pylist()
    )
    return read_records(file, enumerate(rows, start=1), options)
