"""Collecting what one probe scores, as the rows of its tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from layershift.corpora.annotated.sentence import COREFERENT
from layershift.errors import InputError
from layershift.probing.examples import Examples
from layershift.probing.scores import Row, Scorer, intervals


class Results:
    """`datasets` holds train, dev and the tests. All but train are scored."""

    def __init__(self, datasets: Mapping[str, Examples], task: str) -> None:
        self.task, self.train = task, datasets["train"]
        self.labels = sorted(self.train.label_counts())
        for name in ("train", "dev") if task == "coref" else ():
            if COREFERENT not in datasets[name].label_counts():
                raise InputError(
                    f"No pair of mentions in its {name} set has the label {COREFERENT} "
                    "(coreferent). Add sentences, or map your label to it with `labels`."
                )
        if len(self.labels) < 2:
            raise InputError(
                f"The training set has only the labels {self.labels}, and a probe needs two. Check "
                "`labels` and `label_column`; `max_texts` takes a file's first texts."
            )
        self.scored = {name: examples for name, examples in datasets.items() if name != "train"}
        self.scorers = {
            name: Scorer(examples, self.labels, task) for name, examples in self.scored.items()
        }
        self.rows: list[Row] = []
        self._counts: dict[str, dict[int, list[np.ndarray]]] = defaultdict(
            lambda: defaultdict(list)
        )

    def add(self, dataset: str, method: str, scores: np.ndarray, **keys: Any) -> None:
        scorer = self.scorers[dataset]
        self.rows += [
            {"dataset": dataset, "method": method, **keys, **r} for r in scorer.rows(scores)
        ]
        if method == "probe":
            self._counts[dataset][keys["layer"]].append(scorer.headline_counts(scores > 0))

    def note(self, dataset: str, method: str, metric: str, value: float, **keys: Any) -> None:
        self.rows.append(dict(dataset=dataset, method=method, metric=metric, value=value, **keys))

    def interval_rows(self, seed: int) -> Iterator[Row]:
        for dataset, by_layer in self._counts.items():
            keys = {"dataset": dataset, "metric": self.scorers[dataset].headline}
            rows = intervals(np.array([*by_layer.values()]), seed)
            yield from (keys | row | {"layer": n} for n, row in zip(by_layer, rows, strict=True))
