import pytest

import tiny
from layershift.adaptation.loop import train
from layershift.adaptation.model import MultiTaskModel
from layershift.adaptation.objectives.base import Backbone
from layershift.config import Adaptation
from learning import CPU, SOURCE, examples


@pytest.fixture
def make(model_folder):
    def make(base, *objectives, seed=0, **settings):
        """The base is a family's name, or a folder."""
        given = [{"kind": o} if isinstance(o, str) else o for o in objectives]
        defaults = {"steps": 6, "learning_rate": 3e-3, "batch_size": 8, "precision": "float32"}
        adaptation = Adaptation(
            name="a",
            base="b",
            objectives=[o | {"train": SOURCE} for o in given],
            **defaults | settings,
        )
        data = {
            o.title: {"train": examples(200, 0, o.kind), "dev": examples(16, 1, o.kind)}
            for o in adaptation.objectives
        }
        target = [{"text": text} for text in tiny.texts("chat", 40)]
        backbone = Backbone(str(model_folder(base) if isinstance(base, str) else base), None, 32)
        return MultiTaskModel(backbone, adaptation, {"objectives": data, "target": target}, seed)

    return make


@pytest.fixture
def fit(tmp_path_factory):
    return lambda model: train(model, CPU, tmp_path_factory.mktemp("run") / "checkpoint.pt")
