"""Whether two samples fall into their own clusters."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score

from layershift.measures.rounding import is_one_point

_STARTS = 10


def clustering_nmi(x: np.ndarray, y: np.ndarray, seed: int = 0) -> float:
    """The normalised mutual information between the samples and two k-means clusters."""
    pooled = np.concatenate([x, y])
    if is_one_point(pooled):
        return 0.0
    clusters = KMeans(2, n_init=_STARTS, random_state=seed).fit_predict(pooled)
    return float(normalized_mutual_info_score(np.arange(len(pooled)) >= len(x), clusters))
