"""Few texts take a quicker path, which must give what scikit-learn gives."""

import numpy as np
import pytest

import tiny
from layershift import divergence
from layershift.measures import clustering, geometry, pair, separability


@pytest.fixture
def both(monkeypatch):
    def both(function, cases):
        quick = [function(*case) for case in cases]
        for module in (clustering, geometry, pair, separability):
            monkeypatch.setattr(module, "FEW_TEXTS", 0)
        return quick, [function(*case) for case in cases]

    return both


def samples(count=30):
    for seed in range(count):
        rng = np.random.default_rng(seed)
        scales = np.r_[np.geomspace(4, 0.1, 63), 0]  # one dimension is constant
        x, y = (rng.normal(size=(rng.integers(2, 25), 64)) * scales + 3 for _ in range(2))
        y[0] = x[0] if seed % 3 == 0 else y[0]
        yield x.astype(np.float32), (y + seed % 4 * scales / 3).astype(np.float32)


@pytest.mark.parametrize("measure", ["coral", "coral_relative", "a_distance"])
def test_divergences_are_the_same(both, measure):
    quick, usual = both(lambda x, y: divergence(x, y, measure), list(samples()))
    assert len(set(usual)) > 10 and quick == pytest.approx(usual, rel=1e-9)


def test_clusters_are_the_same_for_each_seed(both):
    cases = [(x, y, seed) for seed, (x, y) in enumerate(samples())]
    quick, usual = both(clustering.clustering_nmi, cases)
    assert len(set(usual)) > 10 and quick == pytest.approx(usual)


def test_principal_components_are_the_same(both):
    quick, usual = both(geometry.project, [(np.r_[x, y],) for x, y in samples(8)])
    for (points, share), (expected, expected_share) in zip(quick, usual, strict=True):
        np.testing.assert_allclose(points, expected, atol=0.01)
        assert share == pytest.approx(expected_share, rel=1e-5)


def test_words_alone_tell_the_samples_apart_as_well(both):
    cases = [
        ([*tiny.texts("garden", 9 + n, n), *tiny.texts(other, 17, 50 + n)], 9 + n, None, n)
        for n, other in enumerate(["garden", "garden", "clinic"] * 5)
    ]
    quick, usual = both(separability.bag_of_words_a_distance, cases)
    assert len(set(usual)) > 5 and quick == pytest.approx(usual)
