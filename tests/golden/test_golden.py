"""The costly stages give what they gave when their version was last raised.

After raising a version, record its results: pytest tests/golden --record-golden
"""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest

import tagging
import tiny
from layershift.config import Adaptation, EncoderOptions
from layershift.disk import read_json, write_json, write_rows
from layershift.stages.adapt import Adapt
from layershift.stages.adapt.run import run as adapt
from layershift.stages.assessed_vectors import AssessedVectors
from layershift.stages.assessed_vectors.run import run as assessed_vectors
from layershift.stages.embed import Embed
from layershift.stages.embed.run import run as embed
from layershift.stages.job import Job
from layershift.stages.states import States
from layershift.stages.states.run import run as states
from learning import SOURCE, examples

GOLDEN = Path(__file__).with_name("golden.json")
TEXTS = [*tiny.texts("garden", 5), "Oslo yeets λ", "go " * 60]
# Dropout draws through the processor's own maths library.
NO_DROPOUT = {
    "bert": {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0},
    "gpt2": {"resid_pdrop": 0, "embd_pdrop": 0, "attn_pdrop": 0},
    "t5": {"dropout_rate": 0.0},
}
DEBIAS, MMD = (
    {"method": "product_of_experts"},
    {"measure": "mk_mmd", "alpha": 0.5, "target": SOURCE},
)
RECIPES = {
    "classify": ("bert", [{"kind": "classify", "label_smoothing": 0.1}], {"freeze_layers": 1}),
    "debias": ("bert", [{"kind": "classify", "debias": DEBIAS}], {}),
    "self_training": (
        "bert",
        [{"kind": "classify", "self_training": {"unlabelled": SOURCE, "threshold": 0}}],
        {},
    ),
    "striped": ("bert", [{"kind": "mlm"}, {"kind": "tag"}], {"regulariser": MMD}),
    "sequential": ("bert", [{"kind": "rtd"}, {"kind": "mlm"}], {"schedule": "sequential"}),
    **{
        name: ("bert", [{"kind": "classify"}], {"regulariser": {"measure": name, "alpha": 0.5}})
        for name in ("sharpness", "spectral", "consistency")
    },
    "clm": ("gpt2", [{"kind": "clm"}], {}),
    "dynamic": (
        "t5",
        [{"kind": "denoise"}, {"kind": "seq2seq", "soft": {}}],
        {"schedule": "dynamic"},
    ),
}


@pytest.fixture
def check(request):
    def check(stage, case, values):
        golden, key = read_json(GOLDEN), f"{stage.stage_name()} {case}"
        recorded = golden.get(key, {"version": 0})
        if request.config.getoption("--record-golden") and recorded["version"] < stage.version:
            recorded = {"version": stage.version, "values": [float(f"{v:.6g}") for v in values]}
            lines = (
                f"{json.dumps(k)}: {json.dumps(v)}" for k, v in (golden | {key: recorded}).items()
            )
            GOLDEN.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        assert recorded["version"] == stage.version, "Run: pytest tests/golden --record-golden"
        advice = f"If this is meant, raise {stage.__name__}.version and say why under `changes`."
        assert values == pytest.approx(recorded["values"], rel=5e-4, abs=5e-4), advice

    return check


def job_in(folder, model, outputs, **inputs):
    write_json(folder / "pin.json", {"id": str(model), "revision": None})
    files = {"pin": [folder / "pin.json"], "helpers": [], **{k: [v] for k, v in inputs.items()}}
    return Job("golden", folder, files, {k: [v] for k, v in outputs.items()}, folder / "job.log")


def summary(path):
    """One number for each dataset, which every entry moves."""
    with h5py.File(path) as file:
        arrays = [d[:].ravel() for d in file.values() if d.dtype != object]
    return [float(a @ np.cos(np.arange(len(a))) / np.sqrt(len(a))) for a in arrays]


def encoding(family, **options):
    defaults = dict(max_length=None, prefix="", random_weights=False, precision="float32", seed=0)
    encoder = EncoderOptions(**defaults | options)
    return {"model": family, "encoder": encoder, "store_text": True, "device": "cpu"}


@pytest.mark.parametrize(
    ("family", "options"),
    [
        *((f, {}) for f in tiny.FAMILIES),
        ("bert", {"prefix": "ok ", "max_length": 9, "random_weights": True}),
    ],
)
def test_embeddings(check, model_folder, tmp_path, family, options):
    write_rows(texts := tmp_path / "texts.jsonl", ({"text": t, "split": 0} for t in TEXTS))
    job = job_in(tmp_path, model_folder(family), {"vectors": tmp_path / "a.h5"}, texts=texts)
    embed(Embed(**encoding(family, **options), domain="a", pooling=["auto", "mean", "last"]), job)
    check(Embed, " ".join([family, *options]), summary(tmp_path / "a.h5"))


@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_states(check, model_folder, tmp_path, family, pooled):
    rows = ({"text": text} if pooled else {"words": text.split()} for text in TEXTS)
    write_rows(texts := tmp_path / "texts.jsonl", rows)
    job = job_in(tmp_path, model_folder(family), {"vectors": tmp_path / "a.h5"}, texts=texts)
    states(States(**encoding(family), dataset="a", pooled=pooled, pooling=["auto"]), job)
    check(States, f"{family} pooled" if pooled else family, summary(tmp_path / "a.h5"))


@pytest.mark.parametrize("family", ["bert", "gpt2"])
def test_assessed_vectors(check, tmp_path, family):
    write_rows(texts := tmp_path / "texts.jsonl", ({"text": text} for text in TEXTS))
    model = tiny.build_classifier(family, tmp_path / "model")
    job = job_in(tmp_path, model, {"vectors": tmp_path / "a.h5"}, texts=texts)
    assessed_vectors(AssessedVectors(**encoding(family), assessed="a", pooling=["mean"]), job)
    check(AssessedVectors, family, summary(tmp_path / "a.h5"))


def test_tagged_words(check, tmp_path):
    write_rows(texts := tmp_path / "texts.jsonl", ({"text": text} for text in TEXTS))
    model = tagging.build_tagger("roberta", tmp_path / "model")
    job = job_in(tmp_path, model, {"vectors": tmp_path / "a.h5"}, texts=texts)
    settings = {"assessed": "a", "pooling": ["mean"], "task": "entities"}
    assessed_vectors(AssessedVectors(**encoding("roberta"), **settings), job)
    check(AssessedVectors, "tagger", summary(tmp_path / "a.h5"))


@pytest.mark.parametrize("recipe", RECIPES)
def test_training(check, tmp_path, recipe):
    family, objectives, options = RECIPES[recipe]
    adaptation = Adaptation(
        name="a",
        base="b",
        objectives=[objective | {"train": SOURCE} for objective in objectives],
        **{"steps": 4, "batch_size": 4, "learning_rate": 3e-3, "precision": "float32", **options},
    )
    datasets = {
        o.title: {
            "train": [e | {"weak": [-0.1, -2.0]} for e in examples(20, 0, o.kind)],
            "dev": examples(6, 1, o.kind),
        }
        for o in adaptation.objectives
    }
    texts = [{"text": text} for text in tiny.texts("chat", 8)]
    data = {"objectives": datasets, "target": texts, "unlabelled": texts}
    write_json(tmp_path / "data.json", data)
    (trained := tmp_path / "models/a/training.json").parent.mkdir(parents=True)
    model = tiny.build_model(family, tmp_path / "base", **NO_DROPOUT[family])
    job = job_in(tmp_path, model, {"trained": trained}, data=tmp_path / "data.json")
    adapt(Adapt(run="a", adaptation=adaptation, seed=0, device="cpu"), job)
    log = read_json(trained)["log"]
    check(Adapt, recipe, [loss for entry in log for loss in entry["losses"].values()])
