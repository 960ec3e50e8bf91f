"""Each rule on made-up curves whose verdict is known, both ways."""

import numpy as np
import pytest

from layershift.report.paper import claim_rules as rules

UP, DOWN, FLAT = np.arange(1.0, 13), np.arange(12.0, 0, -1), np.ones(12)


def splits(*curves):
    return np.array(curves if len(curves) > 1 else curves * 5, dtype=float)


@pytest.mark.parametrize(
    ("rule", "curves", "measure", "verdict"),
    [
        (rules.rises_with_depth, splits(UP), "coral", "holds"),
        (rules.rises_with_depth, splits(DOWN), "coral", "fails"),
        (rules.rises_with_depth, splits(FLAT), "cmd", "fails"),
        (rules.rises_with_depth, splits([1, 2, 5, 6, 4, 3]), "cmd", "mixed"),
        (rules.rises_with_depth, splits(UP, UP, UP, UP, DOWN), "coral", "holds"),
        (rules.rises_with_depth, splits(UP, UP, UP, DOWN, DOWN), "coral", "mixed"),
        (rules.rises_with_depth, splits(UP), "mk_mmd", "fails"),
        (rules.rises_with_depth, splits(FLAT), "mk_mmd", "holds"),
        (rules.rises_with_depth, splits([1, 2]), "coral", "not run"),
        (rules.last_layer_drops, splits([1, 5, 4]), "coral", "holds"),
        (rules.last_layer_drops, splits([1, 5, 4.99]), "coral", "mixed"),
        (rules.last_layer_drops, splits(UP), "coral", "fails"),
        (rules.last_layer_drops, splits(FLAT), "coral", "fails"),
        (rules.upper_layers_cluster, splits(UP / 12), "nmi", "holds"),
        (rules.upper_layers_cluster, splits(DOWN / 12), "nmi", "fails"),
        (rules.upper_layers_cluster, splits(UP / 1000), "nmi", "mixed"),
    ],
)
def test_claims_about_one_model(rule, curves, measure, verdict):
    assert rule(curves, measure).verdict == verdict


@pytest.mark.parametrize(
    ("claim", "curve", "by_index", "by_depth"),
    [
        ("larger_is_lower", np.repeat(UP, 2) / 9, "holds", "holds"),
        ("larger_is_lower", np.repeat(UP, 2) * 9, "fails", "fails"),
        ("larger_is_lower", np.arange(1, 25) * 0.7, "holds", "fails"),
        ("distilled_is_higher", UP[:6] * 3, "holds", "holds"),
        ("distilled_is_higher", UP[:6] * 1.5, "holds", "fails"),
        ("distilled_is_higher", UP, "fails", "fails"),
        ("adapted_is_higher", UP, "holds", "holds"),
        ("adapted_is_higher", UP * 0.9, "fails", "fails"),
        ("adapted_is_higher", DOWN, "mixed", "mixed"),
    ],
)
def test_claims_against_a_baseline_are_judged_by_index_and_by_depth(
    claim, curve, by_index, by_depth
):
    verdicts = [
        rules.compare_models(claim, splits(curve), splits(UP), a).verdict
        for a in ("index", "depth")
    ]
    assert verdicts == [by_index, by_depth]


@pytest.mark.parametrize(
    ("curve", "verdict"), [(5 + UP / 9, "holds"), (UP**2, "fails"), (UP**2 / 1000, "mixed")]
)
def test_being_small_is_not_being_flat(curve, verdict):
    assert rules.roberta_is_flat(splits(curve), splits(UP)).verdict == verdict


@pytest.mark.parametrize(
    ("best", "tied", "verdict"),
    [
        ((5, 5), ([4, 5], [5, 6]), "holds"),
        ((4, 6), ([4, 5], [5, 6]), "mixed"),
        ((3, 9), ([3, 4], [9]), "fails"),
        ((5, 5), ([5], range(13)), "mixed"),
    ],
)
def test_probes_peak_together(best, tied, verdict):
    assert rules.probes_peak_together(best, tied, 13).verdict == verdict
