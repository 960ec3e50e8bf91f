"""From vectors whose variance has a known source to the warning, and from sound ones to none."""

import numpy as np
import pytest

import made_up
from layershift.config import Study
from layershift.measures.domain import DomainData
from layershift.measures.variance_sources import variance_sources
from layershift.report.evidence import Evidence
from layershift.report.warnings import warnings

TEXTS, HIDDEN = 60, 32
DOMAINS = [{"name": name, "files": name} for name in ("old", "new")]
STUDY = Study(study="s", models=[{"name": "m", "id": "x"}], domains=DOMAINS)
EVERYWHERE, ONE_DIMENSION = np.ones(HIDDEN), np.eye(HIDDEN)[7]


def said(
    pooling, norm_ratio=1, length=0, stop=0, noise=0, shift=0, stops=(0.5, 0.5), ends=(".", ").")
):
    """Noise at three layers. At the last, each trait of a text adds so much of a direction."""
    rng, domains = np.random.default_rng(0), {}
    for index, name in enumerate(("old", "new")):
        counts, has_stop = rng.integers(4, 30, TEXTS), rng.random(TEXTS) < stops[index]
        vectors = rng.normal(size=(3, TEXTS, HIDDEN))
        traits = (1 / counts, has_stop, rng.normal(size=TEXTS), np.full(TEXTS, index))
        for trait, direction in zip(traits, (length, stop, noise, shift), strict=True):
            vectors[2] += np.outer(trait, direction)
        texts = ["it rains" + ends[0 if own else 1] for own in has_stop]
        domains[name] = DomainData(vectors, [slice(None)], texts=texts, token_counts=counts)
    keys = {"model": "m", "pooling": pooling}
    rows = {
        "variance_sources": [row | keys for row in variance_sources(domains)],
        "first_token": [keys | {"layer": n, "norm_ratio": norm_ratio} for n in range(3)],
        "models": [keys | {"domain": "old", "layers": 2, "truncated": 0}],
    }
    return [found.answer for found in warnings(Evidence(STUDY, made_up.tables(rows)))]


def test_a_massive_first_token_is_named_with_the_pooling_that_leaves_it_out():
    [warning] = said("mean", norm_ratio=140, length=400 * ONE_DIMENSION)
    assert "layer 2 of the model “m”, the first token's vector is up to 140 times" in warning
    assert "mean_without_first" in warning


@pytest.mark.parametrize(("pooling", "norm_ratio"), [("mean", 1), ("mean_without_first", 140)])
def test_the_first_token_is_not_blamed_where_it_is_small_or_left_out(pooling, norm_ratio):
    [warning] = said(pooling, norm_ratio, length=400 * ONE_DIMENSION)
    assert "one dimension holds most" in warning and "first token" not in warning


def test_a_dimension_that_dominates_is_named():
    [warning] = said("cls", noise=20 * ONE_DIMENSION)
    assert "layer 2 of the model “m”" in warning and "in dimension 7" in warning


@pytest.mark.parametrize("ends", [(".", ")."), ("!", "")])
@pytest.mark.parametrize("stops", [(0.5, 0.5), (0.1, 0.9)])
def test_a_last_token_that_follows_the_full_stop_is_named(stops, ends):
    """Even where the full stop goes with the domain, and so varies little within each."""
    [warning] = said("last", stop=2 * EVERYWHERE, shift=0.5 * EVERYWHERE, stops=stops, ends=ends)
    assert "ends in a full stop" in warning


@pytest.mark.parametrize(
    ("pooling", "sources"),
    [
        ("mean", {"norm_ratio": 140}),
        ("mean", {"shift": 50 * ONE_DIMENSION}),
        ("last", {"stop": 2 * EVERYWHERE, "shift": 4 * EVERYWHERE}),
        ("last", {"shift": 4 * EVERYWHERE, "stops": (0, 1)}),
    ],
)
def test_noise_and_a_real_shift_get_no_warning(pooling, sources):
    assert not said(pooling, **sources)
