import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from layershift import InputError, divergence
from layershift.measures.clustering import clustering_nmi
from layershift.measures.divergences import evaluate
from layershift.measures.domain import DomainData
from layershift.measures.geometry import ROWS_OF_TABLES, activation_scale, project, typicality
from layershift.measures.pair import Pair
from layershift.measures.separability import a_distance, bag_of_words_a_distance
from layershift.registry.measures import MEASURES

DIFFERENTIABLE = [name for name in MEASURES if name != "a_distance"]


def samples(n=90, m=70, d=6, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)), rng.gamma(2.0, size=(m, d))


def coral(x, y):
    return ((np.cov(x.T) - np.cov(y.T)) ** 2).sum() / (4 * x.shape[1] ** 2)


def coral_relative(x, y):
    s = np.sqrt((x.var(0, ddof=1).mean() + y.var(0, ddof=1).mean()) / 2)
    return coral(x / s, y / s)


def cmd(x, y, r):
    def moment(a, k):
        return a.mean(0) if k == 1 else ((a - a.mean(0)) ** k).mean(0)

    return sum(np.linalg.norm(moment(x, k) - moment(y, k)) / r**k for k in range(1, 6))


def mmd(kernel):
    def measure(x, y):
        distances = pdist(np.vstack([x, y]), "sqeuclidean")
        median = np.median(distances) or np.median(distances[distances > 0])
        xx, yy, xy = (
            kernel(cdist(a, b, "sqeuclidean"), median).mean() for a, b in [(x, x), (y, y), (x, y)]
        )
        return np.sqrt(xx + yy - 2 * xy)

    return measure


def variance_share(x, y):
    pooled = np.vstack([x, y])
    between = sum(len(a) * ((a.mean(0) - pooled.mean(0)) ** 2).sum() for a in (x, y))
    return between / ((pooled - pooled.mean(0)) ** 2).sum()


def sliced_wasserstein(x, y):
    directions = np.random.default_rng(0).normal(size=(256, x.shape[1]))
    unit = (directions / np.linalg.norm(directions, axis=1, keepdims=True)).T
    a, b = (
        np.sort(np.repeat(s @ unit, len(other), axis=0), axis=0) for s, other in [(x, y), (y, x)]
    )
    return np.sqrt(((a - b) ** 2).mean())


LITERAL = {
    "coral": coral,
    "coral_relative": coral_relative,
    "cmd": lambda x, y: cmd(x, y, np.ptp(np.vstack([x, y]))),
    "cmd_unscaled": lambda x, y: cmd(x, y, 1),
    "mk_mmd": mmd(lambda d, m: np.mean([np.exp(-d / (2.0**i * m)) for i in range(-8, 9)], axis=0)),
    "mmd_energy": mmd(lambda d, m: -np.sqrt(d)),
    "mmd_laplacian": mmd(lambda d, m: np.exp(-np.sqrt(d) / np.sqrt(m))),
    "mmd_rational_quadratic": mmd(lambda d, m: (1 + d / (2 * m)) ** -1),
    "variance_share": variance_share,
    "sliced_wasserstein": sliced_wasserstein,
}


@pytest.mark.parametrize(
    ("measure", "value"),
    [
        ("coral", 9),
        ("coral_relative", 0.36),
        ("cmd", 0.49609375),
        ("cmd_unscaled", 19),
        ("mk_mmd", 0.5238108),
        ("variance_share", 1 / 11),
        ("sliced_wasserstein", 2**0.5),
        ("mmd_energy", 1),
    ],
)
def test_values_worked_out_by_hand(measure, value):
    assert divergence([[0], [2]], [[0], [4]], measure) == pytest.approx(value, rel=1e-6)


def test_coral_divides_by_n_minus_one_and_the_squared_width():
    assert divergence([[0, 0], [2, 0]], np.zeros((2, 2))) == 0.25
    assert divergence([[0, 0], [1, 0], [2, 0]], np.zeros((3, 2))) == 0.0625


@pytest.mark.parametrize("measure", DIFFERENTIABLE)
@pytest.mark.parametrize(("offset", "dtype"), [(0, "f4"), (1e4, "f4"), (1e8, "f8")])
def test_agrees_with_the_literal_formula_at_any_offset(measure, offset, dtype):
    x, y = ((a + offset).astype(dtype) for a in samples())
    expected = LITERAL[measure](x.astype("f8"), y.astype("f8"))
    assert divergence(x, y, measure) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("measure", sorted(set(MEASURES) - {"a_distance"}))
@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(0, 999), st.integers(2, 90), st.integers(2, 90), st.integers(1, 5))
def test_a_divergence_is_symmetric_blind_to_order_and_zero_on_itself(measure, seed, n, m, width):
    rng = np.random.default_rng(seed)
    x, y = (rng.integers(4, size=(rows, width)).astype(float) for rows in (n, m))  # with many ties
    value = divergence(x, y, measure)
    assert value >= 0
    assert divergence(rng.permutation(y), rng.permutation(x), measure) == pytest.approx(
        value, abs=1e-6
    )
    assert divergence(x, rng.permutation(x), measure) == pytest.approx(0, abs=1e-6)


def test_a_large_pair_that_keeps_no_distances_gives_the_same_mmd(monkeypatch):
    x, y = np.random.default_rng(0).normal(size=(2, 100, 3))
    kept = divergence(x, y, "mk_mmd")
    monkeypatch.setattr("layershift.measures.pair._MOST_ROWS_KEPT", 0)
    assert divergence(x, y, "mk_mmd") == kept


def test_a_median_of_zero_gives_way_to_that_of_the_other_distances():
    x, y = np.full((20, 3), 0.1), np.vstack([np.full((17, 3), 0.1), samples(3, 3, 3)[0]])
    assert divergence(x, y, "mk_mmd") == pytest.approx(LITERAL["mk_mmd"](x, y), rel=1e-6)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("noise", [0, 1e-7])
def test_one_point_has_no_divergence_from_itself(measure, noise):
    rng = np.random.default_rng(0)
    point = rng.normal(size=64)
    x, y = ((point + noise * k * rng.normal(size=(30, 64))).astype("f4") for k in (0, 1))
    assert divergence(x, y, measure) == 0


@pytest.mark.parametrize("measure", MEASURES)
def test_two_distinct_points_give_a_number(measure):
    assert 0 <= divergence(np.full((7, 3), 0.1), np.full((9, 3), 0.7), measure) < 10


@pytest.mark.parametrize(
    "measure", ["coral_relative", "cmd", "mk_mmd", "variance_share", "a_distance"]
)
@pytest.mark.parametrize("factor", [1e-9, 1e6])
def test_scale_free_measures_are_so(measure, factor):
    x, y = samples()
    assert divergence(x * factor, y * factor, measure) == pytest.approx(divergence(x, y, measure))


@pytest.mark.parametrize("measure", DIFFERENTIABLE)
def test_gradients_match_finite_differences_and_are_finite_at_zero(measure):
    x, y = (torch.tensor(a, requires_grad=True) for a in samples(5, 4, 2))
    assert torch.autograd.gradcheck(lambda x, y: evaluate(measure, Pair(x, y)), (x, y))
    [gradient] = torch.autograd.grad(evaluate(measure, Pair(x, x.detach())), x)
    assert gradient.isfinite().all()


def test_a_distance_is_two_for_separate_samples_and_near_zero_for_one_distribution():
    x, y = np.random.default_rng(0).normal(size=(2, 400, 50))
    assert divergence(x, y[:100] + 3, "a_distance") == 2
    assert abs(divergence(x, y, "a_distance")) < 0.25


def test_texts_in_both_samples_do_not_turn_the_a_distance_negative():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(100, 300))
    assert divergence(x, rng.permutation(x) + 1e-6, "a_distance") == pytest.approx(0, abs=0.05)
    texts = [f"w{n} v{n} u{n}" for n in range(50)]
    assert bag_of_words_a_distance(texts + texts[::-1], 50, None, 0) == pytest.approx(0, abs=0.05)


def test_folds_by_document_do_not_reward_knowing_the_documents():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(60), 10)
    vectors = rng.normal(size=(60, 100))[groups] + 0.3 * rng.normal(size=(600, 100))
    assert a_distance(vectors, 300, None, 0) > 1.8
    assert abs(a_distance(vectors, 300, groups, 0)) < 0.8


def test_words_alone_tell_vocabularies_apart():
    texts = [f"{word} number {n}" for word in ("rose", "dose") for n in range(20)]
    assert bag_of_words_a_distance(texts, 20, None, 0) == 2


@pytest.mark.parametrize(
    ("x", "measure", "message"),
    [
        ([[0, 0], [1, np.nan], [2, 2]], "coral", "x has a NaN or an infinity in row 1"),
        ([[0, 0]], "coral", "at least two"),
        ([0, 1], "coral", r"shape \(2,\)"),
        ([[0], [1]], "coral", "1 columns and y has 2"),
        ([["a", "b"], ["c", "d"]], "coral", "not an array of numbers"),
        ([[0, 0], [1, 1]], "mmd", "no measure 'mmd'"),
    ],
)
def test_bad_samples_are_told_why(x, measure, message):
    with pytest.raises(InputError, match=message):
        divergence(x, np.eye(2), measure)


def test_nmi_finds_clusters_only_where_there_are_some():
    x, y = np.random.default_rng(0).normal(size=(2, 200, 5))
    assert clustering_nmi(x, y + 9) == pytest.approx(1)
    assert clustering_nmi(x, y) < 0.03
    assert clustering_nmi(np.ones((9, 3)), np.ones((9, 3))) == 0


def test_pca_matches_the_singular_value_decomposition():
    x = samples()[1] * [5, 3, 1, 1, 1, 1]
    u, s, _ = np.linalg.svd(x - x.mean(0), full_matrices=False)
    points, explained = project(x)
    np.testing.assert_allclose(np.abs(points), np.abs(u[:, :2] * s[:2]), atol=1e-6)
    assert explained == pytest.approx((s[:2] ** 2).sum() / (s**2).sum())


def test_typical_texts_are_of_the_layer_that_separates_the_domains():
    old, new = np.random.default_rng(0).normal(size=(2, 4, 200, 8))
    new[2] += 1
    new[3] = 100 * (new[3] + 0.2)  # further in raw distance, as a last layer may be
    old[3] *= 100
    ends = ROWS_OF_TABLES["typicality"]({"old": DomainData(old), "new": DomainData(new)})
    assert {row["layer"] for row in ends} == {2}


def test_scale_and_typicality_by_hand():
    assert activation_scale(np.array([[0.0], [2.0], [4.0]])) == 2
    own, other = np.array([[0.0], [5.0], [-5.0]]), np.array([[10.0]])
    assert typicality(own, other).tolist() == [1, 0, 0.5]


@pytest.mark.parametrize("sizes", [(38, 38), (20, 45)])
def test_a_distance_is_the_same_both_ways(sizes):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(sizes[0], 30)), rng.normal(size=(sizes[1], 30)) + 0.2
    y[:3] = x[:3]
    assert divergence(x, y, "a_distance") == divergence(y, x, "a_distance")
    a, b = ([" ".join(rng.choice(list("abcdefghij"), 5)) for _ in range(n)] for n in sizes)
    assert bag_of_words_a_distance(a + b, len(a), None, 0) == bag_of_words_a_distance(
        b + a, len(b), None, 0
    )
