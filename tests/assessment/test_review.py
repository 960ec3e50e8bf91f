"""The threshold for accepting predictions without review, and its promise."""

import numpy as np
import pytest
from scipy.stats import binomtest

from layershift.assessment.labels import UNLABELLED
from layershift.assessment.review import acceptance
from layershift.report.assessment.review import review_blocks
from layershift.report.evidence import Evidence
from layershift.report.wording import IF_RANDOM
from layershift.verdicts.review import Review
from simulated import NAMES, domain, said, tables_of

OLD = domain(400, separation=3, has_head=True)


def drawn(risk, count, seed, said=None):
    """For 5,000 texts whose true chances of an error are `risk`."""
    rng = np.random.default_rng(seed)
    is_wrong = np.where(np.arange(5000) < count, rng.random(5000) < risk, np.nan)
    return acceptance(risk if said is None else said, is_wrong, 0.9)


@pytest.mark.parametrize("power", [0, 1, 3], ids=["all just too risky", "linear", "steep"])
def test_the_promise_holds_in_95_of_100_draws_even_if_the_scores_flatter(power):
    scores = np.random.default_rng(0).random(5000)
    risk = 0.101 + 0 * scores if power == 0 else 0.6 * scores**power
    found = np.array([drawn(risk, 300, seed, scores / 20).threshold for seed in range(400)])
    risks = [risk[scores / 20 <= threshold].mean() for threshold in found[~np.isnan(found)]]
    broken = int(np.sum(np.array(risks) > 0.1))
    assert binomtest(broken, 400, 0.05, alternative="greater").pvalue > 0.01
    assert len(risks) > 100 or power < 3


def test_the_labels_that_are_asked_for_mostly_give_a_threshold():
    risk = np.where(np.random.default_rng(0).random(5000) < 0.3, 0.02, 0.5)
    risk += np.linspace(0, 1e-3, 5000)[np.random.default_rng(1).permutation(5000)]
    asked = [drawn(risk, 40, seed) for seed in range(20)]
    assert {each.outcome for each in asked} == {Review.MORE_LABELS}
    later = [drawn(risk, 40 + each.more_labels, seed) for seed, each in enumerate(asked)]
    assert sum(each.outcome == Review.THRESHOLD for each in later) >= 14


def test_a_target_that_no_texts_reach_is_out_of_reach():
    assert drawn(np.linspace(0.5, 0.4, 5000), 300, 0).outcome == Review.OUT_OF_REACH


def test_texts_with_the_same_score_are_judged_together():
    is_wrong = np.r_[np.zeros(80), np.ones(20)]
    assert np.isnan(acceptance(np.zeros(100), is_wrong, 0.9).threshold)


def test_the_column_keeps_the_promise_and_holds_no_known_error():
    new, truth = domain(1500, offset=3, seed=1, separation=3, has_head=True)
    labels = np.where(np.arange(1500) % 5 == 0, truth, UNLABELLED)
    tables = tables_of(OLD, (new,), labels, target_accuracy=0.9)
    [review], rows = tables["review"].itertuples(), tables["predictions"]
    is_right, accepted = rows["predicted"] == NAMES[truth], rows["accepted"]
    assert is_right.mean() < 0.85 and is_right[accepted].mean() >= 0.9
    assert review.share == accepted.mean() > 0.5 and is_right[accepted & (labels >= 0)].all()
    assert rows["error_probability"][accepted].max() <= review.threshold
    assert "at least 90% of them are right" in said(tables) and IF_RANDOM in said(tables)
    tables = tables_of(OLD, (new,), truth, target_accuracy=0.9)
    assert IF_RANDOM not in said(tables)
    [block], rows = review_blocks(Evidence(None, tables), "it", "new"), tables["predictions"]
    under = rows["error_probability"] <= tables["review"]["threshold"].item()
    shares = f"{under.mean():.0%} are under it, and {rows['accepted'].mean():.0%} are accepted"
    assert shares in block.panels[0].note


@pytest.mark.parametrize("labelled", ["none", "a few", "the likeliest errors"])
def test_without_a_random_sample_nothing_is_promised(labelled):
    new, truth = domain(600, seed=1, separation=3, has_head=True)
    error = tables_of(OLD, (new,))["predictions"]["error_probability"]
    rows = {"none": [], "a few": range(15)}.get(labelled, error.nlargest(100).index)
    labels = np.where(np.isin(np.arange(600), rows), truth, UNLABELLED)
    tables = tables_of(OLD, (new,), labels, target_accuracy=0.8)
    assert not tables["predictions"]["accepted"].any()
    assert "no accuracy can be promised" in said(tables)
