import functools
import gc
import os
import random
from pathlib import Path

import fasttext
import pytest
import threadpoolctl
import torch

import tagging
import tiny

MIRROR = Path(os.environ.get("LAYERSHIFT_MIRROR") or Path(__file__).parents[2] / "shared/corpora")


def pytest_addoption(parser):
    parser.addoption("--record-golden", action="store_true", help="after raising a stage's version")


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    # The tests run side by side, so a thread that waits for work takes another test's core.
    torch.set_num_threads(1)
    threadpoolctl.threadpool_limits(1)
    gc.freeze()  # or each full collection would go through all that has been imported
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LAYERSHIFT_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("LAYERSHIFT_MIRROR", raising=False)
        patch.setenv("OMP_WAIT_POLICY", "PASSIVE")
        patch.setenv("OPENBLAS_THREAD_TIMEOUT", "4")
        yield


@pytest.fixture(autouse=True)
def seeded():
    """No test sees the random state that another has left."""
    torch.manual_seed(0)


@pytest.fixture
def mirror(monkeypatch):
    """The public corpora, for the tests that hold the catalogue to their published counts."""
    if not MIRROR.is_dir():
        pytest.skip("set LAYERSHIFT_MIRROR to a mirror of the catalogue")
    monkeypatch.setenv("LAYERSHIFT_MIRROR", str(MIRROR))
    return MIRROR


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory):
    return functools.cache(lambda name: tiny.build_model(name, tmp_path_factory.mktemp(name)))


@pytest.fixture(scope="session")
def classifier(tmp_path_factory):
    return tiny.build_classifier("bert", tmp_path_factory.mktemp("classifier"), steps=25)


@pytest.fixture(scope="session")
def tagger(tmp_path_factory):
    return tagging.build_tagger("bert", tmp_path_factory.mktemp("tagger"), steps=40)


@pytest.fixture(scope="session")
def language_model(tmp_path_factory):
    words = {
        "en": [*["good", "morning", "my", "friends"], *" ".join(tiny.texts("chat", 9)).split()],
        "de": ["guten", "morgen", "meine", "freunde", "und", "der", "hund", "ist", "sehr", "schön"],
    }
    folder, rng = tmp_path_factory.mktemp("fasttext"), random.Random(0)
    lines = [f"__label__{k} {' '.join(rng.choices(words[k], k=5))}\n" for k in [*words] * 300]
    (folder / "train.txt").write_text("".join(lines), encoding="utf-8")
    # fastText leaves part of its matrix uninitialised with fewer than ten threads.
    model = fasttext.train_supervised(
        str(folder / "train.txt"), dim=8, lr=0.5, epoch=20, thread=12, verbose=0
    )
    model.save_model(str(folder / "lid.bin"))
    return folder / "lid.bin"
