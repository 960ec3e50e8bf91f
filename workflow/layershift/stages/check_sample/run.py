from collections import Counter
from typing import Any

from layershift.corpora import checks
from layershift.corpora.account import KEPT, Doubt
from layershift.corpora.records import Text
from layershift.disk import read_json, read_rows
from layershift.stages.by_domain import Rows, write_tables
from layershift.stages.check_sample import DATA_CHECKS, CheckSample
from layershift.stages.job import Job


def run(settings: CheckSample, job: Job) -> None:
    write_tables(settings, job, _rows)


def _rows(settings: CheckSample, job: Job) -> Rows:
    counts = read_json(job.input("counts"))
    texts = [
        Text(row["text"], row["source"], None, str(row.get("group", number)))
        for number, row in enumerate(read_rows(job.input("texts")))
    ]
    unused = [{"check": "unused_label", "label": name} for name in counts.get("unused_labels", ())]
    doubts = {kind: Doubt(*each) for kind, each in counts.get("doubts", {}).items()}
    of_source = (*checks.dropped(_outcomes(counts)), *unused, *checks.doubts(doubts))
    rows = [
        *(row | {"name": settings.sources[settings.domain]} for row in of_source),
        *checks.of_sample(texts),
    ]
    return {DATA_CHECKS.name: [{"use": "domain", "name": settings.domain, **row} for row in rows]}


def _outcomes(counts: dict[str, Any]) -> Counter[str]:
    """The language was checked on a part of the texts, whose share then stands for all."""
    outcomes = Counter(counts["dropped"])
    foreign = outcomes.pop("other_language", 0)
    rest = counts["read"] - outcomes.total()
    if foreign:
        outcomes["other_language"] = round(rest * foreign / (foreign + counts["in_language"]))
    outcomes[KEPT] = rest - outcomes["other_language"]
    return outcomes
