"""The cases of the benchmarks with labels of new texts, each assessed once and stored.

python benchmarks/assessment/label_cases.py

A probe meets one other domain and a head up to three: with its natural class shares, with skewed
ones, and with texts that fit no class. Those texts get the label "none of these".
"""

import pickle

import numpy as np
from domains import FOLDER, classifiers
from pairs import NATURAL, in_other_domains, labelled, numbers

from layershift.assessment.assessor import Assessor

CONDITIONS = (NATURAL, "skewed", "out of scope", "all queries")
FEWEST_LEFT = 60  # unlabelled texts, on which a result is scored
_TARGETS = {"probe": 1, "head": 3}
_MOST_SOURCES = 6


def label_cases(kinds=None):
    """Each case's keys, its true classes, and the conclusions without labels."""
    every = list(classifiers(kinds or ("probe", "head")))
    for kind, family in dict.fromkeys((c.kind, c.family) for c in every):
        chosen = [c for c in every if (c.kind, c.family) == (kind, family)][:_MOST_SOURCES]
        for classifier in chosen:
            path = FOLDER / "label-cases" / f"{kind}-{classifier.source}.pickle"
            if not path.is_file():
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(pickle.dumps(list(_assessed(classifier))))
            yield from pickle.loads(path.read_bytes())


def draws(keys, truth, counts, repeats):
    """Masks of random labelled rows. A family with few cases gets three times as many."""
    rng = np.random.default_rng(list(str(keys).encode()))
    repeats *= 3 if keys["family"] in ("hint3", "clinc150", "sst2") else 1
    for count in np.repeat(counts, repeats):
        if len(truth) - count >= FEWEST_LEFT:
            yield count, rng.permutation(len(truth)) < count


def by_family(rows, columns, by="labels"):
    """Percentages, in which each condition and kind of classifier counts alike."""
    cells = rows.groupby([by, "family", "kind", "condition"])[columns].mean().astype(float)
    families = 100 * cells.groupby([by, "family"]).mean()
    return f"{families.round(1).to_string()}\n{families.groupby(by).mean().round(1).to_string()}"


def _assessed(classifier):
    source, rng = labelled(classifier), np.random.default_rng(0)
    assessor = Assessor(source.predictions, numbers(source.labels, source))
    keys = {"family": classifier.family, "kind": classifier.kind, "source": classifier.source}
    cases = list(in_other_domains(classifier, keys, 1, rng))
    targets = list(dict.fromkeys(case.keys["target"] for case in cases))
    for keys, new in cases:
        if keys["condition"] in CONDITIONS and keys["target"] in targets[: _TARGETS[keys["kind"]]]:
            found = assessor.assess(new.predictions)
            yield keys, numbers(new.labels, source), found


if __name__ == "__main__":
    print(sum(1 for _ in label_cases()), "cases")
