import pytest
import torch

import tiny
from layershift import Encoder, divergence
from layershift.adaptation import evaluation
from layershift.adaptation.weights import SpectralComplexity
from learning import measure, weights


@pytest.mark.parametrize("name", ["mk_mmd", "sharpness", "spectral", "consistency"])
def test_alpha_zero_is_the_baseline_exactly_and_any_other_is_not(make, fit, name):
    models = [
        make("bert", "classify", steps=2, **own) for own in ({}, measure(name, 0), measure(name))
    ]
    for model in models:
        fit(model)
    plain, none, some = map(weights, models)
    assert torch.equal(plain, none) and not torch.equal(plain, some)


@pytest.mark.parametrize("name", ["coral_relative", "mk_mmd", "spectral"])
def test_the_mixed_losss_gradient_matches_finite_differences(make, name):
    model = make("bert", "classify", **measure(name)).double().eval()
    weight = model.backbone.module.encoder.layer[2].output.dense.weight

    def loss():
        return model({"classify": model.examples("classify", "dev")}, model.data["target"])

    if name == "spectral":  # each call goes on with the power iteration, so let that end first
        model.spectral(iterations=5000)
    loss().backward()
    # The median bandwidth has a kink wherever two distances swap places. The step must cross none.
    direction, step, values = weight.grad / weight.grad.norm(), 1e-6, []
    with torch.no_grad():
        for move in (step, -2 * step):
            weight += move * direction
            values.append(loss())
    slope = float(values[0] - values[1]) / (2 * step)
    assert slope == pytest.approx(float(weight.grad.norm()), rel=1e-4)


def test_a_divergence_as_loss_brings_the_domains_together(make, fit, tmp_path):
    def gap(name, **settings):
        fit(model := make("bert", "classify", steps=25, validate_every=25, **settings))
        model.save(tmp_path / name)
        x, y = tiny.texts("garden", 30) + tiny.texts("clinic", 30), tiny.texts("chat", 60, seed=5)
        return divergence(*(Encoder(tmp_path / name).embed(t)[-1] for t in (x, y)), "mk_mmd")

    assert gap("mixed", **measure("mk_mmd", 0.8)) < 0.8 * gap("plain")


def test_spectral_complexity_agrees_with_the_singular_values(make):
    backbone = make("gpt2", "clm").backbone.module
    matrices = [p for name, p in backbone.h.named_parameters() if p.ndim == 2]
    exact = sum(torch.linalg.matrix_norm(matrix, ord=2).log() for matrix in matrices)
    assert SpectralComplexity(backbone)().item() == pytest.approx(exact.item(), abs=0.02)


def test_sharpness_and_flatness_leave_the_weights_and_grow_with_the_heads_scale(make):
    model = make("bert", "classify")
    before, gentle = weights(model), evaluation.generalisation(model)
    assert torch.equal(before, weights(model))
    with torch.no_grad():
        model.tasks["classify"].model.classifier.weight *= 30
    steep = evaluation.generalisation(model)
    assert 0 < gentle["sharpness"] < steep["sharpness"]
    assert gentle["pac_bayes_flatness"] < steep["pac_bayes_flatness"]
