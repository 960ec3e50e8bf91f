"""Checks on whether a score shows what the layer holds, or only what the probe can learn."""

import itertools
import math
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import log_expit, logsumexp

from layershift.probing.examples import Examples, Labels

# The shares of the training set after which Voita and Titov train the next probe.
_PORTIONS = (0.001, 0.002, 0.004, 0.008, 0.016, 0.032, 0.0625, 0.125, 0.25, 0.5, 1.0)


def control_task(examples: Examples, frequencies: Counter[Labels], seed: int) -> Examples:
    """Hewitt and Liang 2019: each word type gets one random label, as frequent as the real ones.

    Only memorising the words solves it. The label depends on the seed and the words alone, so it
    is the same in every dataset.
    """
    labels, weights = zip(*sorted(frequencies.items()), strict=True)
    label_of = {
        words: random.Random(f"{seed}\0{words}").choices(labels, weights)[0]
        for words in {item.words for item in examples.items}
    }
    return replace(examples, items=[replace(i, labels=label_of[i.words]) for i in examples.items])


def online_code_length(
    train: Examples,
    labels: list[str],
    fit_and_predict: Callable[[Examples, Examples], np.ndarray],
    seed: int,
) -> tuple[float, float]:
    """Voita and Titov 2020: the bits to send the labels block by block, and the compression.

    Each block is coded by a probe trained on the blocks before it, and the first uniformly. The
    sigmoid outputs are normalised to one distribution. An example sends its first label, if any.
    """
    train = replace(train, items=[replace(i, labels=i.labels[:1]) for i in train.items if i.labels])
    sentences, uniform = train.shuffled_sentences(seed), math.log2(len(labels))
    cuts = sorted({math.ceil(portion * len(sentences)) for portion in _PORTIONS})
    bits = uniform * len(train.only(sentences[: cuts[0]]))
    for start, stop in itertools.pairwise(cuts):
        block = train.only(sentences[start:stop])
        log_outputs = log_expit(fit_and_predict(train.only(sentences[:start]), block))
        log_p = log_outputs - logsumexp(log_outputs, axis=1, keepdims=True)
        bits -= float(log_p[block.indicator(labels)].sum()) / math.log(2)
    return bits, uniform * len(train) / bits


def centre_of_gravity(weights: np.ndarray, layers: Sequence[int] = ()) -> float:
    """Tenney, Das and Pavlick 2019: the mean layer under a mix's weights."""
    return float(weights @ np.array(layers or range(len(weights))))
