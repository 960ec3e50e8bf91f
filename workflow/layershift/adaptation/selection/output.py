"""A ranking as the rows of a selection's file and of its tables."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from layershift.adaptation.selection.ranking import Ranking, Scored, kind_of
from layershift.adaptation.selection.scorers import weight

Rows = Iterator[dict[str, Any]]

_BINS = 40
_TAIL = 0.002  # of the pool on each side, which the outermost bins take in
_MOST_LABELS = 20  # beyond that they are no classes, and may well be translations


def rows_of(texts: Iterable[Scored], scorer: str) -> Rows:
    groups: dict[str, int] = {}  # documents get numbers: their names may be customers'
    for score, text in texts:
        given: dict[str, Any] = {"label": text.label, "pair": text.pair}
        given["weight"] = weight(score) if scorer.endswith("classifier") else None
        given["group"] = (
            groups.setdefault(text.group, len(groups)) if text.group != text.text else None
        )
        kept = {key: value for key, value in given.items() if value is not None}
        yield {"text": text.text, "score": score, "source": text.source, **kept}


def histogram(ranking: Ranking, is_logarithmic: bool) -> Rows:
    sides = {"pool": np.array(ranking.scores), "selected": np.array([s for s, _ in ranking.best])}
    forth, back = (np.log, np.exp) if is_logarithmic else (np.asarray, np.asarray)
    ends = np.quantile(forth(sides["pool"]), [_TAIL, 1 - _TAIL])
    edges = back(np.histogram_bin_edges(ends, _BINS))
    counts = {k: np.histogram(v.clip(edges[0], edges[-1]), edges)[0] for k, v in sides.items()}
    for index in range(_BINS):
        yield {"low": edges[index], "high": edges[index + 1]} | {
            k: v[index] for k, v in counts.items()
        }


def origins(ranking: Ranking) -> Rows:
    """How many texts of each file and label the pool and the selection hold."""
    has_classes = len({label for _, label in ranking.kinds}) <= _MOST_LABELS
    pool, selected = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    chosen = Counter(kind_of(text) for _, text in ranking.best)
    for (file, label), count in ranking.kinds.items():
        pool[file, label * has_classes] += count
        selected[file, label * has_classes] += chosen[file, label]
    for file, label in sorted(pool):
        yield dict(file=file, label=label, pool=pool[file, label], selected=selected[file, label])
