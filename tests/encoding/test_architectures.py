"""Decoders and other models that run their own forward pass, many of them with a final norm."""

import numpy as np
import pytest
import torch
import transformers

import tiny
from layershift import Encoder, InputError, compare, divergence
from layershift.encoding import general, linear
from layershift.stages.costs import shape_of

TEXTS = ["ok", *tiny.texts("garden", 12), "go " * 12]
FINAL_NORMS = {
    "gpt2": "ln_f",
    "t5": "final_layer_norm",
    "llama": "norm",
    "qwen3": "norm",
    "gemma3_text": "norm",
    "bloom": "ln_f",
    "falcon": "ln_f",
    "opt": "decoder.final_layer_norm",
    "modernbert": "final_norm",
    "mpnet": None,
    "deberta-v2": None,
    "xlnet": None,
    "electra": None,
}


@torch.no_grad()
def means_alone(folder, encoder, without=None):
    """transformers' own, of each unpadded text, perhaps with one module taken out."""
    model = transformers.AutoModel.from_pretrained(folder).eval()
    model = model.get_encoder() if model.config.is_encoder_decoder else model
    if without:
        model.set_submodule(without, torch.nn.Identity())
    outputs = [
        model(input_ids=torch.tensor([ids]), output_hidden_states=True).hidden_states
        for ids in encoder.tokenise(TEXTS).ids
    ]
    return np.stack([torch.cat(states).mean(1) for states in outputs], axis=1)


@pytest.mark.parametrize(("family", "norm"), FINAL_NORMS.items())
def test_the_last_layer_is_given_with_and_without_the_final_norm(model_folder, family, norm):
    encoder = Encoder(folder := model_folder(family), device="cpu")
    normed, raw = (encoder.embed(TEXTS, "mean", final_norm=own) for own in (True, False))
    np.testing.assert_allclose(normed, means_alone(folder, encoder), atol=1e-4)
    np.testing.assert_allclose(raw, means_alone(folder, encoder, without=norm), atol=1e-4)
    assert np.array_equal(normed, raw) == (norm is None)


def test_compare_measures_the_last_layer_as_it_measures_the_others(model_folder):
    encoder = Encoder(model_folder("llama"), device="cpu")
    domains = {name: tiny.texts(name, 20) for name in ("garden", "clinic")}
    raw = [encoder.embed(texts, final_norm=False) for texts in domains.values()]
    table = compare(domains, encoder, measures=["coral"])
    assert table["value"].tolist() == [*map(divergence, *raw)]


@pytest.mark.parametrize("backend", [linear.blas, linear.onednn])
@pytest.mark.parametrize("family", ["gpt2", "t5"])
def test_threads_and_matrix_libraries_change_no_vector(model_folder, monkeypatch, family, backend):
    if backend is linear.onednn and not torch.backends.mkldnn.is_available():
        pytest.skip("this build of torch has no oneDNN")
    monkeypatch.setattr(general, "fastest_backend", lambda: backend)
    encoder = Encoder(model_folder(family), device="cpu")
    torch.set_num_threads(2)
    try:
        found = encoder.embed(TEXTS * 30, "mean")
    finally:
        torch.set_num_threads(1)
    expected = np.tile(means_alone(model_folder(family), encoder), (1, 30, 1))
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_linear_layers_multiply_no_padding(model_folder, monkeypatch):
    rows = []

    def counting(weight, bias):
        inner = linear.blas(weight, bias)
        return linear.Linear(weight, lambda x, _: rows.append(len(x)) or inner(x))

    monkeypatch.setattr(general, "fastest_backend", lambda: counting)
    encoder, texts = Encoder(model_folder("llama"), device="cpu"), ["ok", "go " * 12]
    rows.clear()
    encoder.embed(texts)
    assert set(rows) == {sum(map(len, encoder.tokenise(texts).ids))}


def test_mean_without_first_leaves_out_that_token_unless_it_is_the_only_one(model_folder):
    encoder, texts = Encoder(model_folder("gpt2"), device="cpu"), ["the quiet rose", "a"]
    long, short = encoder.subword_states(encoder.tokenise(texts).ids)
    expected = np.stack([long[:, 1:].mean(1), short.squeeze(1)], axis=1)
    np.testing.assert_allclose(encoder.embed(texts, "mean_without_first"), expected, atol=1e-5)


@pytest.mark.parametrize("family", ["bert", "llama"])
def test_chosen_layers_are_those_of_the_whole_pass(model_folder, family):
    encoder = Encoder(model_folder(family), device="cpu")
    chosen = encoder.embed(TEXTS, layers=[-1, 1])
    np.testing.assert_array_equal(chosen, encoder.embed(TEXTS)[[-1, 1]])
    with pytest.raises(InputError, match="has layers 0 to 3, not 4"):
        encoder.embed(TEXTS, layers=[4])
    with pytest.raises(InputError, match=r"Write `layers=\[3\]`"):
        encoder.embed(TEXTS, layers=3)


def test_in_bfloat16_no_matrix_is_ever_loaded_in_float32(model_folder, monkeypatch):
    types, speed_up = set(), general.unpadded.speed_up

    def watching(module, *arguments):
        types.update(weight.dtype for weight in module.parameters() if weight.ndim > 1)
        speed_up(module, *arguments)

    monkeypatch.setattr(general.unpadded, "speed_up", watching)
    rough = Encoder(model_folder("llama"), precision="bfloat16", device="cpu").embed(TEXTS)
    assert types == {torch.bfloat16}
    exact = Encoder(model_folder("llama"), device="cpu").embed(TEXTS)
    assert 0 < np.linalg.norm(rough - exact) < 0.03 * np.linalg.norm(exact)


def test_a_bidirectional_gemma_is_an_encoder(tmp_path, model_folder):
    folder = tiny.build_model("gemma3_text", tmp_path, use_bidirectional_attention=True)
    encoder = Encoder(folder, device="cpu")
    assert encoder.resolve_poolings(["auto", "cls"]) == ["mean", "cls"]
    np.testing.assert_allclose(encoder.embed(TEXTS), means_alone(folder, encoder), atol=1e-4)
    assert Encoder(model_folder("gemma3_text")).resolve_poolings(["auto"]) == ["last"]


def test_a_nested_text_config_gives_the_limit_and_the_cost(tmp_path):
    encoder = Encoder(tiny.build_gemma3(tmp_path), device="cpu")
    assert (encoder.max_length, encoder.resolve_poolings(["auto"])) == (2048, ["last"])
    expected = means_alone(tmp_path, encoder)
    np.testing.assert_allclose(encoder.embed(TEXTS, "mean"), expected, atol=1e-4)
    shape = shape_of(str(tmp_path), None)
    assert (shape.layers, shape.hidden) == (3, 32)


@pytest.mark.parametrize(
    ("family", "changes"),
    [("convbert", {}), ("gpt2", {"pad_token_id": -1})],
)
def test_padding_changes_no_vector(tmp_path, family, changes):
    encoder = Encoder(tiny.build_model(family, tmp_path, **changes), device="cpu")
    np.testing.assert_allclose(
        encoder.embed(TEXTS, "mean"), means_alone(tmp_path, encoder), atol=1e-4
    )


def test_layer_0_is_the_embeddings_though_mamba_does_not_give_them(model_folder):
    encoder = Encoder(folder := model_folder("mamba"), device="cpu")
    found, theirs = encoder.embed(TEXTS, "mean"), means_alone(folder, encoder)
    np.testing.assert_allclose(found[1:], theirs[[0, 1, 3]], atol=1e-4)
    table = transformers.AutoModel.from_pretrained(folder).embeddings.weight.detach()
    expected = [table[ids].mean(0) for ids in encoder.tokenise(TEXTS).ids]
    np.testing.assert_allclose(found[0], np.stack(expected), atol=1e-5)
