"""The last layer against what sentence-transformers itself gives."""

import json

import numpy as np
import pytest

import in_process
import sentence
import tiny
from layershift import Encoder, InputError
from layershift.disk import read_json, write_json
from layershift.stages.pin import Pin

TEXTS = ["ok", *tiny.texts("garden", 6)]


@pytest.mark.parametrize(
    ("family", "mode"),
    [
        *(("bert", mode) for mode in ("cls", "mean", "max", "mean_sqrt_len_tokens")),
        *(("qwen3", mode) for mode in ("lasttoken", "weightedmean")),
        ("modernbert", "mean"),
    ],
)
def test_auto_is_the_models_own_pooling(model_folder, tmp_path, family, mode):
    theirs = sentence.build(model_folder(family), tmp_path, mode)
    np.testing.assert_allclose(Encoder(tmp_path).embed(TEXTS)[-1], theirs.encode(TEXTS), atol=1e-4)


def test_the_pooling_is_read_from_the_flags_of_older_models(model_folder, tmp_path):
    sentence.build(model_folder("bert"), tmp_path, "mean")
    flags = {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}
    (tmp_path / "1_Pooling/config.json").write_text(json.dumps(flags))
    assert Encoder(tmp_path).resolve_poolings(["auto"]) == ["cls"]


@pytest.mark.parametrize("include_prompt", [True, False])
@pytest.mark.parametrize("family", ["bert", "llama"])
def test_default_and_named_prompts_are_read_as_there(
    model_folder, tmp_path, family, include_prompt
):
    options = {"include_prompt": include_prompt, "default_prompt": "document"}
    theirs = sentence.build(model_folder(family), tmp_path, "mean", **options)
    for ours, their_options in [
        ({}, {}),
        ({"prompt": "query"}, {"prompt_name": "query"}),
        ({"prompt": None}, {"prompt": ""}),
        ({"prefix": "a rose "}, {"prompt": "a rose "}),
    ]:
        found = Encoder(tmp_path, **ours).embed(TEXTS)[-1]
        np.testing.assert_allclose(found, theirs.encode(TEXTS, **their_options), atol=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"prompt": "querry"}, "Did you mean 'query'"), ({"prompt": "query", "prefix": "a"}, "both")],
)
def test_a_prompt_that_cannot_be_used_is_refused(model_folder, tmp_path, options, message):
    sentence.build(model_folder("bert"), tmp_path)
    with pytest.raises(InputError, match=message):
        Encoder(tmp_path, **options)


def test_its_changes_to_the_config_are_followed(model_folder, tmp_path):
    sentence.build(model_folder("bert"), tmp_path, "mean")
    plain, path = Encoder(tmp_path).embed(TEXTS)[-1], tmp_path / "sentence_bert_config.json"
    write_json(path, read_json(path) | {"config_args": {"hidden_act": "relu"}})
    theirs = sentence.SentenceTransformer(str(tmp_path), device="cpu").encode(TEXTS)
    np.testing.assert_allclose(Encoder(tmp_path).embed(TEXTS)[-1], theirs, atol=1e-4)
    assert not np.allclose(plain, theirs, atol=1e-3)


def test_an_edit_to_its_pooling_changes_its_pin(model_folder, tmp_path):
    def pin():
        plan = in_process.plan_of(tmp_path, models=models, domains=domains)
        in_process.run(plan, plan.jobs(Pin)[0], {}, pin="pin.json")
        return read_json(plan.results / "pin.json")

    sentence.build(model_folder("bert"), folder := tmp_path / "model", "mean")
    models = [{"name": "m", "id": str(folder)}]
    domains = [{"name": name, "files": [__file__]} for name in "ab"]
    before = pin()
    write_json(folder / "1_Pooling/config.json", {"pooling_mode": "cls"})
    assert pin() != before and pin()["revision"] == before["revision"]
