"""Measures as losses beside plain fine-tuning and corrected labels, over the pairs of one study.

layershift run losses-or-correction && python benchmarks/assessment/losses.py
"""

import pandas as pd
from scipy.stats import ttest_1samp

TABLES = "results/losses-or-correction/tables"
DISASTERS = ("alberta", "oklahoma", "west-texas")
CONTRASTS = [
    *((recipe, "plain") for recipe in ("mmd", "coral", "corrected")),
    *(("corrected", recipe) for recipe in ("mmd", "coral")),
]


def macro_f1():
    """[source and target, recipe], on the target's test set."""
    rows = pd.read_csv(f"{TABLES}/adaptation.csv")
    rows = rows.query("stage == 'after' and metric == 'macro_f1' and dataset != 'dev'")
    names = rows["adaptation"].str.extract(r"(?P<source>.*)-to-.*-(?P<recipe>\w+)")
    rows = rows.assign(**names.fillna({"source": rows["adaptation"], "recipe": "plain"}))
    return 100 * rows.pivot(index=["source", "dataset"], columns="recipe", values="value")


if __name__ == "__main__":
    scores = macro_f1()
    print(scores.round(1))
    is_crisis = scores.index.get_level_values("source").isin(DISASTERS)
    for family, pairs in {"disasters": scores[is_crisis], "reviews": scores[~is_crisis]}.items():
        print(f"\n{family}: plain {pairs['plain'].mean():.1f}")
        for one, other in CONTRASTS:
            gains = pairs[one] - pairs[other]
            low, high = ttest_1samp(gains, 0).confidence_interval()
            wins = f"better on {(gains > 0).sum()} of {len(gains)}"
            print(f"{one} less {other}: {gains.mean():+.1f} ({low:+.1f} to {high:+.1f}), {wins}")
