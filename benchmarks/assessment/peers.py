"""NannyML's CBPE on the same probabilities, and cleanlab's outlier score on the same vectors.

python benchmarks/assessment/peers.py export
python -m venv peers && peers/bin/pip install nannyml==0.13.1 statsmodels cleanlab
peers/bin/python benchmarks/assessment/peers.py nannyml    # estimates.py then reports it
peers/bin/python benchmarks/assessment/peers.py cleanlab
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

FOLDER = Path("results/assessment-benchmark")
EXPORTED = FOLDER / "exported"


def export():
    from domains import classifiers
    from pairs import cases, numbers
    from readings import readings

    from layershift.assessment.out_of_scope import Scope

    EXPORTED.mkdir(exist_ok=True)
    for number, (assessor, its_cases) in enumerate(readings()):
        np.savez(
            EXPORTED / f"probabilities-{number}.npz",
            *(domain.predictions.probabilities for _, _, domain in its_cases),
            labelled=assessor.labelled.probabilities,
            labels=assessor.labels,
            keys=json.dumps([keys for keys, _, _ in its_cases]),
        )
    for source, its_cases in cases([c for c in classifiers() if c.family in ("hint3", "clinc150")]):
        labels = numbers(source.labels, source)
        for keys, new in its_cases:
            condition = "all queries" if keys["family"] == "hint3" else "out of scope"
            if (keys["condition"], keys["draw"]) == (condition, 0):
                np.savez(
                    EXPORTED / f"vectors-{keys['kind']}-{keys['target']}.npz",
                    labelled=source.vectors[-1],
                    new=new.vectors[-1],
                    fits_none=numbers(new.labels, source) > labels.max(),
                    ours=Scope(source.vectors[-1], labels, None).read(new.vectors[-1]),
                )


def _frame(probabilities):
    columns = {f"p{number}": column for number, column in enumerate(probabilities.T)}
    return pd.DataFrame(columns | {"predicted": probabilities.argmax(axis=1)})


def _cbpe(stored):
    """Its default calibration, and all of a case's texts as one chunk."""
    import nannyml

    known = np.flatnonzero(np.bincount(stored["labels"]) >= 3)  # it refuses rarer classes
    rows = np.isin(stored["labels"], known)
    labels = np.searchsorted(known, stored["labels"][rows])
    columns = {number: f"p{number}" for number in range(len(known))}
    estimator = nannyml.CBPE(
        y_pred_proba="p1" if len(known) == 2 else columns,
        y_pred="predicted",
        y_true="true",
        metrics=["accuracy"],
        problem_type="classification_" + ("binary" if len(known) == 2 else "multiclass"),
        chunk_number=1,
    ).fit(_frame(stored["labelled"][rows][:, known]).assign(true=labels))
    for number, keys in enumerate(json.loads(stored["keys"].item())):
        result = estimator.estimate(_frame(stored[f"arr_{number}"][:, known])).filter(
            period="analysis"
        )
        yield keys | {"cbpe accuracy": result.to_df()["accuracy", "value"].item()}


def nannyml():
    paths = sorted(EXPORTED.glob("probabilities-*.npz"))
    rows = [row for path in paths for row in _cbpe(np.load(path))]
    pd.DataFrame(rows).to_csv(FOLDER / "nannyml.csv", index=False)


def cleanlab():
    from cleanlab.outlier import OutOfDistribution

    for path in sorted(EXPORTED.glob("vectors-*.npz")):
        stored, detector = np.load(path), OutOfDistribution()
        detector.fit(features=stored["labelled"], verbose=False)
        scores = {"cleanlab": -detector.score(features=stored["new"]), "layershift": stored["ours"]}
        print(
            path.stem,
            {n: round(roc_auc_score(stored["fits_none"], s), 3) for n, s in scores.items()},
        )


if __name__ == "__main__":
    {"export": export, "nannyml": nannyml, "cleanlab": cleanlab}[sys.argv[1]]()
