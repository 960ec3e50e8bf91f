import numpy as np
import pandas as pd

from layershift.disk import read_rows
from layershift.measures.documents import pair_groups
from layershift.measures.separability import bag_of_words_a_distance
from layershift.stages.bag_of_words import BAG_OF_WORDS, BagOfWords
from layershift.stages.job import Job


def run(settings: BagOfWords, job: Job) -> None:
    reference, domain = (pd.DataFrame(read_rows(job.input(n))) for n in ("reference", "domain"))
    keys, rows = settings.model_dump(include={"reference", "domain"}), []
    for (split, x), (_, y) in zip(reference.groupby("split"), domain.groupby("split"), strict=True):
        groups = pair_groups(np.array(x["group"]), np.array(y["group"])) if "group" in x else None
        seed = settings.seed + split
        value = bag_of_words_a_distance([*x["text"], *y["text"]], len(x), groups, seed)
        shared = y["text"].isin(reference["text"]).mean()
        rows.append(keys | {"split": split, "a_distance": value, "shared": shared})
    job.write(BAG_OF_WORDS, rows)
