"""A shallow classifier that can learn only a dataset's shortcuts, for debiasing against."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.stats import binomtest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

from layershift import segmentation
from layershift.errors import InputError

Examples = Sequence[dict[str, Any]]

_FOLDS = 5
_LEAST_PROBABILITY = 1e-4  # a product of experts cannot outvote a certainty


class WeakModel:
    """Logistic regression on the TF-IDF of words and pairs of words."""

    def __init__(self, train: Examples, reads: str, seed: int) -> None:
        self._train, self._reads, self._seed = train, reads, seed
        self._labels = [example["label"] for example in train]
        if reads == "pair" and not any(example.get("pair") for example in train):
            raise InputError("`debias` reads the pair, and the texts have none. Set `pair_column`.")
        distinct = set(zip(self._labels, self._texts(train, reads), strict=True))
        label, count = Counter(label for label, _ in distinct).most_common()[-1]
        if count < _FOLDS or len(set(self._labels)) < 2:
            raise InputError(
                f"`debias` needs two labels or more with {_FOLDS} distinct texts each, and "
                f"{label!r} has {count}. Add texts, or drop it with `labels`."
            )
        counts = TfidfVectorizer(
            tokenizer=segmentation.tokens, token_pattern=None, ngram_range=(1, 2)
        )
        self._model = make_pipeline(counts, LogisticRegression(max_iter=1000))
        self._model.fit(self._texts(train, reads), self._labels)

    def log_probabilities(self) -> np.ndarray:
        """[training examples, sorted labels], each from a model that never saw that text.

        On its own training set the model would be right by memory, not by a shortcut.
        """
        texts = self._texts(self._train, self._reads)
        folds = StratifiedGroupKFold(_FOLDS, shuffle=True, random_state=self._seed)
        held_out = cross_val_predict(
            self._model, texts, self._labels, groups=texts, cv=folds, method="predict_proba"
        )
        return np.log(held_out.clip(min=_LEAST_PROBABILITY))

    def scores(self, datasets: Mapping[str, Examples]) -> Iterator[dict[str, Any]]:
        """Accuracy with Wilson's 95% interval, beside that of always giving the commonest label."""
        for dataset, examples in datasets.items():
            gold = [example["label"] for example in examples]
            right = int((self._model.predict(self._texts(examples, self._reads)) == gold).sum())
            low, high = binomtest(right, len(gold)).proportion_ci(method="wilson")
            majority = Counter(gold).most_common(1)[0][1] / len(gold)
            yield dict(
                dataset=dataset, accuracy=right / len(gold), low=low, high=high, majority=majority
            )

    @staticmethod
    def _texts(examples: Examples, reads: str) -> list[str]:
        sides = ("text", "pair") if reads == "both" else (reads,)
        return [" ".join(example.get(side) or "" for side in sides) for example in examples]
