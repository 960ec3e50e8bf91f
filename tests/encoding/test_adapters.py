"""Folders that peft has saved, against peft's own forward pass."""

import json
import shutil

import numpy as np
import peft
import pytest
import torch
import transformers

import tiny
from layershift import Encoder, InputError
from layershift.encoding.heads.finding import head_of, head_or_tagger
from layershift.encoding.heads.task import stated_task

TEXTS = tiny.texts("garden", 4)
AUTO = {
    None: transformers.AutoModel,
    "FEATURE_EXTRACTION": transformers.AutoModel,
    "CAUSAL_LM": transformers.AutoModelForCausalLM,
    "SEQ_CLS": transformers.AutoModelForSequenceClassification,
    "TOKEN_CLS": transformers.AutoModelForTokenClassification,
}


def save_adapter(base, folder, task=None, **options):
    model = AUTO[task].from_pretrained(base, **options)
    is_gpt2 = model.config.model_type == "gpt2"
    modules = ["query", "value"] if task == "TOKEN_CLS" else "all-linear"
    config = peft.LoraConfig(
        task_type=task, target_modules=modules, init_lora_weights=False, fan_in_fan_out=is_gpt2
    )
    model = peft.get_peft_model(model, config).eval()
    model.save_pretrained(folder)
    return model


@torch.no_grad()
def outputs(model, encoder):
    ids = encoder.tokenise(TEXTS).ids
    return [model(input_ids=torch.tensor([row]), output_hidden_states=True) for row in ids]


@pytest.mark.parametrize(
    ("family", "task"),
    [("bert", None), ("bert", "FEATURE_EXTRACTION"), ("gpt2", "CAUSAL_LM"), ("llama", "SEQ_CLS")],
)
def test_an_adapter_gives_pefts_states_and_not_its_bases(model_folder, tmp_path, family, task):
    theirs, encoder = save_adapter(model_folder(family), tmp_path, task), Encoder(tmp_path)
    expected = [torch.cat(output.hidden_states).mean(1) for output in outputs(theirs, encoder)]
    found = encoder.embed(TEXTS, "mean")
    np.testing.assert_allclose(found, np.stack(expected, axis=1), atol=1e-4)
    assert not np.allclose(found, Encoder(model_folder(family)).embed(TEXTS, "mean"), atol=1e-2)


def test_an_adapter_brings_its_classification_head(model_folder, tmp_path):
    theirs = save_adapter(model_folder("bert"), tmp_path, "SEQ_CLS", num_labels=3)
    head = head_of(encoder := Encoder(tmp_path))
    expected = torch.cat([output.logits for output in outputs(theirs, encoder)])
    found = head.logits(TEXTS, encoder.embed(TEXTS, head.pooling)[-1])
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_multi_label_adapter_is_not_taken_for_one_that_chooses_a_class(model_folder, tmp_path):
    save_adapter(model_folder("bert"), tmp_path, "SEQ_CLS", num_labels=3)
    (tmp_path / "config.json").write_text('{"problem_type": "multi_label_classification"}')
    with pytest.raises(InputError, match="several labels at once"):
        head_of(Encoder(tmp_path))


def test_an_adapter_brings_its_tagger(model_folder, tmp_path):
    theirs = save_adapter(model_folder("bert"), tmp_path, "TOKEN_CLS", num_labels=3)
    (tmp_path / "config.json").write_text('{"id2label": {"0": "O", "1": "B-X", "2": "I-X"}}')
    tagger = head_or_tagger(encoder := Encoder(tmp_path), stated_task(str(tmp_path)), None)
    expected = torch.cat([output.logits[0, 1:-1] for output in outputs(theirs, encoder)])
    np.testing.assert_allclose(tagger.read(TEXTS, True).logits, expected, atol=1e-4)
    assert stated_task(str(tmp_path)) == "entities"


def test_an_adapters_revision_follows_its_base(model_folder, tmp_path):
    base = shutil.copytree(model_folder("bert"), tmp_path / "base")
    save_adapter(base, tmp_path / "adapter")
    before = Encoder(tmp_path / "adapter").revision
    tiny.build_model("bert", base, initializer_range=0.1)
    assert Encoder(tmp_path / "adapter").revision != before


@pytest.mark.parametrize(
    ("base", "message"),
    [(None, "names no base"), ("./moved/away", "is an adapter.*neither a folder"), ("llama", "")],
)
def test_an_adapter_without_its_base_is_refused(model_folder, tmp_path, base, message):
    save_adapter(model_folder("bert"), tmp_path)
    path = tmp_path / "adapter_config.json"
    base = str(model_folder(base)) if base in tiny.MORE_FAMILIES else base
    path.write_text(json.dumps(json.loads(path.read_text()) | {"base_model_name_or_path": base}))
    with pytest.raises(InputError, match=message or "Cannot load|does not fit"):
        Encoder(tmp_path)


def test_an_adapter_that_cannot_be_merged_is_refused(model_folder, tmp_path):
    model = transformers.AutoModelForCausalLM.from_pretrained(model_folder("gpt2"))
    config = peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2)
    peft.get_peft_model(model, config).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="cannot be merged"):
        Encoder(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [("base_model_name_or_path", "names itself"), ("layer_replication", "repeats layers")],
)
def test_an_adapter_of_itself_or_with_more_layers_is_refused(
    model_folder, tmp_path, change, message
):
    save_adapter(model_folder("bert"), tmp_path)
    path = tmp_path / "adapter_config.json"
    value = [[0, 2], [1, 3]] if change == "layer_replication" else str(tmp_path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {change: value}))
    with pytest.raises(InputError, match=message):
        Encoder(tmp_path)


@pytest.mark.parametrize("task", [None, "CAUSAL_LM"])
def test_an_adapter_that_names_no_task_loads_with_or_without_the_head(model_folder, tmp_path, task):
    base, adapter = shutil.copytree(model_folder("llama"), tmp_path / "base"), tmp_path / "adapter"
    AUTO["CAUSAL_LM"].from_pretrained(base).save_pretrained(base)
    theirs = AUTO[task].from_pretrained(base)
    theirs.add_adapter(peft.LoraConfig(init_lora_weights=False))
    theirs.save_pretrained(adapter)
    encoder = Encoder(adapter)
    expected = [output.hidden_states[-1][0, -1] for output in outputs(theirs.eval(), encoder)]
    np.testing.assert_allclose(encoder.embed(TEXTS)[-1], np.stack(expected), atol=1e-4)
