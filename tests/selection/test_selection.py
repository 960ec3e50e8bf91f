import json
import math
import random
import sys
from collections import Counter
from typing import get_args

import numpy as np
import pytest

import tiny
from layershift import Encoder, InputError
from layershift.cli.main import main
from layershift.config import SCORERS, ScorerName
from layershift.corpora.bare import bare_words
from layershift.corpora.records import Text
from layershift.selection import output, ranking
from layershift.selection.layers import LayerReader
from layershift.selection.ngrams import BigramModel, word_ids
from layershift.selection.recovery import precisions
from layershift.selection.scorers import CrossFitted, hashes, scorers, weight

TARGET, HIDDEN = tiny.texts("clinic", 140)[:40], tiny.texts("clinic", 140)[40:]
POOL = [*tiny.texts("garden", 200), *HIDDEN, *tiny.texts("chat", 200)]


def texts(strings):
    return [Text(text, f"a.txt:{line}", None, text) for line, text in enumerate(strings, start=1)]


def rank(name, pool=POOL, top=100, read=None, seed=0):
    scorer = scorers(seed)[name]
    return ranking.rank(lambda: texts(pool), texts(TARGET), scorer, scorer.read or read, top, seed)


def share_found(ranked):
    return np.mean([text.text in HIDDEN for _, text in ranked.best])


@pytest.fixture(scope="module")
def wide_model(tmp_path_factory):
    """Random word vectors tell words apart only if they have room to be nearly orthogonal."""
    return str(tiny.build_model("bert", tmp_path_factory.mktemp("wide"), hidden_size=256))


@pytest.mark.parametrize("name", [name for name in scorers(0) if name != "random"])
def test_each_scorer_finds_the_hidden_domain_and_lists_the_best_first(name, wide_model):
    ranked = rank(name, read=LayerReader(wide_model, 0, "mean"))
    assert share_found(ranked) > 0.9
    signed = [scorers(0)[name].sign * score for score, _ in ranked.best + ranked.worst]
    assert signed == sorted(signed, reverse=True)
    assert len(ranked.pool_stats.scores()) == len(POOL)


def test_the_random_scorer_finds_a_fair_share_and_follows_the_seed():
    first, second = rank("random"), rank("random", seed=1)
    assert 0.08 < share_found(first) < 0.32 and first.best != second.best


def test_neither_the_pools_order_nor_repeats_nor_blocks_change_a_selection(monkeypatch):
    def chosen(pool):
        return [(round(score, 9), text.text) for score, text in rank("moore_lewis", pool, 20).best]

    monkeypatch.setattr(ranking, "sample_size", lambda scorer: 90)
    whole = chosen(POOL)
    monkeypatch.setattr(ranking, "_BLOCK", 7)
    assert chosen(random.Random(0).sample(POOL * 2, 2 * len(POOL))) == whole


def test_the_bigram_model_sums_to_one_and_matches_its_formula():
    model, [[a, b, c]] = BigramModel(word_ids(["a b", "a b", "a c"])), word_ids(["a b c"])
    for before in (a, c, 0, 12345):
        words = np.array([a, b, c, 0, 777], dtype=np.uint64)
        *seen, unseen = model.probabilities(np.full(5, before, dtype=np.uint64), words)
        assert sum(seen) + 100_000 * unseen == pytest.approx(1)

    def chance(pair, followers, before, count):
        unigram = (count - 0.75 + 0.75 * 4 / 100_004) / 9
        return (pair - 0.75 + 0.75 * followers * unigram) / before

    expected = -math.log(chance(3, 1, 3, 3) * chance(2, 2, 3, 2) * chance(2, 1, 2, 3)) / 3
    assert model.cross_entropy(word_ids(["z", "A  b"]))[1] == pytest.approx(expected)


def test_moore_lewis_prefers_what_is_particular_and_perplexity_what_is_common():
    target = word_ids(["the end"] * 6 + ["acute dose"] * 3)
    pool, candidates = word_ids(["the end"] * 9), word_ids(["the end", "acute dose"])
    assert scorers(0)["perplexity"].fit(target, pool)(candidates).argmin() == 0
    assert scorers(0)["moore_lewis"].fit(target, pool)(candidates).argmin() == 1


def test_no_text_is_scored_by_a_classifier_that_saw_it():
    rng, scorer = np.random.default_rng(0), scorers(0)["embedding_classifier"]
    target, seen, fresh = (rng.normal(size=(n, 400)) for n in (100, 200, 200))
    keys = hashes([str(n) for n in range(200)], 0)
    score = CrossFitted(scorer, target, seen, keys)
    assert abs(score(seen, keys).mean() - score(fresh, keys).mean()) < 0.1
    leaky = scorer.fit(target, seen)
    assert leaky(seen).mean() < leaky(fresh).mean() - 0.2


def test_weights_are_clipped_odds():
    assert [weight(math.log(p / (1 - p))) for p in (0.75, 0.999, 1e-9)] == pytest.approx(
        [3, 10, 0.1]
    )
    assert weight(1e6) == 10


def test_the_tables_count_every_text_once():
    ranked = rank("perplexity")
    for rows in (list(output.histogram(ranked, is_logarithmic=True)), list(output.origins(ranked))):
        assert (sum(r["pool"] for r in rows), sum(r["selected"] for r in rows)) == (500, 100)


def test_texts_of_the_target_are_pointed_out_and_translations_are_no_classes():
    pool = [text._replace(label=text.text[::-1]) for text in texts(POOL + TARGET[:3])]
    scorer = scorers(0)["moore_lewis"]
    ranked = ranking.rank(lambda: pool, texts(TARGET), scorer, scorer.read, 110, 0)
    assert "3 of the selected are in the target" in output.remarks(ranked, Counter())
    assert list(output.origins(ranked)) == [dict(file="a.txt", label="", pool=503, selected=110)]


def test_the_config_and_the_library_know_the_same_scorers():
    assert list(SCORERS) == list(scorers(0)) == list(get_args(ScorerName))
    assert all(
        SCORERS[name].reads_vectors == (own.read is None) for name, own in scorers(0).items()
    )


def test_a_layer_is_read_without_running_those_above_it(model_folder):
    folder = str(model_folder("bert"))
    whole = Encoder(folder).embed(TARGET, "mean")
    for layer, index in ((None, 2), (1, 1), (-1, 3)):
        np.testing.assert_allclose(LayerReader(folder, layer, "mean")(TARGET), whole[index])
    with pytest.raises(InputError, match="layers 0 to 3, not 4"):
        LayerReader(folder, 4, "mean")


def test_precision_is_the_domains_share_of_as_many_texts_as_are_hidden():
    rows = [
        {"text": text, "domain": domain, "split": n // 30}
        for domain in tiny.VOCABULARY
        for n, text in enumerate(tiny.texts(domain, 150))
    ]
    found = {}
    for name in ("classifier", "random"):
        features = scorers(0)[name].read([row["text"] for row in rows])
        found[name] = list(precisions(scorers(0)[name], features, rows, 0))
    assert [(row["precision"] > 0.9, row["n"]) for row in found["classifier"]] == [(True, 120)] * 3
    assert sum(row["precision"] for row in found["random"]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("written", "tokenised"),
    [("I can't, it's (so) BAD!", "i ca n't , it 's -lrb- so -rrb- bad !"), ("don’t", "do n 't")],
)
def test_bare_words_hide_how_a_text_was_tokenised(written, tokenised):
    assert bare_words(written) == bare_words(tokenised) != ""


def select(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["layershift", "select", *map(str, arguments)])
    with pytest.raises(SystemExit) as stop:
        main()
    return stop.value.code


def test_the_command_prints_json_lines_with_labels_and_counts_the_rest(write, monkeypatch, capfd):
    rows = [f"{text};{'NA' if text in HIDDEN else 'other'}" for text in POOL]
    pool = write("a pool.csv", "\n".join(["Body;Topic", *rows, ";x", rows[0]]))
    like = write("like.txt", "\n".join(TARGET))
    options = ["--scorer", "classifier", "--pool-option", "label_column=topic"]
    assert select(monkeypatch, pool, "--like", like, "--top", 7, *options) == 0
    printed, said = capfd.readouterr()
    found = [json.loads(line) for line in printed.splitlines()]
    assert Counter(row["label"] for row in found) == {"NA": 7}
    assert all(row["source"] == f"{pool}:{POOL.index(row['text']) + 2}" for row in found)
    assert said == "Selected 7 of 500 texts by classifier. Dropped: 1 blank, 1 repeated.\n"


@pytest.mark.parametrize(
    ("pool", "like", "options", "message"),
    [
        ("", TARGET, [], "The pool has no texts"),
        ("a b", TARGET[:2], [], "The target has 2 usable texts"),
        ("a b", TARGET, ["--layer", 3], "reads words"),
        ("a b", TARGET, ["--like-option", "tweet=true"], "Did you mean 'tweets'"),
    ],
)
def test_the_command_names_what_is_wrong(write, monkeypatch, pool, like, options, message):
    files = [write("pool.txt", pool), "--like", write("like.txt", "\n".join(like))]
    assert message in select(monkeypatch, *files, "--top", 1, "--scorer", "perplexity", *options)
