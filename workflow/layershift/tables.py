"""The result tables: their columns, and CSV that neither spreadsheets nor pandas misread."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

_COMPARISON = "model pooling reference domain layer"
COLUMNS = {
    "divergence": f"{_COMPARISON} measure split value n",
    "significance": f"{_COMPARISON} measure split p_value p_adjusted",
    "clustering": f"{_COMPARISON} split nmi",
    "projection": f"{_COMPARISON} of row x y explained",
    "bag_of_words": "reference domain split a_distance shared",
    "scale": "model pooling domain layer scale",
    "typicality": "model pooling domain layer row typicality",
    "models": "model domain id revision architecture layers hidden default_pooling "
    "pieces_per_word truncated tokens_per_second device threads",
    "probes": "probe model dataset method layer seed label metric value",
    "probe_intervals": "probe model dataset layer metric value low high best tied",
    "probe_data": "probe dataset sentences also_in_train size label status targets",
    "adaptation": "adaptation base seed stage objective dataset metric value",
    "training": "adaptation seed objective step batches loss",
    "training_data": "adaptation objective dataset size withheld",
    "differences": "adaptation baseline objective dataset metric value low high",
    "weak_models": "adaptation objective dataset accuracy low high majority",
    "selection_scores": "selection low high pool selected",
    "selection_origins": "selection file label pool selected",
    "recovery": "scorer model pooling layer domain precision n",
    "claims": "claim model baseline_model pooling domain measure alignment probe verdict evidence",
}
_TEXT_COLUMNS = [
    *("model", "pooling", "reference", "domain", "measure", "of", "id", "revision"),
    *("architecture", "default_pooling", "device", "probe", "dataset", "method", "label"),
    *("adaptation", "base", "baseline", "stage", "objective", "selection", "file", "scorer"),
    *("status", "metric", "claim", "baseline_model", "alignment", "verdict", "evidence"),
]
_WHOLE_NUMBERS = ("layer", "seed")  # which may be empty, and must not be written as 3.0
# A spreadsheet would run these as formulas. An apostrophe before them keeps them text.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def frame(table: str, rows: Iterable[Mapping[str, Any]] | pd.DataFrame) -> pd.DataFrame:
    """A table from its rows. Keys that do not apply are empty."""
    data = pd.DataFrame(rows if isinstance(rows, pd.DataFrame) else list(rows))
    data = data.reindex(columns=COLUMNS[table].split())
    for column in data.columns.intersection(_TEXT_COLUMNS):
        data[column] = data[column].astype(object).fillna("").astype(str)
    return data


def write_table(path: Path, rows: Iterable[Mapping[str, Any]] | pd.DataFrame) -> None:
    """Write the table that the file is named for."""
    data = frame(path.stem, rows)
    for column in data.columns.intersection(_TEXT_COLUMNS):
        data[column] = [f"'{cell}" if _FORMULA.match(cell) else cell for cell in data[column]]
    data = data.astype(dict.fromkeys(data.columns.intersection(_WHOLE_NUMBERS), "Int64"))
    data.to_csv(path, index=False, lineterminator="\n")


def read_table(path: Path) -> pd.DataFrame:
    data = pd.read_csv(
        path,
        dtype=dict.fromkeys(_TEXT_COLUMNS, str),
        keep_default_na=False,
        na_values=[""],
    )
    data = frame(path.stem, data)
    for column in data.columns.intersection(_TEXT_COLUMNS):
        cells = [c.removeprefix("'") if _FORMULA.match(c) else c for c in data[column]]
        data[column] = pd.Series(cells, dtype=str)
    return data
