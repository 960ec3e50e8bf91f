"""Vectors of three layers whose classes, shares and shift are known, and assessments of them."""

import numpy as np

from layershift.assessment.domain_results import Options
from layershift.assessment.inputs import Labelled, New
from layershift.assessment.new_labels import Label
from layershift.assessment.predictions import Predictions
from layershift.assessment.results import AssessedDomains
from layershift.report.assessment.findings import assessment_findings

HIDDEN = 24
NAMES = np.array([*"abcde", *(f"f{number:03}" for number in range(200))])


def domain(count, shares=(0.5, 0.5), offset=0.0, seed=0, separation=2.2, has_head=False):
    """Class k lies along dimension k. An `offset` moves all texts towards class 0, and aside."""
    rng, classes = np.random.default_rng(seed), len(shares)
    labels = rng.permutation(
        np.repeat(range(classes), np.round(count * np.array(shares)).astype(int))
    )
    size = max(HIDDEN, classes + 2)
    hidden = rng.normal(size=(len(labels), size)) + separation * np.eye(size)[labels]
    hidden[:, 0] += offset
    hidden[:, classes:] += offset / 2
    layers = np.stack([hidden + noise * rng.normal(size=hidden.shape) for noise in (2, 0.3, 1)])
    scores = 3 * hidden[:, :classes] if has_head else None
    return Predictions(layers.astype(np.float32), scores), labels


def texts_of(side, count):
    return [f"{side} text {row}" for row in range(count)]


def assessed(old, new, texts=None):
    """`old` is a result of `domain`, and `new` has the predictions of each new domain."""
    predictions, labels = old
    texts = {"old": texts_of("old", len(labels))} | (texts or {})
    places = [f"old.csv:{row + 2}" for row in range(len(labels))]
    labelled = Labelled(predictions, list(NAMES[labels]), texts["old"], places)
    domains = [
        (name, New(each, texts.get(name, texts_of(name, len(each.features[0]))), {}, 0))
        for name, each in new.items()
    ]
    head = () if predictions.scores is None else list(NAMES[: predictions.scores.shape[1]])
    return AssessedDomains("it", labelled, domains, head)


def named(labels, names=NAMES):
    return [Label(names[n], f"row {row}") if n >= 0 else None for row, n in enumerate(labels)]


def tables_of(old, new, labels=None, texts=None, **options):
    given = {} if labels is None else {"new": named(labels)}
    return assessed(old, {"new": new[0]}, texts).tables(given, Options(**options))


def said(tables):
    findings = assessment_findings(tables, "it", "")
    return " ".join(f"{f.question} {f.answer} {f.detail}" for f in findings)


def score(tables, estimator, metric="accuracy"):
    return tables["estimates"].set_index(["estimator", "metric"]).loc[(estimator, metric)]
