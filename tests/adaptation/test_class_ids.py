"""A trained model keeps the class ids of its base."""

import pytest
import torch
import transformers

import tiny
from layershift.adaptation.model import MultiTaskModel
from layershift.adaptation.objectives.base import Backbone
from layershift.config import Adaptation

NAMED, NUMBERED = ["zinc", "apple", "mint"], [f"LABEL_{n}" for n in range(12)]
TEXTS = tiny.texts("garden", 24)


def untrained(base, labels, **settings):
    rows = [{"text": text, "label": labels[n % len(labels)]} for n, text in enumerate(TEXTS)]
    objective = {"kind": "classify", "train": {"assessment": "topics"}}
    adaptation = Adaptation(name="a", base="b", objectives=[objective], **settings)
    data = {"objectives": {"classify": {"train": rows, "dev": rows}}}
    return MultiTaskModel(Backbone(str(base), None, 32), adaptation, data, 0)


def logits(folder):
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(TEXTS[0], return_tensors="pt")
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    return list(model.config.id2label.values()), model(**inputs).logits[0].detach()


@pytest.mark.parametrize(
    ("names", "labels", "settings"),
    [
        (NAMED, NAMED, {}),
        (NAMED, NAMED, {"lora": {}}),
        (NAMED, NAMED[:2], {}),
        (NUMBERED, NUMBERED, {}),
    ],
)
def test_each_id_keeps_its_class_and_its_weights(tmp_path, names, labels, settings):
    base = tiny.build_classifier("bert", tmp_path / "base", names)
    untrained(base, labels, **settings).save(tmp_path / "saved")
    saved, after = logits(tmp_path / "saved")
    assert saved == names
    torch.testing.assert_close(after, logits(base)[1])


def test_a_new_class_comes_last_and_loading_restores_the_order_of_training(tmp_path):
    base = tiny.build_classifier("bert", tmp_path / "base", NAMED)
    model, other = (untrained(base, [*NAMED, "basil"]) for _ in range(2))
    output = model.tasks["classify"].model.classifier
    output.bias.data = torch.arange(4.0)
    model.save(tmp_path / "saved")
    assert logits(tmp_path / "saved")[0] == [*NAMED, "basil"]
    other.load(tmp_path / "saved")
    assert other.tasks["classify"].model.classifier.bias.tolist() == [0, 1, 2, 3]
