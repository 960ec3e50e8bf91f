"""Whether there is evidence that a class has become more common."""

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

_LEVEL = 0.025  # of a false claim about any class
_SMALLEST_RISE = 0.05


def risen_class(shares: pd.DataFrame, labelled: int, texts: int, labels: int = 0) -> str | None:
    """The class whose true share has most clearly risen, if any has.

    `shares` are a domain's rows of class_shares, by label. Some `labels` of the new texts must
    show the rise. Without any, the predictions must show it, and the estimate's whole range too.
    """
    if labels:
        rise = shares["measured"] - shares["labelled"]
        is_clear = _is_higher(shares["measured"], labels, shares["labelled"], labelled)
    else:
        rise = shares["estimated_low"] - shares["labelled"]
        is_clear = _is_higher(shares["predicted"], texts, shares["labelled_predicted"], labelled)
    clear = rise[is_clear & (rise > _SMALLEST_RISE)]
    return str(clear.idxmax()) if len(clear) else None


def _is_higher(now: pd.Series, count: int, before: pd.Series, count_before: int) -> np.ndarray:
    """Fisher's exact test for each class, with Bonferroni's correction."""
    found, earlier = np.round(now * count), np.round(before * count_before)
    return hypergeom.sf(found - 1, count + count_before, found + earlier, count) < _LEVEL / len(now)
