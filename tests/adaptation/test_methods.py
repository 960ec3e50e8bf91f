"""Weights, debiasing and self-training."""

import functools
import random

import numpy as np
import pytest
import torch

import tiny
from layershift import InputError
from layershift.adaptation import evaluation
from layershift.adaptation.self_training import UNLABELLED, agreed, confident, self_train
from layershift.adaptation.weak_model import WeakModel
from layershift.config import SelfTraining
from learning import CPU, SOURCE, examples, weights


def losses(make, change, **objective):
    """The training loss of two changed examples, and their plain log-probabilities."""
    task = make("bert", {"kind": "classify", **objective}).eval().tasks["classify"]
    batch = [example | own for example, own in zip(examples(2, 0, "classify"), change, strict=True)]
    with torch.no_grad():
        return float(task(batch).loss), np.log(task.probabilities(batch))


WEAK = np.array([[0.1, 0.9], [0.4, 0.6]])  # the gold classes are 1 and 0
GOLD = ([0, 1], [1, 0])


def test_weights_multiply_each_examples_loss(make):
    loss, plain = losses(make, [{"weight": 0.5}, {"weight": 3.0}])
    assert loss == pytest.approx(-np.mean(plain[GOLD] * [0.5, 3.0]), rel=1e-5)


def test_a_product_of_experts_is_the_cross_entropy_of_the_product(make):
    change = [{"weak": np.log(row).tolist()} for row in WEAK]
    loss, plain = losses(make, change, debias={"method": "product_of_experts"})
    product = np.exp(plain) * WEAK
    assert loss == pytest.approx(-np.log(product[GOLD] / product.sum(axis=1)).mean(), rel=1e-5)


def test_reweighting_counts_an_example_by_how_wrong_the_weak_model_is(make):
    change = [{"weak": np.log(row).tolist()} for row in WEAK]
    loss, plain = losses(make, change, debias={"method": "reweighting"})
    assert loss == pytest.approx(-np.average(plain[GOLD], weights=[0.1, 0.6]), rel=1e-5)


def with_shortcut(count, seed, agreement):
    """The pair's first word gives the label away that often."""
    rng, found = random.Random(seed), examples(count, seed, "classify")
    for example in found:
        example["pair"] = ["bro", "meme"][
            (example["label"] == "garden") == (rng.random() < agreement)
        ]
        example["pair"] += f" {rng.choice('abcdefghijklmnopqrstuvwxyz')}"
    return found


def test_the_weak_model_learns_a_shortcut_and_nothing_by_heart():
    train = with_shortcut(200, 0, 0.9)
    tests = {"same": with_shortcut(200, 1, 0.9), "flipped": with_shortcut(200, 1, 0.1)}
    same, flipped = WeakModel(train, "pair", 0).scores(tests)
    assert same["low"] > same["majority"] == 0.5 > flipped["high"]
    noise = [{"text": f"word{n}", "label": "ab"[n % 2]} for n in range(100)]
    assert np.exp(WeakModel(noise, "both", 0).log_probabilities()) == pytest.approx(0.5, abs=0.03)
    twins = [{"text": f"{n}", "pair": f"word{n // 2}", "label": "ab"[n % 2]} for n in range(100)]
    assert np.exp(WeakModel(twins, "pair", 0).log_probabilities()) == pytest.approx(0.5, abs=0.03)
    with pytest.raises(InputError, match="Set `pair_column`"):
        WeakModel(noise, "pair", 0)


@pytest.mark.parametrize("method", ["product_of_experts", "reweighting"])
def test_a_debiased_model_leans_less_on_the_shortcut(make, fit, method):
    def reliance(**debias):
        model = make(
            "bert", {"kind": "classify", **debias}, steps=12, validate_every=12, batch_size=32
        )
        train = with_shortcut(400, 0, 0.9)
        for example, row in zip(
            train, WeakModel(train, "pair", 0).log_probabilities(), strict=True
        ):
            example["weak"] = row.tolist()
        tests = {word: [e | {"pair": f"{word} a"} for e in train[:40]] for word in ("bro", "meme")}
        model.data["objectives"]["classify"] |= {"train": train, **tests}
        fit(model)
        bro, meme = (evaluation.outcomes(model, "classify", word)[:, 2] for word in tests)
        return np.mean(meme - bro)

    assert reliance(debias={"method": method, "reads": "pair"}) < reliance() / 2 > 0


def test_a_text_is_labelled_when_the_model_is_sure_or_the_other_two_agree():
    a, b, c = (
        np.c_[p, 1 - np.array(p)] for p in ([0.95, 0.6, 0.1], [0.9, 0.2, 0.3], [0.1, 0.4, 0.8])
    )
    settings = SelfTraining(unlabelled=SOURCE)
    assert list(confident(0, [a], settings)) == [0, UNLABELLED, 1]
    assert list(agreed(0, [a, b, c], settings)) == [UNLABELLED, 1, UNLABELLED]
    assert list(agreed(2, [a, b, c], settings)) == [0, UNLABELLED, 1]


@pytest.fixture
def self_trained(make, tmp_path):
    def self_trained(name, settings, tell=print, steps=80):
        objective = {"kind": "classify", "self_training": {"unlabelled": SOURCE, **settings}}
        built = functools.partial(make, "bert", objective, steps=steps, validate_every=steps)

        def untrained(seed):
            model = built(seed=seed)
            model.data["unlabelled"] = [{"text": t} for t in tiny.texts("garden", 50, seed=9)]
            return model

        return self_train(built().settings, untrained, 0, CPU, tmp_path / f"{name}.pt", tell)

    return self_trained


@pytest.mark.parametrize("settings", [{"threshold": 0.6}, {"method": "tri_training"}])
def test_self_training_adds_rightly_labelled_texts_within_the_same_steps(self_trained, settings):
    model, log = self_trained("a", settings)
    given = log[-1]["pseudo_labels"]
    assert given["garden"] >= 35 and given["clinic"] <= 3
    assert len(model.examples("classify", "train")) == 200 + sum(given.values())
    assert [entry["batches"]["classify"] for entry in log] == [0, 40, 80]


def test_self_training_that_labels_nothing_is_plain_training(self_trained, make, fit):
    fit(plain := make("bert", "classify", steps=4))
    assert torch.equal(weights(self_trained("a", {"threshold": 1}, steps=4)[0]), weights(plain))


def test_killed_tri_training_goes_on_to_the_same_weights(self_trained):
    def kill(validation):
        if validation["step"] == 4:
            raise KeyboardInterrupt

    settings = {"method": "tri_training", "rounds": 2}
    with pytest.raises(KeyboardInterrupt):
        self_trained("killed", settings, kill, steps=6)
    resumed, whole = (self_trained(name, settings, steps=6) for name in ("killed", "whole"))
    assert torch.equal(weights(resumed[0]), weights(whole[0])) and resumed[1] == whole[1]
