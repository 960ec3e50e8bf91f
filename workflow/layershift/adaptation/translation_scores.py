"""BLEU and chrF from counts per sentence, so that a bootstrap needs only their sums."""

from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.metrics.helpers import extract_all_char_ngrams

_BLEU_ORDER = 4


def counts(texts: Sequence[str], references: Sequence[str]) -> np.ndarray:
    """[sentences, counts]: BLEU's two lengths, matches and totals, then chrF's."""
    bleu, rows = BLEU(force=True, effective_order=True), []
    for text, reference in zip(texts, references, strict=True):
        score = bleu.sentence_score(text, [reference])
        lengths = [score.sys_len, score.ref_len]
        rows.append([*lengths, *score.counts, *score.totals, *_character_counts(text, reference)])
    return np.array(rows)


def scores(rows: np.ndarray) -> dict[str, float]:
    """As sacrebleu gives them for the whole corpus, under its defaults."""
    parts = np.split(rows.sum(axis=0).astype(int), np.cumsum([2, _BLEU_ORDER, _BLEU_ORDER]))
    lengths, matches, totals = (part.tolist() for part in parts[:3])
    bleu = BLEU.compute_bleu(matches, totals, *lengths, smooth_method="exp").score
    return {"bleu": bleu, "chrf": _chrf(parts[3].reshape(-1, 3))}


def _character_counts(text: str, reference: str) -> list[int]:
    """For each order: the n-grams of the text, those of the reference, and the matches."""
    orders = (extract_all_char_ngrams(side, CHRF.CHAR_ORDER) for side in (text, reference))
    return [
        count
        for written, wanted in zip(*orders, strict=True)
        for count in (written.total() if wanted else 0, wanted.total(), (written & wanted).total())
    ]


def _chrf(orders: np.ndarray) -> float:
    """The F-score of the mean precision and recall, over the orders that both sides have."""
    written, wanted, matches = orders[orders[:, :2].all(axis=1)].T
    if not matches.any():
        return 0.0
    precision, recall, weight = (matches / written).mean(), (matches / wanted).mean(), CHRF.BETA**2
    return 100 * (1 + weight) * precision * recall / (weight * precision + recall)
