"""The benchmark's domains, classifiers and pairs. Run it first: it trains and embeds.

python benchmarks/assessment/pairs.py

Each domain's distinct texts are shuffled once. The first ones fine-tune a head, and the next 1,000
are the domain's labelled texts where it is the source, and its new texts where it is the target.
"""

import functools
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from layershift.adaptation.exclusion import dedup_key
from layershift.assessment.assessor import Outputs
from layershift.config import Source
from layershift.corpora.texts import TextStream
from layershift.disk import write_rows
from layershift.hashing import digest

FOLDER = Path("results/assessment-benchmark")
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
SIZE, MAX_LENGTH, MINORITY = 1000, 128, 0.2
HALVES = ("design", "held out", "mixed")


class Family(NamedTuple):
    """The method was designed on the `design` domains. `tuned` are those that get a head."""

    design: list[str]
    held_out: list[str]
    training_size: int
    tuned: list[str]


def _family(prefix, design, held_out, training_size, tuned=None):
    names = [[f"{prefix}-{name}" for name in part.split()] for part in (design, held_out)]
    tuned = [f"{prefix}-{name}" for name in tuned.split()] if tuned else names[0] + names[1]
    return Family(*names, training_size, tuned)


# The halves take turns in the order of the files' names.
FAMILIES = {
    "crisislex_t6": _family(
        "crisislex-t6", "sandy boston queensland", "alberta oklahoma west-texas", 1000
    ),
    "fdu_mtl": _family(
        "fdu-mtl",
        "apparel books dvd health kitchen mr software toys",
        "baby camera electronics imdb magazines music sports video",
        900,
        tuned="books kitchen electronics music",
    ),
    "stance": _family("stance", "atheism feminist", "abortion climate hillary", 250),
}
SST2_TARGETS = Family(
    [*FAMILIES["fdu_mtl"].design, "custrev"],
    [*FAMILIES["fdu_mtl"].held_out, "tweeteval-test"],
    0,
    [],
)


class Domain(NamedTuple):
    """`vectors` are [layers + 1, texts, hidden], and `logits` are a head's."""

    keys: np.ndarray
    labels: np.ndarray
    vectors: np.ndarray
    logits: np.ndarray | None

    @property
    def outputs(self):
        return Outputs(self.vectors, self.logits)

    @property
    def classes(self):
        return np.unique(self.labels, return_inverse=True)[1]

    def take(self, rows):
        logits = None if self.logits is None else self.logits[rows]
        return Domain(self.keys[rows], self.labels[rows], self.vectors[:, rows], logits)


class Classifier(NamedTuple):
    """A model with the source of its labelled texts. `targets` gives each pair's half."""

    family: str
    kind: str
    model: str
    source: str
    targets: dict[str, str]
    trained_on: frozenset[str] = frozenset()

    @property
    def keys(self):
        return {"family": self.family, "kind": self.kind, "source": self.source}


def _key(text):
    return digest(dedup_key(text))


@functools.cache
def _texts(corpus):
    """The rows to fine-tune on, and those to assess."""
    distinct = {_key(t.text): t for t in TextStream(Source(corpus=corpus))}
    rows = [{"key": key, "text": t.text, "label": t.label} for key, t in sorted(distinct.items())]
    rows = [rows[index] for index in np.random.default_rng(0).permutation(len(rows))]
    sizes = (f.training_size for f in FAMILIES.values() if corpus in f.design + f.held_out)
    cut = next(sizes, 0)
    return rows[:cut], rows[cut : cut + SIZE]


def _halves(family, source):
    def half(target):
        names = {target} | ({source} & {*family.design, *family.held_out})
        if names <= set(family.design):
            return "design"
        return "held out" if names <= set(family.held_out) else "mixed"

    return {t: half(t) for t in family.design + family.held_out if t != source}


def classifiers():
    for name, family in FAMILIES.items():
        for source in family.design + family.held_out:
            yield Classifier(name, "probe", MINILM, source, _halves(family, source))
    for name, family in FAMILIES.items():
        for source in family.tuned:
            targets = _halves(family, source)
            if name == "fdu_mtl":  # each head embeds its targets anew, and reviews are long
                targets = {target: half for target, half in targets.items() if half != "mixed"}
            seen = frozenset(row["key"] for row in _texts(source)[0])
            yield Classifier(name, "head", str(FOLDER / "models" / source), source, targets, seen)
    seen = frozenset(_key(text.text) for text in TextStream(Source(corpus="sst2-train")))
    yield Classifier("sst2", "head", DISTILBERT, "sst2-test", _halves(SST2_TARGETS, None), seen)


def labelled(classifier):
    source = embedded(classifier.model, classifier.source)
    return source.take([key not in classifier.trained_on for key in source.keys])


def pairs(classifier, halves=HALVES):
    """Each target in both conditions, less the texts that the source has."""
    seen = classifier.trained_on | set(labelled(classifier).keys)
    for number, (name, half) in enumerate(classifier.targets.items()):
        if half in halves:
            target = embedded(classifier.model, name)
            target = target.take([key not in seen for key in target.keys])
            keys = classifier.keys | {"target": name, "half": half}
            yield from conditions(keys, target, [number, *classifier.source.encode()])


def conditions(keys, target, seed):
    yield keys | {"condition": "as it is"}, target
    thinned = _thinned(target.labels, np.random.default_rng(seed))
    yield keys | {"condition": "80/20"}, target.take(thinned)


def _thinned(labels, rng):
    """A class, drawn from those that have more, is cut to a fifth of the texts."""
    classes, counts = np.unique(labels, return_counts=True)
    is_thinned = labels == rng.choice(classes[counts > MINORITY * len(labels)])
    kept = round((~is_thinned).sum() * MINORITY / (1 - MINORITY))
    return np.sort(
        np.r_[np.flatnonzero(~is_thinned), rng.permutation(np.flatnonzero(is_thinned))[:kept]]
    )


@functools.lru_cache(maxsize=1)
def _load(model):
    from layershift.encoding.encoder import Encoder
    from layershift.encoding.head import Head

    encoder = Encoder(model, max_length=MAX_LENGTH, precision="bfloat16")
    return encoder, Head.of(encoder)


@functools.lru_cache(maxsize=20)
def embedded(model, corpus):
    path = FOLDER / "vectors" / Path(model).name / f"{corpus}.npz"
    if not path.is_file():
        (encoder, head), rows = _load(model), _texts(corpus)[1]
        ids = encoder.tokenise([row["text"] for row in rows]).ids
        pooled = encoder.pool(ids, ["mean", head.pooling] if head else ["mean"])
        arrays = {f"{key}s": [row[key] for row in rows] for key in ("key", "label")}
        if head:  # its classes in the order of their names, as the labels will have them
            arrays["logits"] = head.logits(pooled[head.pooling][-1])[:, np.argsort(head.labels)]
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, vectors=pooled["mean"], **arrays)
    with np.load(path) as stored:
        return Domain(*(stored.get(field) for field in Domain._fields))


def train_heads():
    """A study fine-tunes MiniLM on each source for 150 steps."""
    adaptations = []
    (FOLDER / "texts").mkdir(parents=True, exist_ok=True)
    for source in (source for family in FAMILIES.values() for source in family.tuned):
        path = FOLDER / "texts" / f"{source}.jsonl"
        write_rows(path, ({"text": r["text"], "label": r["label"]} for r in _texts(source)[0]))
        objective = {"kind": "classify", "train": {"files": [str(path)], "label_column": "label"}}
        settings = {"steps": 150, "validate_every": 150, "learning_rate": 1e-4}
        adaptations += [{"name": source, "base": "minilm", "objectives": [objective], **settings}]
    study = {"study": FOLDER.name, "models": [{"name": "minilm", "id": MINILM}]}
    (FOLDER / "study.yaml").write_text(yaml.safe_dump(study | {"adaptations": adaptations}))
    targets = [FOLDER / "models" / a["name"] / "training.json" for a in adaptations]
    command = Path(sys.executable).with_name("layershift")
    subprocess.run([command, "run", FOLDER / "study.yaml", "--", *targets], check=True)


def embed_all(kind):
    for classifier in classifiers():
        if classifier.kind == kind:
            for corpus in (classifier.source, *classifier.targets):
                embedded(classifier.model, corpus)


if __name__ == "__main__":
    embed_all("probe")
    train_heads()
    embed_all("head")
