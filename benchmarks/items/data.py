"""The corpora of the benchmark of taggers and multi-label heads, as texts with their items.

Each corpus's distinct texts are shuffled once. The first ones train a model, and the last ones are
assessed. The second opinion for entities was designed on bert-base-NER and on the first 500
sentences of the corpora, or of their dev sets, so none of those is assessed.
"""

import functools
from typing import NamedTuple

import numpy as np

from layershift.config import Source
from layershift.corpora.annotations import read_sentences
from layershift.corpora.duplicates import dedup_key
from layershift.corpora.item_cells import items_in
from layershift.corpora.items import Item, of_sentence
from layershift.corpora.texts import TextStream

SIZE, LOWER = 500, ".lower"
NER = [
    "uner-ewt-test",
    "uner-pud",
    "wikigold",
    "tweebank-ner-test",
    "wnut16-test",
    "wnut17-test",
    "btc-test",
]
EVENTS = ["colorado", "boston", "manila", "russia", "savar", "singapore"]
_COLUMNS = ("Information Type", "Information Source")


class Example(NamedTuple):
    text: str
    items: frozenset[Item]


def _sentences(corpus, task, **options):
    return [
        Example(*of_sentence(s)) for s in read_sentences(Source(corpus=corpus, **options), task)
    ]


def entities(corpus):
    return _sentences(corpus, "ner")


def upos(corpus):
    return _sentences(corpus, "pos", labels={"X": "X"})


def penn(corpus):
    """Only sentences in which every word has one of the shared tags."""
    found = _sentences(corpus, "pos", tags="penn")
    return [each for each in found if len(each.items) == len(each.text.split())]


def types(corpus):
    """Which types of entity does a sentence mention?"""
    return [Example(t, frozenset(Item(i.label) for i in own)) for t, own in entities(corpus)]


def intents(corpus):
    stream = TextStream(Source(corpus=corpus), is_verbatim=True)
    return [Example(t.text, items_in(t.label or "[]", t.text, "multi_label")) for t in stream]


def crisis(event):
    """A tweet's kind of information and its source, where either may be missing."""
    found, missing = {}, {"Not labeled": "[]", "Not applicable": "[]"}
    for column in _COLUMNS:
        source = Source(corpus=f"crisislex-t26-{event}", label_column=column, labels=missing)
        for text in TextStream(source):
            found.setdefault(text.text, set()).update({Item(text.label)} - {Item("[]")})
    return [Example(text, frozenset(items)) for text, items in found.items()]


@functools.cache
def examples(read, corpus):
    """Those to train on, and those to assess."""
    distinct = list({dedup_key(e.text): e for e in read(corpus.removesuffix(LOWER))}.values())
    rows = [distinct[n] for n in np.random.default_rng(0).permutation(len(distinct))]
    if corpus.endswith(LOWER):
        rows = [e._replace(text=e.text.lower()) for e in rows if len(e.text) == len(e.text.lower())]
    size = min(SIZE, len(rows) // 2)
    return rows[:-size][:2000], rows[-size:]
