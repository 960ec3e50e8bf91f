"""How well a scorer finds each domain again, once all of them are mixed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from layershift.selection.ranking import sample_size
from layershift.selection.scorers import CrossFitted, Features, Scorer, hashes


def precisions(
    scorer: Scorer, features: Features, rows: Sequence[Mapping[str, Any]], seed: int
) -> Iterator[dict[str, Any]]:
    """`rows` are the sampled texts of all domains. Each first split is a target, the rest the pool.

    The precision is a domain's share of the n best texts, where the pool holds n of it.
    """
    domains = np.array([row["domain"] for row in rows])
    is_target = np.array([row["split"] == 0 for row in rows])
    keys = hashes([row["text"] for row in rows], seed)
    pool = np.flatnonzero(~is_target)
    pool = pool[np.argsort(keys[pool])]  # ties must not favour the domain that is listed first
    sample = pool[: sample_size(scorer)]
    for domain in dict.fromkeys(domains.tolist()):
        target = features[np.flatnonzero(is_target & (domains == domain))]
        scores = CrossFitted(scorer, target, features[sample], keys[sample])(
            features[pool], keys[pool]
        )
        found = domains[pool[np.argsort(-scorer.sign * scores, kind="stable")]] == domain
        yield {"domain": domain, "precision": found[: found.sum()].mean(), "n": found.sum()}
