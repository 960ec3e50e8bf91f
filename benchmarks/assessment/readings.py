"""Every case as an assessor reads it, which is the costly part. It is done once, and stored.

python benchmarks/assessment/readings.py

Delete results/assessment-benchmark/readings after a change to how texts are read.
"""

import dataclasses
import pickle

import numpy as np
from domains import FOLDER, classifiers
from pairs import cases, numbers

from layershift.assessment.assessor import Assessor


def readings(groups=None):
    """Each assessor, with the keys, the true classes and the reading of each of its cases."""
    every = list(classifiers())
    for kind, family in groups or dict.fromkeys((c.kind, c.family) for c in every):
        path = FOLDER / "readings" / f"{kind}-{family}.pickle"
        if not path.is_file():
            chosen = [c for c in every if (c.kind, c.family) == (kind, family)]
            found = [_read(*both) for both in cases(chosen)]
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(pickle.dumps(found))
        yield from pickle.loads(path.read_bytes())


def _read(source, its_cases):
    assessor, found = Assessor(source.predictions, numbers(source.labels, source)), []
    for keys, new in its_cases:
        domain = assessor.read(new.predictions)
        domain = domain._replace(predictions=_without_vectors(domain.predictions))
        found.append((keys, numbers(new.labels, source), domain))
    assessor.labelled = _without_vectors(assessor.labelled)
    return assessor, found


def _without_vectors(predictions):
    return dataclasses.replace(predictions, features=np.empty((1, len(predictions.predicted), 0)))


if __name__ == "__main__":
    print(sum(len(found) for _, found in readings()), "cases")
