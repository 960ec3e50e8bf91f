"""Tell one domain from the reference by words alone."""

import numpy as np
import pandas as pd

from layershift.measures.documents import pair_groups
from layershift.measures.separability import bag_of_words_a_distance
from layershift.stages.job import Job, read_rows
from layershift.tables import write_table


def run(job: Job) -> None:
    reference, domain = (pd.DataFrame(read_rows(job.input(n))) for n in ("reference", "domain"))
    rows = []
    for (split, x), (_, y) in zip(reference.groupby("split"), domain.groupby("split"), strict=True):
        groups = pair_groups(np.array(x["group"]), np.array(y["group"])) if "group" in x else None
        seed = job.settings["seed"] + split
        value = bag_of_words_a_distance([*x["text"], *y["text"]], len(x), groups, seed)
        shared = y["text"].isin(reference["text"]).mean()
        rows.append(job.settings | {"split": split, "a_distance": value, "shared": shared})
    write_table(job.output("bag_of_words"), rows)
