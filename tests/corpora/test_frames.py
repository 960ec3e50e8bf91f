"""Tables and columns of each library give what those of pandas give."""

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tiny
from layershift import InputError, analyse, read_texts
from layershift.config import Source
from layershift.corpora.texts import TextStream

TEXTS = tiny.texts("garden", 40)
LIBRARIES = pytest.mark.parametrize(
    "table_of", [pd.DataFrame, pl.DataFrame, pa.table, datasets.Dataset.from_dict]
)


@LIBRARIES
def test_texts_are_read_from_a_table_or_a_column(table_of):
    table = table_of({"n": [n % 2 for n in range(41)], "body": [*TEXTS, None]})
    assert list(read_texts(table)) == list(read_texts(table["body"])) == TEXTS
    assert list(read_texts(table, where={"n": 1})) == TEXTS[1::2]


@LIBRARIES
def test_a_table_of_vectors_has_a_row_for_each_text(table_of):
    vectors = np.random.default_rng(0).normal(size=(2, 50, 8))
    tables = [table_of({f"d{n}": list(c) for n, c in enumerate(side.T)}) for side in vectors]
    found, expected = (
        analyse({"a": a, "b": b}, measures=[]).tables["shift"] for a, b in (tables, vectors)
    )
    pd.testing.assert_frame_equal(found, expected)
    assert found["n"].item() == 50


@LIBRARIES
def test_a_column_of_texts_is_analysed_and_a_whole_table_is_refused(table_of):
    table = table_of({"text": TEXTS, "who": [n // 2 for n in range(40)]})
    sides = {"a": table["text"], "b": TEXTS}
    assert "terms" in analyse(sides, groups=dict.fromkeys("ab", table["who"])).tables
    with pytest.raises(InputError, match="Pass its column of texts"):
        analyse(sides | {"a": table})


def test_a_dataset_with_splits_names_them():
    splits = datasets.DatasetDict(train=datasets.Dataset.from_dict({"text": TEXTS}))
    with pytest.raises(InputError, match="Pass one of: train"):
        read_texts(splits)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["good", "bad", None]),
        ({"labels": {"bad": "no"}}, ["good", "no", None]),
        ({"labels": {0: "no", 1: "yes"}}, ["yes", "no", "-1"]),
        ({"where": {"label": 0}}, ["0"]),
    ],
)
def test_parquet_of_a_dataset_has_class_names_unless_numbers_are_asked_for(
    tmp_path, options, expected
):
    table = datasets.Dataset.from_dict({"text": TEXTS[:3], "label": [1, 0, -1]})
    table = table.cast_column("label", datasets.ClassLabel(names=["bad", "good"]))
    table.to_parquet(path := str(tmp_path / "a.parquet"))
    source = Source(files=[path], label_column="label", **options)
    assert [text.label for text in TextStream(source)] == expected
