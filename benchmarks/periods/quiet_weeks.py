"""How often a week is said to have shifted when nothing changes, as the weeks accrue.

python benchmarks/periods/quiet_weeks.py

Each study deals the distinct texts of an export at random into a reference and 52 weeks.
"""

import numpy as np
import pandas as pd
from exports import SOURCES, export, vectors

import layershift
from layershift.measures.counts import LEVEL, holm

REFERENCE, WEEK, STUDIES = 300, 50, 30
WEEKS = pd.period_range("2024-01-01", periods=53, freq="W")


def studies():
    for name in SOURCES:
        texts = export(name)["text"]
        layers, distinct = vectors(name, texts)[[4, 6]], texts.drop_duplicates().index
        for seed in range(STUDIES):
            rows = np.random.default_rng(seed).permutation(distinct)
            parts = np.split(rows, REFERENCE + WEEK * np.arange(len(WEEKS)))
            domains = {week: layers[:, own] for week, own in zip(WEEKS, parts, strict=False)}
            shifts = layershift.analyse(domains, measures=[], seed=seed).tables["shift"]
            for weeks in (10, 26, 52):
                p_values, adjusted = (shifts[key][:weeks] for key in ("p_value", "p_adjusted"))
                yield {
                    "weeks": weeks,
                    "layershift": adjusted.min() <= LEVEL,
                    "Holm, after the last week": holm(p_values.to_numpy()).min() <= LEVEL,
                    "no correction": p_values.min() <= LEVEL,
                    "of single weeks": (adjusted <= LEVEL).mean(),
                }


if __name__ == "__main__":
    print((100 * pd.DataFrame(studies()).groupby("weeks").mean()).round(2).to_string())
