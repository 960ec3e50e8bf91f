"""False alarms, power and time of Evidently's and alibi-detect's drift tests and ours.

python -m venv peers && peers/bin/pip install torch evidently==0.7.23 alibi-detect==0.13.0
peers/bin/python benchmarks/shift/peers.py theirs
peers/bin/python benchmarks/shift/peers.py reduced
python benchmarks/shift/peers.py ours
python benchmarks/shift/peers.py table

All get MiniLM's last layer of the same texts, one thread, and a level of 5% where they take one.
"""

import sys
import time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from corpora import FOLDER, PLANTED, corpus, planted

SIZE, LEVEL, REDUCED = 1000, 0.05, 32
TRIALS = {0: 50, 0.02: 20, 0.05: 20, 0.1: 20}  # for each pair of corpora, by the foreign share


def theirs():
    import torch
    from alibi_detect import cd
    from evidently.legacy.metrics.data_drift import embedding_drift_methods as evidently
    from sklearn.linear_model import LogisticRegression

    torch.set_num_threads(1)

    def of_evidently(method):
        return lambda x, y: method(pd.DataFrame(y), pd.DataFrame(x))[1]

    def of_alibi(detector, **options):
        return lambda x, y: detector(x, p_val=LEVEL, **options).predict(y)["data"]["is_drift"]

    bootstrap = {"bootstrap": True, "quantile_probability": 1 - LEVEL}
    classifier = {"model": LogisticRegression(max_iter=300), "backend": "sklearn", "n_folds": 5}
    return {
        "Evidently, classifier (its default)": of_evidently(evidently.model()),
        "Evidently, classifier with bootstrap": of_evidently(evidently.model(**bootstrap)),
        "Evidently, distance with bootstrap": of_evidently(evidently.distance(**bootstrap)),
        "Evidently, MMD with bootstrap": of_evidently(evidently.mmd(**bootstrap)),
        "alibi-detect, MMD": of_alibi(cd.MMDDrift, backend="pytorch"),
        "alibi-detect, Kolmogorov-Smirnov": of_alibi(cd.KSDrift),
        "alibi-detect, classifier": of_alibi(cd.ClassifierDrift, **classifier),
    }


def reduced():
    """alibi-detect's tests that reduce the dimensions first, to the 32 that its examples use."""
    import torch
    from alibi_detect import cd
    from alibi_detect.utils.pytorch import DeepKernel
    from sklearn.decomposition import PCA
    from torch import nn

    torch.set_num_threads(1)
    torch.manual_seed(0)
    np.random.seed(0)

    def is_drift(detector, x, y, **options):
        return detector(x, p_val=LEVEL, backend="pytorch", **options).predict(y)["data"]["is_drift"]

    def after_pca(detector):
        """Fitted on both sides, so that it sees the foreign texts and favours neither side."""
        return lambda x, y: is_drift(
            detector, *np.split(PCA(REDUCED).fit_transform(np.r_[x, y]), [len(x)])
        )

    def learned_kernel(x, y):
        network = nn.Sequential(nn.Linear(x.shape[1], 128), nn.ReLU(), nn.Linear(128, REDUCED))
        return is_drift(cd.LearnedKernelDrift, x, y, kernel=DeepKernel(network, eps=0.01))

    return {
        "alibi-detect, MMD after PCA": after_pca(cd.MMDDrift),
        "alibi-detect, LSDD after PCA": after_pca(cd.LSDDDrift),
        "alibi-detect, learned kernel": learned_kernel,
    }


def ours():
    import layershift

    def test(x, y):
        results = layershift.analyse({"x": x, "y": y}, measures=[])
        return results.tables["shift"]["p_value"][0] <= LEVEL

    return {"layershift": test}


SIDES = {"ours": ours, "theirs": theirs, "reduced": reduced}


def trials(tests):
    for pair, (host, foreign) in PLANTED.items():
        for share, count in TRIALS.items():
            for seed in range(count):
                sides = planted(corpus(*host), corpus(foreign), share, SIZE, seed)
                x, y = (side.vectors[-1] for side in sides)
                keys = {"pair": pair, "share": share, "seed": seed, "checksum": x[-1, 0] + y[-1, 0]}
                for name, test in tests.items():
                    started = time.process_time()
                    alarm = bool(test(x.copy(), y.copy()))
                    yield keys | dict(test=name, alarm=alarm, seconds=time.process_time() - started)
        print(pair, flush=True)


def table():
    rows = pd.concat(pd.read_csv(path) for side in SIDES for path in FOLDER.glob(f"{side}.csv"))
    assert np.all(rows.groupby(["pair", "share", "seed"])["checksum"].nunique() == 1)
    alarms = rows.pivot_table("alarm", "test", "share", sort=False)
    print(alarms.assign(seconds=rows.groupby("test")["seconds"].mean()).round(3).to_string())
    print(rows.pivot_table("alarm", ["pair", "test"], "share", sort=False).round(2).to_string())


if __name__ == "__main__":
    if (side := sys.argv[1]) == "table":
        table()
    else:
        tests = SIDES[side]()
        with threadpool_limits(1):
            pd.DataFrame(trials(tests)).to_csv(FOLDER / f"{side}.csv", index=False)
