"""A ranking as the rows of a selection's file and of its tables."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from layershift.config import SCORERS
from layershift.corpora.records import account_of
from layershift.selection.ranking import Ranking, Scored
from layershift.selection.scorers import weight

Rows = Iterator[dict[str, Any]]

_BINS = 40
_TAIL = 0.002  # of the pool on each side, which the outermost bins take in


def rows_of(texts: Iterable[Scored], scorer: str) -> Rows:
    groups: dict[str, int] = {}  # documents get numbers: their names may be customers'
    for score, text in texts:
        optional: dict[str, Any] = {"label": text.label, "pair": text.pair}
        optional["weight"] = weight(score) if SCORERS[scorer].gives_odds else None
        optional["group"] = (
            groups.setdefault(text.group, len(groups)) if text.group != text.text else None
        )
        kept = {key: value for key, value in optional.items() if value is not None}
        yield {"text": text.text, "score": score, "source": text.source, **kept}


def histogram(ranking: Ranking, is_logarithmic: bool) -> Rows:
    sides = {
        "pool": ranking.pool_stats.scores(),
        "selected": np.array([s for s, _ in ranking.best]),
    }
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
    selected = Counter(ranking.pool_stats.origin(text) for _, text in ranking.best)
    for (file, label), count in sorted(ranking.pool_stats.origins().items()):
        yield {"file": file, "label": label, "pool": count, "selected": selected[file, label]}


def remarks(ranking: Ranking, dropped: Counter[str]) -> str:
    """What was left out of the pool, and what the scorer has seen."""
    counts = dropped + Counter(repeated=ranking.pool_stats.repeats())
    seen = f" {ranking.also_in_target:,} of the selected are in the target, which flatters them."
    return f"Dropped: {account_of(counts)}." + (seen if ranking.also_in_target else "")
