import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from scipy.special import softmax

import tiny
from layershift import Encoder, InputError, text_pairs
from layershift.adaptation.objectives.base import Backbone
from layershift.config.assessments import ZeroShot
from layershift.disk import read_json, write_json
from layershift.encoding.heads.finding import head_of
from layershift.encoding.heads.pooled import PooledHead

TEXTS = [*tiny.texts("garden", 4), "go " * 20]


def probabilities(folder, texts=TEXTS, zero_shot=None):
    """By class, as an assessment gets them."""
    head = head_of(encoder := Encoder(folder, max_length=16), zero_shot)
    logits = head.logits(texts, encoder.embed(texts, head.pooling)[-1])
    return pd.DataFrame(softmax(logits, axis=1), columns=head.labels)


def of_pipeline(folder, texts=TEXTS):
    classify = transformers.pipeline("text-classification", str(folder), device="cpu")
    answers = (classify([text], top_k=None, truncation=True, max_length=16)[0] for text in texts)
    return pd.DataFrame([{each["label"]: each["score"] for each in own} for own in answers])


def assert_alike(found, expected):
    np.testing.assert_allclose(found[list(expected)], expected, atol=1e-5)


def edit(path, **changes):
    write_json(path, read_json(path) | changes)


@pytest.mark.parametrize(
    "family", [*tiny.FAMILIES, "xlnet", "modernbert", "longformer", "qwen3_5_text"]
)
def test_a_head_gives_what_the_pipeline_gives(family, tmp_path):
    found = probabilities(tiny.build_classifier(family, tmp_path, names=("c", "a", "b")))
    assert list(found) == ["c", "a", "b"]
    assert_alike(found, of_pipeline(tmp_path))
    if family in ("bert", "roberta", "distilbert", "electra", "gpt2", "modernbert"):
        assert isinstance(head_of(Encoder(tmp_path)), PooledHead)  # which takes no second pass


@pytest.mark.parametrize(
    ("family", "file", "changes"),
    [
        ("bert", "tokenizer_config.json", {"truncation_side": "left"}),
        ("bert", "config.json", {"architectures": None}),
        ("bert", "config.json", {"architectures": ["WithWeightedLoss"]}),
        ("bert", "config.json", {"id2label": {"1": "PLANTS", "2": "HEALTH"}}),
        ("llama", "config.json", {"pad_token_id": 2}),
    ],
)
def test_a_head_is_run_however_it_was_saved(family, file, changes, tmp_path):
    texts = [*TEXTS, " ".join(TEXTS)]
    tiny.build_classifier(family, tmp_path)
    if family == "llama":  # each text ends in the pad token, and the head reads the one before it
        tiny.byte_level("<s> $A </s>", pad_token="</s>").save_pretrained(tmp_path)
    expected = of_pipeline(tmp_path, texts)
    edit(tmp_path / file, **changes)
    expected = expected if "id2label" in changes else of_pipeline(tmp_path, texts)
    assert_alike(probabilities(tmp_path, texts), expected)


def test_one_logit_is_a_sigmoid(tmp_path):
    found = probabilities(tiny.build_classifier("bert", tmp_path, names=["toxic"]))
    assert list(found) == ["not toxic", "toxic"]
    assert_alike(found, of_pipeline(tmp_path))


def test_pairs_and_zero_shot_are_as_in_the_pipeline(tmp_path):
    tiny.build_classifier("bert", tmp_path, names=("neutral", "ENTAILMENT", "contradiction"))
    pairs = [{"text": text, "text_pair": "the old nurse"} for text in TEXTS]
    found = probabilities(tmp_path, [text_pairs.joined(*pair.values()) for pair in pairs])
    assert_alike(found, of_pipeline(tmp_path, pairs))
    classify = transformers.pipeline("zero-shot-classification", str(tmp_path), device="cpu")
    texts, zero_shot = (
        ["a rose", "the oral dose"],
        ZeroShot(classes=["pond", "nurse"], hypothesis="a {}"),
    )
    answers = classify(texts, zero_shot.classes, hypothesis_template=zero_shot.hypothesis)
    expected = pd.DataFrame([dict(zip(a["labels"], a["scores"], strict=True)) for a in answers])
    assert_alike(probabilities(tmp_path, texts, zero_shot), expected)
    with pytest.raises(InputError, match=r"no class of .* is called entailment"):
        probabilities(tiny.build_classifier("bert", tmp_path), texts, zero_shot)


def test_a_setfit_model_gives_its_own_predictions(model_folder, tmp_path):
    setfit = pytest.importorskip("setfit")
    texts, labels = tiny.topics(20)
    model = setfit.SetFitModel.from_pretrained(model_folder("bert"), labels=["zinc", "apple"])
    model.model_head.fit(model.encode(texts), [int(label == "health") for label in labels])
    model.save_pretrained(tmp_path)
    found = probabilities(tmp_path, texts)
    assert list(found.idxmax(axis=1)) == model.predict(texts)
    np.testing.assert_allclose(found, model.predict_proba(texts), atol=1e-5)


@pytest.mark.parametrize("strategy", ["one-vs-rest", "multi-output"])
def test_a_multi_label_setfit_model_gives_its_own_predictions(model_folder, tmp_path, strategy):
    setfit = pytest.importorskip("setfit")
    texts, marks = tiny.topics(20)[0], np.random.default_rng(0).integers(2, size=(20, 3))
    options = {"labels": [*"cab"], "multi_target_strategy": strategy}
    model = setfit.SetFitModel.from_pretrained(model_folder("bert"), **options)
    model.model_head.fit(model.encode(texts), marks)
    model.save_pretrained(tmp_path)
    head = head_of(encoder := Encoder(tmp_path), task="multi_label")
    assert head.labels == [*"cab"]
    assert np.array_equal(head.logits(texts) > 0, model.predict(texts, as_numpy=True))
    with pytest.raises(InputError, match="--task multi_label"):
        head_of(encoder)


@pytest.mark.parametrize(
    "auto", ["AutoModel", "AutoModelForPreTraining", "AutoModelForQuestionAnswering"]
)
def test_a_model_that_does_not_classify_has_no_head(auto, tmp_path):
    getattr(transformers, auto).from_pretrained(tiny.build_model("bert", tmp_path)).save_pretrained(
        tmp_path
    )
    assert head_of(Encoder(tmp_path)) is None
    edit(tmp_path / "config.json", architectures=None)
    assert head_of(Encoder(tmp_path)) is None


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"problem_type": "multi_label_classification"}, "several labels.*--task multi_label"),
        ({"problem_type": "regression"}, "gives a score"),
        ({"architectures": ["BertForTokenClassification"]}, "tags words.*--task word_tags"),
    ],
)
def test_a_head_that_does_not_choose_one_class_is_refused(changes, message, tmp_path):
    edit(tiny.build_classifier("bert", tmp_path) / "config.json", **changes)
    with pytest.raises(InputError, match=message):
        head_of(Encoder(tmp_path))


@pytest.mark.parametrize("has_stock_head", [False, True])
def test_no_probe_stands_in_for_a_head_of_the_users_own_code(has_stock_head, tmp_path):
    model = transformers.BertForSequenceClassification.from_pretrained(
        tiny.build_classifier("bert", tmp_path)
    )
    model.fc1 = torch.nn.Linear(32, 2)
    model.classifier = model.classifier if has_stock_head else None
    model.save_pretrained(tmp_path)
    edit(tmp_path / "config.json", architectures=["MyModel"])
    with pytest.raises(InputError, match=r"a head \(such as fc1.bias\) that transformers cannot"):
        head_of(Encoder(tmp_path))


def test_deberta_reads_beyond_its_usual_length_if_asked(tmp_path):
    tiny.build_model(
        "deberta-v2", tmp_path, max_position_embeddings=16, position_biased_input=False
    )
    assert Encoder(tmp_path).max_length == 16
    encoder = Encoder(tmp_path, max_length=64)
    assert len(encoder.tokenise(["go " * 30]).ids[0]) > 30 and encoder.embed(["go " * 30]).any()


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "gpt2"])
def test_training_starts_from_a_head_whose_labels_are_in_another_order(family, tmp_path):
    encoder = Encoder(tiny.build_classifier(family, tmp_path, names=("c", "a", "b")))
    head, backbone = head_of(encoder), Backbone(str(tmp_path), None, 32)
    auto = transformers.AutoModelForSequenceClassification
    model, is_new = backbone.with_head(auto, id2label=dict(enumerate("abc")))
    expected = head.logits(TEXTS[:1], encoder.embed(TEXTS[:1], head.pooling)[-1])[:, [1, 2, 0]]
    assert not is_new
    found = model.eval()(**backbone.encode(TEXTS[:1])).logits.detach()
    np.testing.assert_allclose(found, expected, atol=1e-4)
