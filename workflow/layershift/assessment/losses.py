"""Which terms, topics and predicted classes account for a loss of accuracy.

A part of the texts accounts for as much of the loss as goes away when it is left out of both the
labelled and the new texts. So a part that was always hard, or that has merely grown, gets none.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, stats

from layershift.assessment.conclusions import Conclusions
from layershift.assessment.labels import UNLABELLED
from layershift.assessment.predictions import Predictions
from layershift.measures import terms, topics
from layershift.measures.counts import LEVEL
from layershift.measures.geometry import upper_layers

_MOST_TEXTS = 5000  # of each side
_SMALLEST_PART, _FEWEST_TEXTS = 0.03, 8
_SMALLEST_LOSS, _SMALLEST_SHARE_OF_LOSS = 0.02, 0.25
_PRIOR = 10  # labelled texts of average accuracy in each part, which may have none of its own
_CLEARLY_MORE = 0.1  # of the loss
_MOST_NAMED = {"term": 3, "topic": 1, "class": 1}


def causes(
    found: Conclusions,
    texts: tuple[Sequence[str], Sequence[str]],
    classes: Sequence[str],
    labels: np.ndarray | None,
    show_terms: bool,
) -> pd.DataFrame:
    """Rows of `losses`, the clearest first. `texts` are the labelled ones and the new ones.

    With a random sample of `labels` it goes by those, and else by the estimate.
    """
    old, new = found.labelled, found.new
    known = np.flatnonzero(labels != UNLABELLED) if labels is not None else np.array([], int)
    rows = [_spread(np.arange(len(side))) for side in texts]
    rows[1] = np.union1d(rows[1], _spread(known))
    shown = [[side[row] for row in own] for side, own in zip(texts, rows, strict=True)]
    parts, members = _parts((old, new), rows, shown, classes, show_terms)
    was_wrong = _wrong(old, old.truth)
    guessed = _wrong(new, new.opinions["default"])
    guessed += was_wrong.mean() - _wrong(old, old.opinions["default"]).mean()  # as in the estimate
    before = _Errors(members[: len(rows[0])], was_wrong[rows[0]], shown[0])
    now = _Errors(members[len(rows[0]) :], guessed[rows[1]], shown[1])
    parts["share"] = now.members.getnnz(axis=0) / len(rows[1])
    is_tested = (parts["share"] >= _SMALLEST_PART).to_numpy()
    table = _compared(before, now)
    suspicions = [parts["share"] - before.members.getnnz(axis=0) / len(rows[0])]
    if labels is not None:
        suspicions.append(-table["p_value"])
        is_wrong = np.where(labels == UNLABELLED, np.nan, labels != new.predicted)
        table = _compared(before, now._replace(errors=is_wrong[rows[1]]))
    table = parts.join(table)[is_tested]
    is_clear = table["p_value"] <= _levels([each[is_tested] for each in suspicions])
    table = table[is_clear & (table["share_of_loss"] >= _SMALLEST_SHARE_OF_LOSS)]
    return _distinct(table.sort_values("p_value", kind="stable"))


def _levels(suspicions: Sequence[pd.Series]) -> pd.Series:
    """The weighted Bonferroni correction, with more of the level for the parts that rank high.

    The rankings must not have seen the errors that are tested.

    >>> _levels([pd.Series([0.3, 0.1])]).round(4).tolist()
    [0.025, 0.0167]
    """
    ranks = [each.rank(ascending=False, method="first") for each in suspicions]
    even = 1 / max(1, len(ranks[0]))
    return LEVEL * (even + sum(1 / (rank * (rank + 1)) for rank in ranks)) / (1 + len(ranks))


class _Errors(NamedTuple):
    """`members` [texts, parts] marks each text's parts. An error that is unknown is NaN."""

    members: Any
    errors: np.ndarray
    texts: Sequence[str]

    @property
    def mean(self) -> float:
        return float(np.nanmean(self.errors))

    def counts(self, is_distinct: bool) -> tuple[np.ndarray, np.ndarray]:
        """The texts and their errors, as [inside and outside, parts]."""
        rows = np.flatnonzero(~np.isnan(self.errors))
        if is_distinct:
            rows = rows[~pd.Series(self.texts).iloc[rows].duplicated().to_numpy()]
        members, errors = self.members[rows], self.errors[rows]
        texts, wrong = members.getnnz(axis=0), members.T @ errors
        return np.stack([texts, len(rows) - texts]), np.stack([wrong, errors.sum() - wrong])


def _compared(before: _Errors, now: _Errors) -> pd.DataFrame:
    """For each part, a one-sided test that the error rate has risen more in it than outside."""

    def rates(is_distinct: bool) -> tuple[np.ndarray, ...]:
        (n, wrong), (m, were_wrong) = now.counts(is_distinct), before.counts(is_distinct)
        return wrong / n.clip(1), (were_wrong + _PRIOR * before.mean) / (m + _PRIOR), n, m

    rate, earlier, n, m = rates(is_distinct=True)  # copies are no further evidence
    spreads = [max(0.01, float(np.nanvar(side.errors))) for side in (now, before)]
    variance = (spreads[0] / n.clip(1) + spreads[1] * m / (m + _PRIOR) ** 2).sum(axis=0)
    # Half an error, as a correction for continuity.
    gap = np.subtract(*(rate - earlier)) - 0.5 / n.clip(1).min(axis=0)
    p_values = np.where(n.min(axis=0) >= _FEWEST_TEXTS, stats.norm.sf(gap / np.sqrt(variance)), 1)
    rate, earlier, _, _ = rates(is_distinct=False)
    loss = now.mean - before.mean
    left = (rate - earlier)[1] / loss if loss >= _SMALLEST_LOSS else 1
    return pd.DataFrame(
        {
            "accuracy": 1 - rate[0].clip(0, 1),
            "other_accuracy": 1 - rate[1].clip(0, 1),
            "share_of_loss": np.minimum(1, 1 - left),
            "p_value": p_values,
        }
    )


def _wrong(side: Predictions, marks: Any) -> np.ndarray:
    """Each text's chance of an error, if these are the probabilities of its true class."""
    return 1.0 - marks[np.arange(len(side.predicted)), side.predicted]


def _parts(
    sides: tuple[Predictions, Predictions],
    rows: list[np.ndarray],
    texts: list[list[str]],
    classes: Sequence[str],
    show_terms: bool,
) -> tuple[pd.DataFrame, Any]:
    """Each part's kind and name, and [texts of both sides, parts]."""

    def of_both(values: Any) -> np.ndarray:
        return np.concatenate([values(side)[own][:] for side, own in zip(sides, rows, strict=True)])

    def kinds() -> Iterator[tuple[str, Sequence[str], Any]]:
        yield "class", classes, of_both(lambda s: s.predicted)[:, None] == np.arange(len(classes))
        if not show_terms:
            return
        vocabulary, [bag] = terms.bags_of_terms([[*texts[0], *texts[1]]])
        telling = np.flatnonzero(list(map(terms.is_telling, vocabulary)))
        yield "term", vocabulary[telling].tolist(), bag.has[:, telling]
        if numbers := range(len(sides[0].features)):
            layers = [of_both(lambda s, n=n: s.features[n]) for n in upper_layers(numbers)]
            centred = [(layer - layer.mean(axis=0)).astype(np.float32) for layer in layers]
            of_text = topics.find_topics(centred, None, 0).of_text
            names = [", ".join(own) for own in terms.of_topics(bag, vocabulary, of_text)]
            yield "topic", names, of_text[:, None] == np.unique(of_text)

    found = list(kinds())
    names = [(kind, name) for kind, own, _ in found for name in own]
    members = sparse.hstack([sparse.csr_matrix(m, dtype=float) for *_, m in found], format="csr")
    return pd.DataFrame(names, columns=["kind", "name"]), members


def _distinct(table: pd.DataFrame) -> pd.DataFrame:
    """The first few of each kind. Terms that repeat a word of an earlier one are left out.

    A phrase gives its place to a word in it that accounts for clearly more of the loss.

    >>> names, shares = ["my plus", "new york", "plus", "york"], [0.4, 0.5, 0.9, 0.55]
    >>> table = pd.DataFrame({"kind": "term", "name": names, "share_of_loss": shares})
    >>> list(_distinct(table)["name"])
    ['plus', 'new york']
    """
    table, used, kept = table[table["name"] != ""], set[str](), []
    of_terms, losses = table["name"][table["kind"] == "term"], table["share_of_loss"]
    for index, kind, name in table[["kind", "name"]].itertuples():
        words = set(name.split()) if kind == "term" else set()
        if used.isdisjoint(words):
            wider = losses[of_terms.index[of_terms.isin(words)]]
            is_outdone = wider.max() >= losses[index] + _CLEARLY_MORE
            kept.append(wider.idxmax() if is_outdone else index)
            used |= words
    table = table.loc[kept]
    return table[table.groupby("kind").cumcount() < [_MOST_NAMED[kind] for kind in table["kind"]]]


def _spread(rows: np.ndarray) -> np.ndarray:
    return rows[:: 1 + max(0, len(rows) - 1) // _MOST_TEXTS]
