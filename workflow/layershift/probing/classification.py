"""Linear probes on the pooled vectors of whole texts, beside a TF-IDF baseline."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import h5py
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from layershift import segmentation, store
from layershift.probing import baselines
from layershift.probing.examples import Examples
from layershift.probing.results import Results
from layershift.probing.scores import choices

# The inverse penalties tried on the dev set. Both kinds of features get as many trials.
_GRID_FOR_VECTORS = (0.001, 0.01, 0.1, 1.0)
_GRID_FOR_TFIDF = (0.1, 1.0, 10.0, 100.0)


def probe_texts(
    results: Results,
    files: Mapping[str, h5py.File],
    poolings: Sequence[str],
    progress: Callable[[int, int], None],
) -> None:
    """Nothing here is drawn at random, so the rows have no seed."""
    datasets = {"train": results.train, **results.scored}
    for name, examples in results.scored.items():
        results.add(name, "majority", baselines.majority(results.train, examples, results.labels))
    texts = {name: [item.words for item in examples.items] for name, examples in datasets.items()}
    tfidf = TfidfVectorizer(
        tokenizer=segmentation.tokens, token_pattern=None, ngram_range=(1, 2), sublinear_tf=True
    )
    _fit_and_score(results, "tfidf", tfidf, texts, _GRID_FOR_TFIDF)
    for name, examples in datasets.items():
        results.note(
            name,
            "probe",
            "truncated",
            _rows(files[examples.origin]["truncated"][:], examples).mean(),
        )
    pooling = store.poolings(files["train"], poolings)[0]
    stored = {name: store.Layers(file, pooling) for name, file in files.items()}
    for layer in stored["train"].numbers:
        progress(layer, len(stored["train"]))
        vectors = {
            name: _rows(stored[examples.origin][layer], examples)
            for name, examples in datasets.items()
        }
        _fit_and_score(results, "probe", StandardScaler(), vectors, _GRID_FOR_VECTORS, layer=layer)


def _rows(vectors: np.ndarray, examples: Examples) -> np.ndarray:
    return vectors[[item.sentence for item in examples.items]]


def _fit_and_score(
    results: Results,
    method: str,
    transformer: Any,
    inputs: Mapping[str, Any],
    grid: tuple[float, ...],
    **keys: int,
) -> None:
    transformer.fit(inputs["train"])
    features = {name: transformer.transform(values) for name, values in inputs.items()}
    gold = results.train.indicator(results.labels).argmax(axis=1)

    def scores(model: LogisticRegression, name: str) -> np.ndarray:
        return choices(model.predict_proba(features[name]))

    models = (LogisticRegression(C=c, class_weight="balanced", max_iter=300) for c in grid)
    fitted = (model.fit(features["train"], gold) for model in models)
    best = max(fitted, key=lambda model: results.scorers["dev"].score(scores(model, "dev") > 0))
    for name in results.scored:
        results.add(name, method, scores(best, name), **keys)
