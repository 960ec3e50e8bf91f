import copy
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers

import tiny
from layershift import Encoder, InputError
from layershift.adaptation import evaluation, metrics, schedules
from layershift.adaptation.loop import train
from layershift.adaptation.mixed_precision import OneDnnLinear
from layershift.adaptation.model import MultiTaskModel
from layershift.adaptation.objectives.base import IGNORED, Backbone
from learning import CPU, measure, weights


@pytest.mark.parametrize(
    ("family", "objective"),
    [
        ("bert", "mlm"),
        ("distilbert", "rtd"),
        ("roberta", {"kind": "classify", "label_smoothing": 0.1}),
        ("bert", "tag"),
        ("gpt2", "clm"),
        ("gpt2", "classify"),
        ("t5", "denoise"),
        ("t5", {"kind": "seq2seq", "soft": {"weight": 0.3}}),
    ],
)
def test_each_objective_learns_and_its_model_comes_back_from_disk(
    make, fit, tmp_path, family, objective
):
    model = make(family, objective, steps=25, validate_every=25)
    before, after = (next(iter(entry["losses"].values())) for entry in fit(model))
    assert after < 0.85 * before
    model.save(tmp_path)
    again = make(family, objective, seed=1)
    again.load(tmp_path)
    [(name, task)] = model.tasks.items()
    ours, theirs = (evaluation.outcomes(own, name, "dev") for own in (model, again))
    np.testing.assert_allclose(ours, theirs, atol=1e-5)
    assert np.isfinite(list(metrics.FAMILIES[task.scores](ours).values())).all()
    assert Encoder(tmp_path).embed(["ok"]).shape == (4, 1, 32)


def test_heads_share_one_body_and_the_folder_is_a_plain_classifier(make, fit, tmp_path):
    model = make("bert", "mlm", "classify")
    mlm, classifier = (task.model for task in model.tasks.values())
    assert mlm.bert is classifier.bert
    assert mlm.get_output_embeddings().weight is classifier.get_input_embeddings().weight
    log = fit(model)
    model.save(tmp_path)
    again = make("bert", "mlm", "classify", seed=1)
    again.load(tmp_path)
    assert {name: again.dev_loss(name) for name in again.tasks} == log[-1]["losses"]
    assert transformers.pipeline("text-classification", tmp_path)("ok")[0]["label"] in (
        "garden",
        "clinic",
    )


def test_every_head_survives_the_disk_and_passes_on_to_a_later_adaptation(make, fit, tmp_path):
    model = make("bert", "classify", "mlm")
    losses = fit(model)[-1]["losses"]
    model.save(tmp_path)
    again = make("bert", "classify", "mlm", seed=1)
    again.load(tmp_path)
    child = MultiTaskModel(Backbone(str(tmp_path), None, 32), model.settings, model.data, seed=2)
    for loaded in (again, child):
        assert {name: loaded.dev_loss(name) for name in loaded.tasks} == losses


def test_a_head_is_not_reused_under_other_labels(make, fit, tmp_path):
    fit(model := make("bert", "classify"))
    model.save(tmp_path)
    for example in model.examples("classify", "train"):
        example["label"] = example["label"][::-1]
    child = MultiTaskModel(Backbone(str(tmp_path), None, 32), model.settings, model.data, seed=0)
    old, new = (own.tasks["classify"].model.classifier.weight for own in (model, child))
    assert torch.cosine_similarity(old.flatten(), new.flatten(), 0) < 0.5


@pytest.mark.parametrize(
    ("schedule", "batches"),
    [("sequential", [(2, 0), (3, 1), (3, 3)]), ("striped", [(2, 2), (4, 4), (6, 6)])],
)
def test_objectives_come_in_the_schedules_order_and_all_are_validated(make, fit, schedule, batches):
    log = fit(make("bert", "mlm", "classify", schedule=schedule, validate_every=2))
    assert [tuple(entry["batches"].values()) for entry in log[1:]] == batches
    assert all(list(entry["losses"]) == ["mlm", "classify"] for entry in log)


def test_the_dynamic_schedule_favours_what_is_forgotten_or_still_falling_on_any_scale():
    history = {"forgotten": [8, 4, 6], "falling": [0.4, 0.3, 0.2], "settled": [90, 50, 50]}
    forgotten, falling, settled = schedules.chances(history)
    assert forgotten == pytest.approx(falling) and settled == pytest.approx(0.2 / 3)
    assert list(schedules.chances({"a": [1.0], "b": [5.0]})) == [0.5, 0.5]


def test_frozen_layers_stay_and_the_others_move(make, fit):
    model = make("bert", "classify", freeze_layers=2)
    before = copy.deepcopy(model.backbone.module.state_dict())
    fit(model)
    moved = {
        k for k, v in model.backbone.module.state_dict().items() if not torch.equal(v, before[k])
    }
    assert moved and all(name.startswith(("encoder.layer.2", "pooler")) for name in moved)


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_the_tiny_models_are_the_same_in_every_run(family, model_folder, tmp_path):
    again = tiny.build_model(family, tmp_path)
    for name in ("tokenizer.json", "model.safetensors"):
        assert (again / name).read_bytes() == (model_folder(family) / name).read_bytes()


def test_a_batch_that_runs_out_of_memory_is_taken_in_parts_to_the_same_end(make, fit, monkeypatch):
    monkeypatch.setattr(
        MultiTaskModel, "train", lambda self, mode=True: torch.nn.Module.train(self, False)
    )
    whole, cramped, hopeless = (
        make("bert", "classify", steps=2, **measure("sharpness")) for _ in range(3)
    )

    def refuse_more_than(most):
        def hook(module, arguments):
            if len(arguments[0]["classify"]) > most:
                raise torch.OutOfMemoryError

        return hook

    cramped.register_forward_pre_hook(refuse_more_than(2))
    assert fit(cramped)[-1]["losses"] == pytest.approx(fit(whole)[-1]["losses"], abs=1e-4)
    hopeless.register_forward_pre_hook(refuse_more_than(1))
    with pytest.raises(InputError, match="runs out of memory"):
        fit(hopeless)


def test_a_killed_run_goes_on_to_the_same_weights(make, fit, tmp_path):
    def kill(validation):
        if validation["step"] == 4:
            raise KeyboardInterrupt

    options = {"schedule": "dynamic", "validate_every": 2, "steps": 8, **measure("spectral", 0.1)}
    whole, killed, resumed = (make("bert", "mlm", "classify", **options) for _ in range(3))
    with pytest.raises(KeyboardInterrupt):
        train(killed, CPU, tmp_path / "checkpoint.pt", kill)
    told = []
    assert train(resumed, CPU, tmp_path / "checkpoint.pt", told.append) == fit(whole)
    assert [validation["step"] for validation in told] == [6, 8]
    assert torch.equal(weights(resumed), weights(whole))


def test_the_soft_loss_gives_nothing_to_a_decoder_that_echoes_its_input(make, monkeypatch):
    task = make("t5", {"kind": "seq2seq", "soft": {"embeddings": "random"}}).tasks["seq2seq"]
    batch = task.batch(
        [{"text": "a rose", "label": "the old gardener waters the green quiet hedge"}]
    )

    def echo(decoder_input_ids, **_):
        size = len(task.token_vectors)
        return SimpleNamespace(logits=50.0 * torch.nn.functional.one_hot(decoder_input_ids, size))

    monkeypatch.setattr(task.model, "forward", echo)
    monkeypatch.setattr(task, "_generate", lambda *_: batch.inputs["decoder_input_ids"])
    forced = task.soft(batch, "best_match")
    monkeypatch.setattr(task, "_generate", lambda *_: torch.zeros(1, 9, dtype=torch.long))
    assert forced < 0.2 and task.soft(batch, "best_match") > 0.7


def test_masking_takes_words_only_and_pseudo_perplexity_scores_each_once(make):
    model = make("bert", "mlm")
    task, dev = model.tasks["mlm"], model.examples("mlm", "dev")
    chosen = task.batch(dev).labels
    assert ((chosen != IGNORED).sum(1) >= 1).all() and task.backbone.is_word(chosen).all()
    with model.testing():
        assert task.outcomes(dev)[:, 1].tolist() == [len(example["words"]) for example in dev]


def test_a_separate_model_can_be_the_generator_or_give_the_token_vectors(make, model_folder):
    bert = str(model_folder("bert"))
    detecting = make("bert", {"kind": "rtd", "generator": bert})
    labels = detecting.tasks["rtd"].batch(detecting.examples("rtd", "dev")).labels
    assert 0.1 < (labels == 1).sum() / (labels != IGNORED).sum() < 0.2
    task = make("t5", {"kind": "seq2seq", "soft": {"embeddings": bert}}).tasks["seq2seq"]
    torch.testing.assert_close(
        task.token_vectors.norm(dim=1), torch.ones(len(task.backbone.tokenizer))
    )


@pytest.mark.parametrize("family", ["bert", "distilbert"])
def test_skipping_padding_and_unscored_positions_changes_no_gradient(make, family):
    task = (model := make(family, "mlm").eval()).tasks["mlm"]
    stock = task.auto.from_config(task.model.config).eval()
    stock.load_state_dict(task.model.state_dict(), strict=False)
    batch = task.batch(model.examples("mlm", "dev"))
    assert not batch.inputs["attention_mask"].all()
    task.cross_entropy(batch).loss.backward()
    stock(**batch.inputs, labels=batch.labels).loss.backward()
    for name, theirs in stock.named_parameters():
        torch.testing.assert_close(task.model.get_parameter(name).grad, theirs.grad)


def test_outcomes_come_in_the_order_of_the_examples(make):
    model = make("bert", "classify")
    with model.testing():
        unsorted = model.tasks["classify"].outcomes(model.examples("classify", "train"))
    np.testing.assert_allclose(evaluation.outcomes(model, "classify", "train"), unsorted, atol=1e-5)


def test_the_faster_arithmetics_give_the_same_gradient(make):
    def gradient(context):
        model = make("bert", "classify").eval()
        with context:
            loss = model({"classify": model.examples("classify", "dev")}, [])
        loss.backward()
        return model.backbone.module.encoder.layer[0].output.dense.weight.grad

    stock = gradient(torch.enable_grad())
    assert (
        torch.cosine_similarity(stock.flatten(), gradient(torch.autocast("cpu")).flatten(), 0)
        > 0.98
    )
    if torch.backends.mkldnn.is_available():
        torch.testing.assert_close(gradient(OneDnnLinear()), stock, atol=1e-5, rtol=1e-3)


@pytest.mark.parametrize(
    ("family", "objective", "settings", "message"),
    [
        ("gpt2", "mlm", {}, "needs a model that is encoder"),
        ("bert", "seq2seq", {}, "encoder-decoder"),
        ("bert", "mlm", {"freeze_layers": 9}, "has 3 layers to freeze"),
        ("bert", "mlm", {"regulariser": measure("cmd")["regulariser"] | {"layers": 7}}, "0 to 3"),
    ],
)
def test_what_cannot_be_trained_is_told_why(make, fit, family, objective, settings, message):
    with pytest.raises(InputError, match=message):
        fit(make(family, objective, **settings))


def test_a_head_is_new_unless_the_checkpoint_has_it(make, fit, tmp_path):
    model = make("bert", "classify", "mlm", steps=1)
    assert all(task.has_new_head for task in model.tasks.values())
    model.save(tmp_path)
    for is_plain in (False, True):
        child = MultiTaskModel(
            Backbone(str(tmp_path), None, 32), model.settings, model.data, seed=0
        )
        assert [task.has_new_head for task in child.tasks.values()] == [is_plain, False]
        (tmp_path / "heads.pt").unlink(missing_ok=True)
