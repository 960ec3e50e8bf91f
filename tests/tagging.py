"""Made-up sentences with entities, tiny taggers, and simulated predictions of several items."""

import random

import numpy as np
import torch
import transformers

import tiny
from layershift.assessment.inputs import Labelled, New
from layershift.assessment.items.results import AssessedItems
from layershift.assessment.new_labels import Label
from layershift.assessment.predictions import Predictions
from layershift.encoding.words import TaggedWords

TAGS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC", "B-MISC", "I-MISC"]
_ENTITIES = {
    "PER": ["gardener", "old nurse", "patient"],
    "LOC": ["pond", "green hedge"],
    "MISC": ["assay"],
}
_UNSEEN = {"PER": ["bro", "squad"], "LOC": ["stream", "lit vibe"], "MISC": ["meme"]}


def sentences(count, seed=0, unseen=0.0):
    """Lists of words and of tags. A share of the entities is `unseen` in training."""
    rng, found = random.Random(seed), {}
    while len(found) < count:
        pairs = []
        for _ in range(rng.randint(3, 7)):
            if rng.random() < 0.7:
                pairs.append((rng.choice(["the", "a", "waters", "trims", "binds", "low"]), "O"))
                continue
            kind = rng.choice(["PER", "PER", "LOC", "LOC", "MISC"])
            words = rng.choice((_UNSEEN if rng.random() < unseen else _ENTITIES)[kind]).split()
            pairs += [(word, f"{'I' if n else 'B'}-{kind}") for n, word in enumerate(words)]
        words, tags = zip(*pairs, strict=True)
        found[words] = list(tags)
    return list(map(list, found)), list(found.values())


def conll(words, tags):
    rows = (zip(*sentence, strict=True) for sentence in zip(words, tags, strict=True))
    return "\n".join("".join(f"{word} {tag}\n" for word, tag in each) for each in rows)


def build_tagger(family, folder, tags=TAGS, steps=0):
    ids = {name: number for number, name in enumerate(tags)}
    tiny.build_model(family, folder, id2label=dict(enumerate(tags)), label2id=ids)
    model = transformers.AutoModelForTokenClassification.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    optimiser = torch.optim.Adam(model.parameters(), lr=5e-3)
    for step in range(steps):
        words, true = sentences(16, 100 + step)
        inputs = tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt")
        labels = [
            [-100 if word is None else ids[own[word]] for word in inputs.word_ids(row)]
            for row, own in enumerate(true)
        ]
        optimiser.zero_grad()
        model(**inputs, labels=torch.tensor(labels)).loss.backward()
        optimiser.step()
    model.save_pretrained(folder)
    return folder


def simulated(count, seed=0, blind=0.0, head=TAGS):
    """A tagger that misses the entities of a share `blind` of the texts, which its vectors show.

    It gives the predictions, the texts, the true tags and the predicted ones.
    """
    rng, (words, tags) = np.random.default_rng(seed), sentences(count, seed)
    rows = np.repeat(range(count), list(map(len, words)))
    true = np.eye(len(TAGS))[[TAGS.index(tag) for own in tags for tag in own]]
    logits = 4 * true + rng.normal(size=true.shape)
    logits[rng.random(count)[rows] < blind, 0] += 12
    vectors = np.pad(3 * true, [(0, 0), (0, 9)]) + rng.normal(size=(len(rows), 16))
    ends = np.concatenate([np.cumsum([len(word) + 1 for word in own]) - 1 for own in words])
    places = np.c_[rows, ends - [len(word) for own in words for word in own], ends]
    features = rng.normal(size=(2, count, 8)) + blind
    predictions = Predictions(features, words=TaggedWords(places, logits, vectors))
    said = np.split(np.array(head)[logits.argmax(axis=1)], np.flatnonzero(np.diff(rows)) + 1)
    texts = [" ".join([*own[:-1], own[-1]]) for own in words]
    return predictions, texts, tags, [each.tolist() for each in said]


def assessed(old, new, task="entities", head=TAGS):
    labels = [" ".join(own) if isinstance(own, list) else own for own in old[2]]
    labelled = Labelled(old[0], labels, old[1], [f"old:{row}" for row in range(len(labels))])
    return AssessedItems(
        "it", labelled, [("new", New(new[0], new[1], {"text": new[1]}, 0))], head, task
    )


def given(tags, rows=None):
    """The labels of the domain `new`, by default of all its rows."""
    cells = (" ".join(own) if isinstance(own, list) else own for own in tags)
    is_given = (rows is None or row in rows for row in range(len(tags)))
    return {
        "new": [
            Label(cell, "sheet") if own else None for cell, own in zip(cells, is_given, strict=True)
        ]
    }
