import numpy as np
import pytest
import sacrebleu
from sklearn.metrics import f1_score, recall_score, roc_auc_score

import tiny
from layershift.adaptation import metrics


def test_scores_agree_with_scikit_learn_and_sacrebleu(make, monkeypatch):
    rng = np.random.default_rng(0)
    gold, probabilities = rng.integers(3, size=99), rng.dirichlet([1, 1, 1], 99)
    scores = metrics.FAMILIES["classes"](np.c_[gold, probabilities])
    assert scores["auroc"] == pytest.approx(roc_auc_score(gold, probabilities, multi_class="ovr"))
    assert scores["macro_f1"] == pytest.approx(
        f1_score(gold, probabilities.argmax(1), average="macro")
    )
    by_class = metrics.scoring("classes", "abc", rows := np.c_[gold, probabilities])(rows)
    for name, theirs in (("f1", f1_score), ("recall", recall_score)):
        expected = theirs(gold, probabilities.argmax(1), average=None)
        assert [by_class[f"{name}:{label}"] for label in "abc"] == pytest.approx(expected)
    model, references = make("t5", "seq2seq"), tiny.texts("garden", 9)
    written = [*(text.replace("the", "a", 1) for text in references[2:]), "", "rose"]
    references = [*references[2:], "a pond", "a"]
    task = model.tasks["seq2seq"]
    monkeypatch.setattr(type(task.backbone.tokenizer), "batch_decode", lambda *_, **__: written)
    with model.testing():
        rows = task.outcomes([{"text": "ok", "label": text} for text in references])
    scores = metrics.FAMILIES["translation"](rows)
    assert scores["bleu"] == pytest.approx(sacrebleu.corpus_bleu(written, [references]).score)
    assert scores["chrf"] == pytest.approx(sacrebleu.corpus_chrf(written, [references]).score)


def test_a_difference_is_paired_by_example_and_widened_by_seeds():
    losses = np.c_[np.random.default_rng(0).gamma(2, size=200), np.ones(200)]
    worse = [losses + np.array([shift, 0]) for shift in (0.01, -0.3, 0.35)]
    [tight] = metrics.differences("loss", worse[:1], [losses], 0)
    [loose] = metrics.differences("loss", worse, [losses], 0)
    assert (tight["low"], tight["high"]) == pytest.approx((0.01, 0.01))
    assert loose["low"] < 0 < loose["value"] < loose["high"]


def test_the_bootstrap_pairs_seeds_and_resamples_whole_groups():
    def width(*runs, **options):
        [row] = metrics.differences("loss", *runs, 0, **options)
        return row["high"] - row["low"]

    ones = np.ones((200, 2))
    lucky = [ones + np.array([luck, 0]) for luck in (0, 1, 2)]
    better = [rows - np.array([0.1, 0]) for rows in lucky]
    assert width(better, lucky, is_paired=True) < 1e-9 and width(better, lucky) > 1
    effects = np.random.default_rng(0).normal(size=20)  # each of ten texts
    clustered = [ones + np.c_[np.repeat(effects, 10), np.zeros(200)]]
    expected = 2 * 1.96 * effects.std() / 20**0.5
    assert width(clustered, [ones], groups=np.arange(200) // 10) == pytest.approx(
        expected, rel=0.15
    )
    assert width(clustered, [ones]) < expected / 2
