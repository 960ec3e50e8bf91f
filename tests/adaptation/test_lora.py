import numpy as np
import peft
import pytest
import torch
import transformers

import tiny
from layershift import Encoder, InputError
from layershift.adaptation import evaluation
from layershift.adaptation.loop import train
from layershift.encoding.heads.finding import head_of
from learning import CPU, weights

TEXTS = tiny.texts("chat", 4)


def matrices(model):
    state = model.backbone.module.state_dict()
    return {name: weight.clone() for name, weight in state.items() if "pooler" not in name}


@pytest.mark.parametrize(
    ("family", "objective"), [("bert", "classify"), ("llama", "classify"), ("t5", "seq2seq")]
)
def test_it_learns_by_a_low_rank_change_to_the_linear_layers(
    make, fit, tmp_path, family, objective
):
    options = {"lora": {"rank": 2}, "steps": 25, "validate_every": 25, "learning_rate": 1e-2}
    model = make(family, objective, **options)
    before = matrices(model)
    first, last = (entry["losses"][objective] for entry in fit(model))
    assert last < 0.9 * first
    model.save(tmp_path)
    changes = {name: weight - before[name] for name, weight in matrices(model).items()}
    moved = {name: change for name, change in changes.items() if change.any()}
    assert {int(torch.linalg.matrix_rank(change, rtol=1e-3)) for change in moved.values()} == {2}
    assert not any("embed" in name or "shared" in name for name in moved)

    again = make(family, objective, seed=1, **options)
    again.load(tmp_path)
    ours, theirs = (evaluation.outcomes(own, objective, "dev") for own in (model, again))
    np.testing.assert_allclose(ours, theirs, atol=1e-5)
    merged, adapter = (Encoder(own).embed(TEXTS) for own in (tmp_path, tmp_path / "adapter"))
    np.testing.assert_allclose(adapter, merged, atol=1e-4)


@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta", "gpt2", "deberta-v2"])
def test_peft_reads_the_adapter_as_the_classifier_that_was_trained(
    make, fit, tmp_path, model_folder, family
):
    fit(model := make(family, "classify", lora={}))
    model.save(tmp_path)
    auto = transformers.AutoModelForSequenceClassification
    theirs = peft.PeftModel.from_pretrained(
        auto.from_pretrained(model_folder(family)), tmp_path / "adapter"
    )
    head = head_of(encoder := Encoder(tmp_path / "adapter"))
    assert head.labels == ["clinic", "garden"]
    found = head.logits(TEXTS[:1], encoder.embed(TEXTS[:1], head.pooling)[-1])
    ids = torch.tensor(encoder.tokenise(TEXTS[:1]).ids)
    for other in (theirs, auto.from_pretrained(tmp_path)):
        np.testing.assert_allclose(found, other.eval()(ids).logits.detach(), atol=1e-4)


def test_only_the_named_modules_above_the_frozen_layers_change(make, fit, tmp_path):
    model = make("bert", "classify", lora={"modules": ["query"]}, freeze_layers=2)
    before = matrices(model)
    fit(model)
    model.save(tmp_path)
    moved = [name for name, weight in matrices(model).items() if not weight.equal(before[name])]
    assert moved == ["encoder.layer.2.attention.self.query.weight"]


def test_a_killed_run_goes_on_from_a_checkpoint_without_the_frozen_weights(make, fit, tmp_path):
    def kill(validation):
        if validation["step"] == 4:
            raise KeyboardInterrupt

    options = {"lora": {"rank": 1, "dropout": 0.1}, "validate_every": 2}
    whole, killed, resumed = (make("gpt2", "clm", **options) for _ in range(3))
    with pytest.raises(KeyboardInterrupt):
        train(killed, CPU, tmp_path / "checkpoint.pt", kill)
    assert all("lora_" in name for name in torch.load(tmp_path / "checkpoint.pt")["weights"])
    assert train(resumed, CPU, tmp_path / "checkpoint.pt") == fit(whole)
    assert torch.equal(weights(resumed), weights(whole))


@pytest.mark.parametrize(
    ("objective", "settings", "message"),
    [
        ("classify", {"lora": {"modules": ["querry"]}}, "Did you mean 'query'"),
        ("classify", {"lora": {}, "freeze_layers": 3}, "no layer to adapt"),
        ("mlm", {"lora": {}}, "no trained head for mlm"),
    ],
)
def test_what_it_could_not_train_is_refused(make, fit, objective, settings, message):
    with pytest.raises(InputError, match=message):
        fit(make("bert", objective, **settings))
