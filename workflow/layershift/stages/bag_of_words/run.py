from pathlib import Path

import numpy as np
import pandas as pd

from layershift.disk import read_rows
from layershift.measures.domain import DomainData
from layershift.measures.separability import bag_of_words_rows
from layershift.stages.bag_of_words import BAG_OF_WORDS, BagOfWords
from layershift.stages.by_domain import Rows, write_tables
from layershift.stages.job import Job


def run(settings: BagOfWords, job: Job) -> None:
    write_tables(settings, job, _rows)


def _rows(settings: BagOfWords, job: Job) -> Rows:
    keys = settings.model_dump(include={"reference", "domain"})
    rows = bag_of_words_rows(
        _read(job.input("reference")), _read(job.input("domain")), settings.seed
    )
    return {BAG_OF_WORDS.name: [keys | row for row in rows]}


def _read(path: Path) -> DomainData:
    sample = pd.DataFrame(read_rows(path))
    return DomainData(
        split_rows=list(sample.groupby("split").indices.values()),
        groups=np.array(sample["group"]) if "group" in sample else None,
        texts=list(sample["text"]),
    )
