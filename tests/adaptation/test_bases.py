"""Bases that need more than their weights: sentence encoders, Gemma 3 and translation models."""

import io
import json

import numpy as np
import pytest
import sentencepiece
import torch
import transformers
from sentence_transformers import SentenceTransformer

import sentence
import tiny
from layershift import Encoder, InputError
from learning import measure

TEXTS = tiny.texts("chat", 4)
SIZES = {
    "d_model": 16,
    **{f"{side}_layers": 1 for side in ("encoder", "decoder")},
    **{f"{side}_attention_heads": 2 for side in ("encoder", "decoder")},
    **{f"{side}_ffn_dim": 16 for side in ("encoder", "decoder")},
}


def test_a_sentence_encoder_keeps_its_pooling_prompts_and_later_modules(
    make, fit, model_folder, tmp_path
):
    base, tuned = tmp_path / "base", tmp_path / "tuned"
    before = sentence.build(model_folder("bert"), base, with_dense=True, default_prompt="query")
    fit(model := make(base, "classify"))
    model.save(tuned)
    after = SentenceTransformer(str(tuned), device="cpu")
    pooled = torch.from_numpy(Encoder(tuned, prompt="query").embed(TEXTS)[-1])
    expected = before[3](before[2]({"sentence_embedding": pooled}))["sentence_embedding"]
    np.testing.assert_allclose(after.encode(TEXTS), expected.detach(), atol=1e-4)
    assert not np.allclose(after.encode(TEXTS), before.encode(TEXTS), atol=1e-2)
    assert Encoder(tuned).prefix == ""  # as the head was trained


@pytest.mark.parametrize(
    ("objective", "settings"),
    [("clm", {"freeze_layers": 1}), ("clm", {"lora": {}}), ("classify", measure("cmd", 0.1))],
)
def test_a_model_with_a_nested_text_config_trains(make, fit, tmp_path, objective, settings):
    model = make(tiny.build_gemma3(tmp_path / "base"), objective, **settings)
    log = fit(model)
    assert log[-1]["losses"][objective] < log[0]["losses"][objective]
    model.save(tmp_path / "tuned")
    assert Encoder(tmp_path / "tuned").embed(TEXTS).shape == (4, 4, 32)


def pieces(path, texts):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=(written := io.BytesIO()),
        vocab_size=40,
        hard_vocab_limit=False,
        minloglevel=2,
    )
    path.write_bytes(written.getvalue())
    model = sentencepiece.SentencePieceProcessor(model_proto=written.getvalue())
    return [model.id_to_piece(number) for number in range(3, len(model))]


def translator(kind, folder):
    """With the family's own class of tokenizer, which decides where the languages are marked."""
    source, target, vocab = (folder / name for name in ("a.spm", "b.spm", "vocab.json"))
    tokens = ["<s>", "<pad>", "</s>", "<unk>", *pieces(source, tiny.texts("garden", 50))]
    tokens = [*dict.fromkeys([*tokens, *pieces(target, tiny.texts("clinic", 50))])]
    ids, scored = {t: n for n, t in enumerate(tokens)}, [(token, -1.0) for token in tokens]
    vocab.write_text(json.dumps(ids))
    family, tokenizer = {
        "mbart": lambda: ("mbart", transformers.MBartTokenizer(scored)),
        "mbart50": lambda: ("mbart", transformers.MBart50Tokenizer(scored)),
        "nllb": lambda: ("m2m_100", transformers.NllbTokenizer(ids, [])),
        "m2m100": lambda: ("m2m_100", transformers.M2M100Tokenizer(str(vocab), str(source))),
        "marian": lambda: (
            "marian",
            transformers.MarianTokenizer(*map(str, (source, target, vocab))),
        ),
    }[kind]()
    marks = {"pad_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 2}
    config = transformers.AutoConfig.for_model(family, vocab_size=400, **SIZES, **marks)
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder / "model")
    tokenizer.save_pretrained(folder / "model")
    return folder / "model"


@pytest.mark.parametrize(
    ("kind", "languages", "marks", "opening"),
    [
        ("mbart", ("fr_XX", "de_DE"), ["fr_XX", "de_DE"], ["de_DE"]),
        ("mbart50", ("fr_XX", "de_DE"), ["fr_XX", "de_DE"], ["</s>", "de_DE"]),
        ("nllb", ("fra_Latn", "deu_Latn"), ["fra_Latn", "deu_Latn"], ["</s>", "deu_Latn"]),
        ("m2m100", ("fr", "de"), ["__fr__", "__de__"], ["</s>", "__de__"]),
    ],
)
def test_the_decoder_reads_and_writes_the_target_language(
    make, fit, tmp_path, kind, languages, marks, opening
):
    keys = dict(zip(("source_language", "target_language"), languages, strict=True))
    model = make(translator(kind, tmp_path), {"kind": "seq2seq", **keys}, steps=2)
    task, named = model.tasks["seq2seq"], model.backbone.tokenizer.convert_ids_to_tokens
    batch = task.batch([{"text": "a rose", "label": "the dose"}])
    for ids, mark in zip((batch.inputs["input_ids"], batch.labels), marks, strict=True):
        assert set(named(ids[0])) & set(marks) == {mark}
    written = task._generate({"input_ids": batch.inputs["input_ids"]}, 3)
    for ids in (batch.inputs["decoder_input_ids"], written):
        assert named(ids[0])[: len(opening)] == opening
    assert np.isfinite(fit(model)[-1]["losses"]["seq2seq"])


def test_marian_cuts_its_targets_with_the_target_vocabulary(make, tmp_path):
    model, text = make(translator("marian", tmp_path), "seq2seq"), "the nurse treats a patient"
    batch = model.tasks["seq2seq"].batch([{"text": text, "label": text}])
    expected = sentencepiece.SentencePieceProcessor(str(tmp_path / "b.spm")).encode_as_pieces(text)
    assert model.backbone.tokenizer.convert_ids_to_tokens(batch.labels[0])[:-1] == expected


@pytest.mark.parametrize(
    ("kind", "keys", "message"),
    [
        ("mbart", {}, "writes many languages. Set `target_language`"),
        ("mbart", {"target_language": "de_D"}, "Did you mean 'de_DE'"),
        ("marian", {"target_language": "de"}, "no language tokens"),
    ],
)
def test_a_language_that_is_missing_or_unknown_is_refused(make, tmp_path, kind, keys, message):
    with pytest.raises(InputError, match=message):
        make(translator(kind, tmp_path), {"kind": "seq2seq", **keys})


def test_marians_positions_are_computed_though_no_file_holds_them(tmp_path):
    encoder = Encoder(folder := translator("marian", tmp_path))
    theirs = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder).get_encoder()
    states = theirs(torch.tensor(encoder.tokenise(TEXTS[:1]).ids)).last_hidden_state
    np.testing.assert_allclose(encoder.embed(TEXTS[:1])[-1], states.detach().mean(1), atol=1e-4)
