"""The benchmark's cases: each source with each other corpus, and with awkward parts of those."""

import data
import numpy as np
from models import SYSTEMS
from stored import assessed, side

from layershift.assessment.new_labels import Label

NATURAL, NO_SHIFT = "natural", "no shift"
REPEATED = REPEATED_NEW, REPEATED_LABELLED = "repeated new", "repeated labelled"
FEW_LABELLED, FEW_NEW, COPIES = 50, 40, 10


def _parts(system, new, rng):
    """Skewed, one-class and tiny versions of a target."""
    count, labels = len(new.texts), new.labels
    has_items, marked = (
        labels != "[]",
        [[f'"{c}"' in cell for cell in labels] for c in _classes(new)],
    )
    commonest = np.array(max(marked, key=sum))
    parts = {
        "few new": np.arange(FEW_NEW),
        "one class": np.flatnonzero(commonest),
        "rare class": np.flatnonzero(~commonest | (rng.random(count) < 0.1)),
        "few items": np.flatnonzero(~has_items | (rng.random(count) < 0.25)),
    }
    return {name: new.take(rows) for name, rows in parts.items() if FEW_NEW <= len(rows) < count}


def _classes(new):
    return {tag[2:] if tag[:2] in ("B-", "I-") else tag for tag in new.head}


def _case_of(corpus):
    return "lower" if corpus.endswith(data.LOWER) else "cased"


def cases(tasks=None):
    """Each case's keys, its results, its domain's name there, and the labels of all its texts."""
    for system in (each for each in SYSTEMS if not tasks or each.task in tasks):
        rng = np.random.default_rng(0)
        for source in system.sources:
            old, base = side(system, source), source.removesuffix(data.LOWER)
            targets = {t: side(system, t) for t in system.targets if not t.startswith(base)}
            half, groups = np.arange(len(old.texts)) % 2 == 0, []
            new = {(NATURAL, target): own for target, own in targets.items()}
            if _case_of(source) == "cased":
                target = str(rng.choice([t for t in targets if _case_of(t) == "cased"]))
                new |= {(n, target): own for n, own in _parts(system, targets[target], rng).items()}
                few = {("few labelled", target): targets[target]}
                groups.append((old.take(np.arange(FEW_LABELLED)), few))
                new[REPEATED_NEW, target] = targets[target].take(np.arange(FEW_NEW).repeat(COPIES))
                copies = old.take(np.arange(FEW_LABELLED).repeat(COPIES))
                groups.append((copies, {(REPEATED_LABELLED, target): targets[target]}))
            same = {(NO_SHIFT, source): old.take(np.flatnonzero(~half))}
            groups += [(old, new), (old.take(np.flatnonzero(half)), same)]
            for known, sides in groups:
                results = assessed(system, known, {" ".join(k): own for k, own in sides.items()})
                for (condition, target), own in sides.items():
                    keys = {"task": system.task, "family": system.family, "model": system.model}
                    keys |= {"source": source, "target": target, "condition": condition}
                    keys["casing"] = f"{_case_of(source)} to {_case_of(target)}"
                    yield keys, results, f"{condition} {target}", [Label(x, "") for x in own.labels]
