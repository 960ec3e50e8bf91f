import io
import json
from collections import Counter

import h5py
import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import f1_score

from layershift import InputError
from layershift.config import Probe, Source, Training
from layershift.corpora.annotated.sentence import Sentence, Target
from layershift.probing import baselines, controls
from layershift.probing.classification import probe_texts
from layershift.probing.datasets import account, read_examples
from layershift.probing.edge_probe import EdgeProbe, _Dropout
from layershift.probing.edges import probe_edges
from layershift.probing.examples import Example, Examples, arrange, from_sentences
from layershift.probing.results import Results
from layershift.probing.scores import Scorer, choices, intervals
from layershift.probing.spans import LayerStates, SpanData
from layershift.probing.training import PRESETS, recipe_of

LABELS = ["a", "b", "c"]


def examples(labels, words=None, per_sentence=1, origin="train"):
    words = words or map(str, range(len(labels)))
    return Examples(
        origin,
        [
            Example(n // per_sentence, ((n % per_sentence, n % per_sentence + 1),), word, (label,))
            for n, (label, word) in enumerate(zip(labels, words, strict=True))
        ],
    )


def planted(name, sentences, seed):
    """Words of two subwords. Layer 0 is noise; layer 1 has each word's label in the last one."""
    rng, words = np.random.default_rng(seed), 4 * sentences
    gold = rng.integers(3, size=words)
    states = rng.normal(size=(2, 2 * words, 8)).astype("f4")
    states[1, 2 * np.arange(words) + 1, gold] += 8
    file = h5py.File(io.BytesIO(), "w")
    file["states"] = states
    file["word_offsets"] = np.arange(0, 2 * words + 1, 2)
    file["sentence_offsets"] = np.arange(0, words + 1, 4)
    return examples([LABELS[g] for g in gold], [f"{name}{n}" for n in range(words)], 4, name), file


def run(test_seed=1, **settings):
    made = {"train": planted("train", 80, 0), "test": planted("test", 40, test_seed)}
    results = Results(arrange({k: v[0] for k, v in made.items()}, False, 0), "pos")
    source = {"corpus": "ewt-dev"}
    probe = Probe(name="p", task="pos", train=source, test=[{"name": "t", **source}], **settings)
    probe_edges(probe, results, {k: v[1] for k, v in made.items()}, lambda *_: None)
    return pd.DataFrame(results.rows).fillna({"label": ""})


@pytest.fixture(scope="module")
def scores():
    rows = run(seeds=[0], controls=["control_task", "description_length", "layer_mix"])

    def scores(method, metric, dataset="test"):
        query = "method == @method and metric == @metric and dataset == @dataset and label == ''"
        return rows.query(query)["value"].tolist()

    return scores


@pytest.mark.xdist_group("planted")
class TestOnPlantedLabels:
    def test_a_probe_finds_them_only_where_they_are(self, scores):
        noise, signal = scores("probe", "micro_f1")
        assert noise < 0.5 and signal > 0.97

    def test_the_control_task_cannot_be_solved_from_them(self, scores):
        noise, signal = scores("probe", "selectivity")
        assert abs(noise) < 0.2 and signal > 0.5

    def test_they_shorten_the_online_code(self, scores):
        noise, signal = scores("probe", "compression", "train")
        assert noise < 1.05 and signal > 3

    def test_the_mix_leans_to_their_layer(self, scores):
        weights = scores("layer_mix", "mix_weight", "train")
        assert sum(weights) == pytest.approx(1) and weights[1] > 0.55
        assert scores("layer_mix", "centre_of_gravity", "train") == pytest.approx([weights[1]])


def test_the_test_set_has_no_say_in_training_and_seeds_do():
    settings = {"seeds": [0, 1], "training": {"max_epochs": 3}}
    a, b = (
        run(seed, **settings).query("dataset == 'dev' and method == 'probe'") for seed in (1, 2)
    )
    assert a["value"].tolist() == b["value"].tolist()
    assert a.query("seed == 0")["value"].tolist() != a.query("seed == 1")["value"].tolist()


def test_spans_are_pooled_by_attention_over_their_own_subwords():
    file = planted("x", 2, 0)[1]
    pairs = [(0, ((0, 1), (1, 4))), (1, ((0, 3), (1, 2))), (1, ((0, 3), (3, 4)))]
    items = [Example(sentence, spans, "", ("a",)) for sentence, spans in pairs]
    batch = SpanData(Examples("x", items), LayerStates(file, 1), LABELS).batch([1, 0])
    probe = EdgeProbe(torch.Size([8]), spans=2, labels=3).eval()

    def pooled(pooler, sentence, start, stop):
        rows = slice(8 * sentence + 2 * start, 8 * sentence + 2 * stop)
        subwords = pooler.project(torch.from_numpy(file["states"][1, rows]))
        return (pooler.attend(subwords).softmax(0) * subwords).sum(0)

    expected = [
        torch.cat(
            [pooled(pooler, n, *span) for pooler, span in zip(probe.poolers, spans, strict=True)]
        )
        for n, spans in (pairs[1], pairs[2], pairs[0])
    ]
    torch.testing.assert_close(probe(batch), probe.classify(torch.stack(expected)))


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = _Dropout(0.2)(torch.ones(501, 499))
    assert (dropped == 0).float().mean() == pytest.approx(0.2, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.01)


def test_the_papers_preset_can_be_changed_key_by_key():
    assert (PRESETS["paper"].learning_rate, PRESETS["paper"].max_epochs) == (1e-4, 3)
    changed = recipe_of(Training(preset="paper", max_epochs=9))
    assert (changed.learning_rate, changed.max_epochs) == (1e-4, 9)


def test_scores_agree_with_scikit_learn_and_an_unseen_label_is_a_miss():
    rng = np.random.default_rng(0)
    test, logits = (
        examples(rng.choice([*LABELS, "new"], 200).tolist(), per_sentence=4),
        rng.normal(size=(200, 3)),
    )
    found = {
        (r.get("label"), r["metric"]): r["value"] for r in Scorer(test, LABELS, "ner").rows(logits)
    }
    gold, predicted = test.indicator([*LABELS, "new"]), np.pad(logits > 0, ((0, 0), (0, 1)))
    for average in ("micro", "macro"):
        assert found[None, f"{average}_f1"] == pytest.approx(
            f1_score(gold, predicted, average=average)
        )
    assert found["b", "f1"] == pytest.approx(f1_score(gold[:, 1], predicted[:, 1]))
    assert found["new", "recall"] == 0
    told = account({"train": examples(LABELS), "test": test}, {"test": Counter(X=2)})
    statuses = {(row["label"], row["status"], row["targets"]) for row in told}
    assert {("new", "unseen", gold[:, 3].sum()), ("X", "dropped", 2)} <= statuses


def test_saying_no_to_every_pair_has_high_micro_f1_and_no_positive_f1():
    pairs = examples([*"0" * 9, "1"])
    rows = Scorer(pairs, ["0", "1"], "coref").rows(baselines.majority(pairs, pairs, ["0", "1"]))
    found = {row["metric"]: row["value"] for row in rows if "label" not in row}
    assert (found["micro_f1"], found["positive_f1"]) == (0.9, 0)


def test_the_word_baseline_recalls_words_and_falls_back_to_the_majority():
    train, test = examples("aaabbc", "xxyzzz"), examples("aaa", "zxq")
    assert baselines.word_majority(train, test, LABELS).argmax(1).tolist() == [1, 0, 0]


def test_intervals_have_the_binomial_width_and_ties_are_paired():
    def counts(wrong):
        right = ~np.isin(np.arange(400), wrong)
        return np.stack([right, ~right, ~right], axis=-1).astype(int)[None, :, None]

    layers = [counts(range(80)), counts(range(1, 83)), counts(range(95))]
    rows = list(intervals(np.array(layers), seed=0))
    assert [(r["best"], r["tied"]) for r in rows] == [(True, True), (False, True), (False, False)]
    assert (rows[0]["low"], rows[0]["high"]) == pytest.approx((0.8 - 0.039, 0.8 + 0.039), abs=0.008)


def test_a_rare_class_does_not_drag_the_interval_of_a_perfect_score():
    test = examples("a" * 30 + "b" * 30 + "c")
    counts = Scorer(test, LABELS, "classify").headline_counts(test.indicator(LABELS))
    rows = list(intervals(np.array([[counts]] * 3), seed=0))
    assert [(row["low"], row["best"]) for row in rows] == [(1, False), (1, True), (1, False)]


def test_having_no_label_can_be_right():
    data = Examples("x", [Example(n, (), w, tuple(w.strip("-"))) for n, w in enumerate("--ab-")])
    scorer = Scorer(data, LABELS, "spans")
    assert scorer.accuracy(baselines.word_majority(data, data, LABELS)) == 1
    assert scorer.accuracy(baselines.majority(data, data, LABELS)) == 0.6


def test_a_group_is_never_in_both_train_and_dev_and_repeats_are_counted(write):
    rows = "".join(f"c{n % 10},{'ab'[n % 2]},text number {n}\n" for n in range(60))
    path = write("a.csv", f"who,label,text\n{rows}")
    source = Source(files=[str(path)], label_column="label", group_column="who")
    data = read_examples("train", source, "classify", None).examples
    arranged = arrange({"train": data, "test": data}, False, 0)
    train, dev = ({item.document for item in arranged[name].items} for name in ("train", "dev"))
    assert len(dev) == 2 and not train & dev
    repeats = {row["dataset"]: row["also_in_train"] for row in account(arranged, {})}
    assert repeats == {"train": 0, "dev": 0, "test": 48}


def test_dev_is_cut_from_train_by_sentence_and_tests_can_be_matched():
    given = {
        name: examples("ab" * n, per_sentence=4)
        for name, n in [("train", 80), ("big", 99), ("small", 10)]
    }
    arranged = arrange(given, match_tests=True, seed=0)
    train, dev = ({item.sentence for item in arranged[name].items} for name in ("train", "dev"))
    assert (len(train), len(dev), train & dev) == (34, 6, set())
    assert 20 == len(arranged["small"]) <= len(arranged["big"]) < 24


def test_the_control_label_belongs_to_the_word_and_follows_the_frequencies():
    words = [str(n) for n in range(2000)]
    a, b = (
        controls.control_task(examples("a" * 2000, w), Counter({("a",): 3, ("b",): 1}), 0)
        for w in (words, words[::-1])
    )
    assert [item.labels for item in a.items] == [item.labels for item in b.items][::-1]
    assert a.label_counts()["a"] == pytest.approx(1500, abs=70)


def test_a_probe_that_knows_nothing_codes_uniformly():
    def ignorant(seen, block):
        assert {item.sentence for item in seen.items}.isdisjoint(i.sentence for i in block.items)
        return np.zeros((len(block), 2))

    assert controls.online_code_length(
        examples("ab" * 50), ["a", "b"], ignorant, 0
    ) == pytest.approx((100, 1))


def test_targets_on_one_span_become_one_example_with_several_labels():
    sentence = Sentence(["Go"], [Target(((0, 1),), "a"), Target(((0, 1),), "b")], "")
    assert from_sentences("x", [sentence]).indicator(LABELS).tolist() == [[True, True, False]]


def test_the_text_probe_reads_the_vectors_and_tfidf_the_words(tmp_path):
    rng, gold = np.random.default_rng(0), np.arange(120) % 2
    data = examples([LABELS[g] for g in gold], [f"{['bad', 'good'][g]} one" for g in gold])
    results = Results(arrange({"train": data, "test": data}, False, 0), "classify")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["cls"] = np.stack([np.ones((120, 4)), rng.normal(size=(120, 4)) + 6 * gold[:, None]])
        file["truncated"] = np.zeros(120, dtype=bool)
        file.attrs["poolings"] = ["cls"]
        probe_texts(results, {"train": file}, ["auto"], lambda *_: None)
    rows = pd.DataFrame(results.rows).query("dataset == 'test' and metric == 'macro_f1'")
    assert list(rows["method"]) == ["majority", "tfidf", "probe", "probe"]
    assert list(rows["value"]) == pytest.approx([1 / 3, 1, 1 / 3, 1])


def test_exactly_one_class_is_chosen():
    assert choices(np.array([[0.5, 0.5], [0.1, 0.9]])).tolist() == [[1, -1], [-1, 1]]


@pytest.mark.parametrize(
    ("name", "content", "task", "message"),
    [
        ("a.csv", "text,topic\nsome words here,x\n", "classify", r"a.csv:2.*`label_column`"),
        ("a.txt", "a O\n", "ner", "no labels for the task 'ner'"),
        (
            "a.jsonl",
            json.dumps({"text": "a", "targets": [{"span1": [0, 1], "label": "x"}]}),
            "spans",
            "needs two",
        ),
    ],
)
def test_data_that_cannot_train_a_probe_is_told_why(write, name, content, task, message):
    with pytest.raises(InputError, match=message):
        source = Source(files=[str(write(name, content))])
        data = read_examples("train", source, task, None).examples
        Results({"train": data, "dev": data}, task)
