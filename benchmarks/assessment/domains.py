"""The benchmark's families, classifiers and vectors. Run it first: it trains and embeds.

python benchmarks/assessment/domains.py

Each corpus's distinct texts are shuffled once. The first ones fine-tune a head. The last ones are
embedded, and are the labelled texts where the corpus is the source and the new texts where it is
the target. No head is scored on a text that it was trained on.
"""

import functools
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from layershift.assessment.predictions import Predictions
from layershift.config import Source
from layershift.corpora.duplicates import dedup_key
from layershift.corpora.texts import TextStream
from layershift.disk import write_rows
from layershift.hashing import digest

FOLDER = Path("results/assessment-benchmark")
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
MAX_LENGTH, MOST_TRAINED_ON = 128, 0.6
WHOLE = ".whole"
NEW_MEANING = "stance"  # the family in which the labels mean something else in each domain
NO_CLASS = {"NO_NODES_DETECTED", "oos", "Not labeled", "Not applicable"}


@dataclass(frozen=True)
class Family:
    """A task. `probes` and `heads` give the targets of each source.

    `strangers` is the corpus that texts of no class come from, unless the target has its own.
    """

    probes: dict[str, list[str]]
    heads: dict[str, list[str]]
    training_size: int
    training: dict = field(default_factory=dict)
    model: str = MINILM
    size: int = 1000
    strangers: str | None = "clinc150-oos-test"


def _among(pattern, sources, targets=None, target_pattern=None):
    """Each source with every target but itself."""
    targets = [(target_pattern or pattern).format(name) for name in (targets or sources).split()]
    sources = [pattern.format(name) for name in sources.split()]
    return {source: [target for target in targets if target != source] for source in sources}


_T6 = "sandy alberta boston oklahoma queensland west-texas"
_T26 = (
    "philippines pablo boston colorado manila new-york queensland russia savar singapore yolanda "
    "west-texas"
)
_FDU = (
    "apparel baby books camera dvd electronics health imdb kitchen magazines mr music software "
    "sports toys video"
)
_SUBJECTS = "abortion atheism climate feminist hillary"
_LANGUAGES = "eng arb deu hin jpn swh tha zho"
_BOTS = {f"hint3-{bot}-train": [f"hint3-{bot}-test"] for bot in ("curekart", "sofmattress")}
_CLINC = {"clinc150-train": ["clinc150-val", "clinc150-test"]}

FAMILIES = {
    "hint3": Family(_BOTS, _BOTS, 1000, {"steps": 300}, strangers=None),
    "clinc150": Family(
        _CLINC, _CLINC, 9000, {"steps": 600, "batch_size": 32, "learning_rate": 4e-4}, size=3000
    ),
    "crisislex_t26": Family(
        _among("crisislex-t26-{}", _T26),
        _among("crisislex-t26-{}", "colorado boston", _T26),
        450,
        strangers="crisislex-t26-unrelated",
    ),
    "crisislex_t6": Family(
        _among("crisislex-t6-{}", _T6),
        _among("crisislex-t6-{}", "sandy boston queensland", _T6),
        1000,
    ),
    "sib200": Family(
        _among("sib200-{}-train", _LANGUAGES, target_pattern="sib200-{}-test"),
        _among("sib200-{}-train", "eng", _LANGUAGES, "sib200-{}-test"),
        400,
        {"steps": 100, "freeze_layers": 4},
        MULTILINGUAL,
    ),
    "stance": Family(
        _among("stance-{}", _SUBJECTS), _among("stance-{}", "atheism hillary", _SUBJECTS), 250
    ),
    "fdu_mtl": Family(
        _among("fdu-mtl-{}", _FDU),
        _among("fdu-mtl-{}", "books kitchen", "books kitchen electronics mr"),
        900,
    ),
}
SST2_TARGETS = ["custrev", "tweeteval-test", "fdu-mtl-kitchen", "fdu-mtl-books"]


class Domain(NamedTuple):
    """`vectors` are [layers + 1, texts, hidden], and `logits` are of a head's `classes`."""

    keys: np.ndarray
    labels: np.ndarray
    vectors: np.ndarray
    logits: np.ndarray | None
    classes: np.ndarray | None

    @property
    def predictions(self):
        return Predictions(self.vectors, self.logits)

    def take(self, rows):
        logits = None if self.logits is None else self.logits[rows]
        return Domain(
            self.keys[rows], self.labels[rows], self.vectors[:, rows], logits, self.classes
        )


class Classifier(NamedTuple):
    """A model, with the corpora of its labelled texts, its new texts and texts of no class."""

    family: str
    kind: str
    model: str
    source: str
    targets: list[str]
    strangers: str | None
    trained_on: frozenset[str] = frozenset()


def _key(text):
    return digest(dedup_key(text))


def _family_of(corpus):
    """Corpora outside every family take the defaults."""
    found = (
        family
        for family in FAMILIES.values()
        if any(corpus in (source, *targets) for source, targets in family.probes.items())
    )
    return next(found, Family({}, {}, 0))


@functools.cache
def texts(corpus):
    """The rows to fine-tune on, and those to embed, which are all if the name ends in `WHOLE`."""
    distinct = {_key(t.text): t for t in TextStream(Source(corpus=corpus.removesuffix(WHOLE)))}
    rows = [{"key": key, "text": t.text, "label": t.label} for key, t in sorted(distinct.items())]
    rows = [rows[index] for index in np.random.default_rng(0).permutation(len(rows))]
    family = _family_of(corpus)
    if corpus.endswith(WHOLE):
        return [], rows
    return rows[: min(family.training_size, int(MOST_TRAINED_ON * len(rows)))], rows[-family.size :]


def classifiers(kinds=("probe", "head")):
    for name, family in FAMILIES.items() if "probe" in kinds else ():
        for source, targets in family.probes.items():
            yield Classifier(name, "probe", family.model, source, targets, family.strangers)
    if "head" not in kinds:
        return
    for name, family in FAMILIES.items():
        for source, targets in family.heads.items():
            seen = frozenset(row["key"] for row in texts(source)[0])
            model = str(FOLDER / "models" / source)
            yield Classifier(name, "head", model, source, targets, family.strangers, seen)
    seen = frozenset(_key(text.text) for text in TextStream(Source(corpus="sst2-train")))
    yield Classifier("sst2", "head", DISTILBERT, "sst2-test", SST2_TARGETS, Family.strangers, seen)


@functools.lru_cache(maxsize=1)
def _load(model):
    from layershift.encoding.encoder import Encoder

    return Encoder(model, max_length=MAX_LENGTH)


@functools.lru_cache(maxsize=20)
def embedded(model, corpus):
    return embed(model, corpus, lambda: texts(corpus)[1])


def embed(model, name, read_rows, zero_shot=None):
    """The rows are read only if their vectors are not stored under that `name`."""
    path = FOLDER / "vectors" / Path(model).name / f"{name}.npz"
    if not path.is_file():
        from layershift.encoding.heads.finding import head_of

        encoder, rows = _load(model), read_rows()
        head = head_of(encoder, zero_shot)
        ids = encoder.tokenise(strings := [row["text"] for row in rows]).ids
        pooled = encoder.pool(ids, ["mean", head.pooling] if head else ["mean"])
        arrays = {f"{key}s": [row[key] for row in rows] for key in ("key", "label")}
        if head:
            logits = head.logits(strings, pooled[head.pooling][-1])
            arrays["logits"] = logits[:, np.argsort(head.labels)]
            arrays["classes"] = sorted(head.labels)
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, vectors=pooled["mean"], **arrays)
    with np.load(path) as stored:
        return Domain(*(stored.get(key) for key in Domain._fields))


def train_head(classifier):
    """A study of its own fine-tunes the family's model on the source."""
    family, name = FAMILIES[classifier.family], classifier.source
    path = FOLDER / "texts" / f"{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    write_rows(path, ({"text": row["text"], "label": row["label"]} for row in texts(name)[0]))
    objective = {"kind": "classify", "train": {"files": [str(path)], "label_column": "label"}}
    settings = {"steps": 150, "learning_rate": 1e-4} | family.training
    adaptation = {"name": name, "base": "base", "objectives": [objective], **settings}
    study = {
        "study": FOLDER.name,
        "models": [{"name": "base", "id": family.model}],
        "adaptations": [adaptation | {"validate_every": settings["steps"]}],
    }
    (FOLDER / "study.yaml").write_text(yaml.safe_dump(study))
    command = Path(sys.executable).with_name("layershift")
    done = Path(classifier.model) / "training.json"
    subprocess.run([command, "run", FOLDER / "study.yaml", "--", done], check=True)


if __name__ == "__main__":
    for classifier in classifiers():
        is_trained = (Path(classifier.model) / "training.json").is_file()
        if classifier.kind == "head" and classifier.family in FAMILIES and not is_trained:
            train_head(classifier)
        for corpus in filter(None, (classifier.source, *classifier.targets, classifier.strangers)):
            embedded(classifier.model, corpus)
        print(classifier.kind, classifier.source, flush=True)
