"""One new domain's rows of the tables, where a text may have any number of items."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from layershift.assessment.items.candidates import Candidates
from layershift.assessment.items.with_labels import ItemsWithLabels
from layershift.assessment.predictions import Predictions
from layershift.assessment.ranking import Contributions, rows_to_rank
from layershift.assessment.tasks import WORD_TAGS
from layershift.corpora.items import written
from layershift.hashing import text_key

_LIKELY = 0.1  # the chance from which a missed item, or a wrong tag of a word, is listed


def predictions(domain: ItemsWithLabels) -> pd.DataFrame:
    said = list(map(written, domain.found.sides[1].items()))
    given = ["" if own is None else written(own) for own in domain.labels]
    return pd.DataFrame(
        {
            "predicted": said,
            "confidence": domain.found.sides[1].confidence,
            "error_probability": domain.error_probability,
            "corrected": [label or own for label, own in zip(given, said, strict=True)],
            "label": given,
        }
    )


def entities(
    domain: ItemsWithLabels, rows: np.ndarray, texts: Sequence[str] | None
) -> pd.DataFrame:
    """The predicted items, and those that were probably or truly missed.

    `rows` are the texts' numbers in their source. Of words' tags, only the doubtful are listed.
    """
    found, places = domain.found, domain.found.sides[1].places
    predicted, errors = map(domain.widened, (found.new.predicted, found.errors))
    is_known = domain.is_labelled[places[:, 0], None] & domain.is_scored[:, None]
    is_wrong = predicted != domain.truth
    is_doubtful = (errors >= _LIKELY) | (is_known & is_wrong)
    listed = predicted & is_doubtful if found.new.task is WORD_TAGS else predicted | is_doubtful
    cells = row, number = np.nonzero(listed)
    names, (text, start, end) = np.array(domain.classes)[number], places[row].T
    table = pd.DataFrame(
        {
            "row": rows[text],
            "predicted": np.where(predicted[cells], names, ""),
            "missed": np.where(predicted[cells], "", names),
            "error_probability": errors[cells].astype(float),
            "is_wrong": pd.Series(is_wrong[cells], dtype=object).where(is_known[row, 0]),
        }
    )
    if not end.any():
        return table
    marked = [texts[n][a:b] for n, a, b in places[row].tolist()] if texts else ""
    return table.assign(start=start, end=end, text=marked).sort_values(["row", "start"])


def shares(domain: ItemsWithLabels) -> pd.DataFrame:
    """Each class's share of the texts that have it, or for word tags its share of the words."""
    found, (old, new) = domain.found, domain.found.sides

    def of(
        marks: np.ndarray | None, own: Candidates, among: np.ndarray | bool = True
    ) -> np.ndarray:
        assert marks is not None
        is_counted = np.broadcast_to(among, own.count)
        cells = domain.widened(marks) * is_counted[own.places[:, 0], None] > 0
        if own.task is WORD_TAGS:
            return cells.sum(axis=0) / (cells.sum() or np.nan)
        has = [len(np.unique(own.places[column, 0])) for column in cells.T]
        return np.array(has) / (is_counted.sum() or np.nan)

    table = pd.DataFrame(
        {
            "label": domain.classes,
            "labelled": of(found.labelled.truth, old),
            "labelled_predicted": of(found.labelled.predicted, old),
            "predicted": of(found.new.predicted, new),
            "measured": of(domain.truth, new, domain.sample.measures),
            "is_further": np.arange(len(domain.classes)) >= len(new.classes),
        }
    )
    return table[~table["label"].isin(domain.unscored)]


def contributions(domains: Sequence[ItemsWithLabels]) -> Iterator[Contributions]:
    """For a ranking: of the labelled texts, and then of each domain."""
    labelled, (own, _) = domains[0].found.labelled, domains[0].found.sides
    assert labelled.truth is not None
    yield _contributions(
        own, labelled, labelled.truth, labelled.predicted, np.full(own.count, True)
    )
    for each in domains:
        found, is_judged = each.found, ~np.isnan(each.is_wrong)
        added = _contributions(found.sides[1], found.new, each.truth, each.predicted, is_judged)
        yield added._replace(shift=found.shift)


def _contributions(
    own: Candidates, said: Predictions, truth: np.ndarray, scored: np.ndarray, is_judged: np.ndarray
) -> Contributions:
    """Each text's value is the score plus what its counts add to it, by the delta method."""
    metric = said.task.metrics[said.task.headline]

    def values(true: np.ndarray, predicted: np.ndarray, among: np.ndarray) -> np.ndarray:
        true_positives, positives, support = (
            np.bincount(own.places[:, 0], cells.sum(axis=1), own.count)
            for cells in (true * predicted, predicted, true)
        )
        counts = np.c_[true_positives, positives - true_positives, support - true_positives]
        mean = counts[among].sum(axis=0, keepdims=True) / max(1, among.sum())
        return np.where(among, metric.value(mean) + counts @ metric.gradient(mean)[0], np.nan)

    rows = rows_to_rank(is_judged)
    keys = np.array([text_key(written(each).casefold()) for each in own.items()], np.uint64)
    chances = values(said.opinions["default"], said.predicted, np.full(own.count, True))
    return Contributions(rows, keys[rows], chances[rows], values(truth, scored, is_judged)[rows])
