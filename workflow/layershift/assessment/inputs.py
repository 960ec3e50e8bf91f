"""The labelled and the new texts of an assessment, with what the classifier said about them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from layershift.assessment.logs.log import Log
from layershift.assessment.predictions import Predictions


class Labelled(NamedTuple):
    """`places` say where the user has each text. With a `log`, `predictions` are only features."""

    predictions: Predictions
    labels: Sequence[str]
    texts: Sequence[str]
    places: Sequence[str]
    log: Log | None = None


class New(NamedTuple):
    """`columns` go into the predictions. `truncated` is the share of texts that the model cut."""

    predictions: Predictions
    texts: Sequence[str]
    columns: Mapping[str, Sequence[str]]
    truncated: float
    log: Log | None = None
