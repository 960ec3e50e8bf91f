"""Taggers and multi-label heads give what transformers gives, from the model to the findings."""

import json

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from seqeval.metrics import f1_score

import layershift
import tagging
import tiny
from layershift import Encoder, InputError
from layershift.encoding.heads.finding import head_or_tagger
from layershift.encoding.heads.task import stated_task
from simulated import score

OLD, NEW = tagging.sentences(120), tagging.sentences(80, 1, unseen=0.6)


def tags_of(folder, sentences):
    model = transformers.AutoModelForTokenClassification.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    for words in sentences:
        inputs = tokenizer(" " + " ".join(words), return_tensors="pt")
        starts = np.cumsum([1, *(len(word) + 1 for word in words[:-1])])
        # A token may begin with the space before its word.
        firsts = [min({*map(inputs.char_to_token, (n - 1, n))} - {None}) for n in starts.tolist()]
        with torch.no_grad():
            yield model(inputs["input_ids"]).logits[0, firsts].numpy()


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "modernbert", "gpt2"])
def test_a_words_logits_are_those_of_its_first_subword(family, tmp_path):
    folder, sentences = tagging.build_tagger(family, tmp_path), [["The", "Nurse", "zzq"], ["ok"]]
    found = head_or_tagger(Encoder(folder), "entities", None).read(
        list(map(" ".join, sentences)), True
    )
    assert found.places.tolist() == [[0, 0, 3], [0, 4, 9], [0, 10, 13], [1, 0, 2]]
    assert found.logits == pytest.approx(np.concatenate([*tags_of(folder, sentences)]), abs=1e-4)
    assert stated_task(str(folder)) == "entities"


def test_a_long_text_is_tagged_whole_and_its_vectors_ignore_case(tmp_path):
    tagger = head_or_tagger(Encoder(tagging.build_tagger("roberta", tmp_path)), "entities", None)
    found = tagger.read(["go " * 200 + "on", "The Pond, ok", "the pond, ok"], is_tokenised=False)
    assert np.bincount(found.places[:, 0]).tolist() == [201, 4, 4]
    assert found.vectors[-8:-4] == pytest.approx(found.vectors[-4:], abs=1e-5)


def test_raw_texts_get_the_entities_of_the_pipeline(tagger, tmp_path):
    raw = [f"{' '.join(words)}, pond's." for words in NEW[0]]
    found = layershift.assess(tagger, *OLD, {"raw": raw})
    pipeline = transformers.pipeline("ner", tagger, aggregation_strategy="first")
    expected = [[[e["start"], e["end"], e["entity_group"]] for e in own] for own in pipeline(raw)]
    assert list(map(json.loads, found.tables["predictions"]["predicted"])) == expected
    assert "<mark>" in found.save(tmp_path / "report.html").read_text()


def test_a_taggers_labels_come_back_as_lists_or_on_a_sheet(tagger):
    found = layershift.assess(tagger, *OLD, {"new": NEW[0]})
    said = [[tagging.TAGS[n] for n in own.argmax(axis=1)] for own in tags_of(tagger, NEW[0])]
    sheet = found.to_label(80)
    sheet["label"] = [" ".join(NEW[1][row]) for row in sheet["row"]]
    for labels in ({"new": NEW[1]}, sheet):
        measured = found.with_labels(labels)
        assert measured.verdicts["new"].now["f1"].value == pytest.approx(f1_score(NEW[1], said))
    assert measured.verdicts["new"].loss == "does worse"
    with pytest.warns(UserWarning, match="taken to be unlabelled"):
        unseen = found.with_labels({"new": [["O"] * len(words) for words in NEW[0]]})
    assert unseen.verdicts["new"].basis == "estimated"
    with pytest.raises(InputError, match="give one label to a text"):
        measured.train()
    with pytest.raises(InputError, match=r"texts\[0\]: the text has .* tags for 1"):
        layershift.assess(tagger, OLD[0], [["B-PER"], *OLD[1][1:]], {"new": NEW[0]})


@pytest.mark.parametrize("stated", [{"problem_type": "multi_label_classification"}, {}])
def test_a_multi_label_head_predicts_each_class_above_one_half(stated, tmp_path):
    folder = tiny.build_classifier("bert", tmp_path, ("a", "b", "c"), **stated)
    (old, _), (new, _) = tiny.topics(60), tiny.topics(30, seed=1)
    marks = pd.DataFrame(np.random.default_rng(0).integers(2, size=(90, 3)), columns=[*"abc"])
    lists = [set(marks.columns[row == 1]) for row in marks[60:].to_numpy()]
    task = None if stated else "multi_label"
    found = layershift.assess(
        folder, old, marks[:60], {"n": new}, new_labels={"n": lists}, task=task
    )
    pipeline = transformers.pipeline("text-classification", folder, function_to_apply="sigmoid")
    expected = [{r["label"] for r in own if r["score"] > 0.5} for own in pipeline(new, top_k=None)]
    assert [set(json.loads(cell)) for cell in found.tables["predictions"]["predicted"]] == expected
    right = sum(len(a & b) for a, b in zip(lists, expected, strict=True))
    assert score(found.tables, "measured", "recall")["value"] == pytest.approx(
        right / sum(map(len, lists))
    )


def test_a_task_that_the_model_cannot_do_is_refused(classifier, model_folder):
    with pytest.raises(InputError, match="no token classification head"):
        layershift.assess(classifier, *OLD, {"new": NEW[0]}, task="entities")
    with pytest.raises(InputError, match="needs a model with a head"):
        head_or_tagger(Encoder(model_folder("bert")), "multi_label", None)
