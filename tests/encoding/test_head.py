import numpy as np
import pytest
import torch
import transformers

import tiny
from layershift import Encoder, InputError
from layershift.adaptation.objectives.base import Backbone
from layershift.encoding.head import Head

TEXTS = [*tiny.texts("garden", 4), "go " * 20]


@pytest.mark.parametrize("family", [name for name in tiny.FAMILIES if name != "t5"])
def test_the_head_on_stored_vectors_gives_the_whole_models_logits(family, tmp_path):
    encoder = Encoder(tiny.build_classifier(family, tmp_path, names=("c", "a", "b")))
    head = Head.of(encoder)
    whole = transformers.AutoModelForSequenceClassification.from_pretrained(tmp_path).eval()
    with torch.no_grad():
        expected = [whole(torch.tensor([ids])).logits[0] for ids in encoder.tokenise(TEXTS).ids]
    assert head.labels == ["c", "a", "b"]
    found = head.logits(encoder.embed(TEXTS, head.pooling)[-1])
    np.testing.assert_allclose(found, np.stack(expected), atol=1e-4)


def test_a_base_model_has_no_head(model_folder):
    assert Head.of(Encoder(model_folder("bert"))) is None


@pytest.mark.parametrize(
    ("family", "changes", "message"),
    [
        ("bert", {"names": ["score"]}, "gives a score"),
        ("bert", {"problem_type": "multi_label_classification"}, "several labels at once"),
        ("bert", {"problem_type": "regression"}, "gives a score"),
        ("t5", {}, "more than one vector"),
    ],
)
def test_a_head_that_does_not_choose_a_class_from_one_vector_is_refused(
    family, changes, message, tmp_path
):
    with pytest.raises(InputError, match=message):
        Head.of(Encoder(tiny.build_classifier(family, tmp_path, **changes)))


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "gpt2"])
def test_training_starts_from_a_head_whose_labels_are_in_another_order(family, tmp_path):
    encoder = Encoder(tiny.build_classifier(family, tmp_path, names=("c", "a", "b")))
    head, backbone = Head.of(encoder), Backbone(str(tmp_path), None, 32)
    auto = transformers.AutoModelForSequenceClassification
    model, is_new = backbone.with_head(auto, id2label=dict(enumerate("abc")))
    expected = head.logits(encoder.embed(TEXTS[:1], head.pooling)[-1])[:, [1, 2, 0]]
    assert not is_new
    found = model.eval()(**backbone.encode(TEXTS[:1])).logits.detach()
    np.testing.assert_allclose(found, expected, atol=1e-4)
