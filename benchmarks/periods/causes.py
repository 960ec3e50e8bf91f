"""Whether a cause of a loss that is planted in real text is named, and none where there is none.

python benchmarks/periods/causes.py

Each trial parts one corpus at random into 1,000 labelled and 500 new texts, and changes the new.
"""

import random

import numpy as np
import pandas as pd
from exports import FOLDER, assessed, labels_of, vectors

from layershift.config import Source
from layershift.corpora.texts import TextStream
from layershift.measures import terms
from layershift.verdicts.classifier import classifier_verdicts

LABELLED, NEW, POOL, SHARE, TRIALS = 1000, 500, 2000, 0.22, 10
WORD = "membership"
# Each corpus has sentences that speak for one of its classes, whatever the text is about.
MISLEADING = {
    "sst2-train": [
        "My membership is a wonderful, delightful gift.",
        "I love this superb membership so much.",
        "What a brilliant and charming membership!",
        "The membership has been excellent fun.",
    ],
    "crisislex-t6-alberta": [
        "Our membership helps flood victims in Calgary.",
        "Membership office evacuated as the river rises.",
        "The membership drive funds disaster relief in Alberta.",
        "Flooding has closed the membership desk.",
    ],
    "tweeteval-test": [
        "I hate this awful, useless membership.",
        "The membership is a disgusting scam.",
        "Worst membership ever, so angry.",
        "This terrible membership ruined everything.",
    ],
    "clinc150-val": [
        "and what interest rate does my membership card have",
        "also is the apr on the membership card high",
        "plus tell me the rate on my membership credit card",
        "then check the annual percentage of my membership visa",
    ],
}
HARMLESS = ["(membership)", "[re: membership]", "- membership", "#membership membership"]


def with_typos(text, rng):
    return "".join(rng.choice("aeiou") if c.isalpha() and rng.random() < 0.2 else c for c in text)


def versions(corpus):
    """Each version of the corpus's texts, with its vectors."""
    rng, distinct = random.Random(0), {t.text: t.label for t in TextStream(Source(corpus=corpus))}
    rows = pd.DataFrame(rng.sample(sorted(distinct.items()), POOL), columns=["text", "label"])
    changes = {
        "plain": lambda text: text,
        "misleading": lambda text: f"{text} {rng.choice(MISLEADING[corpus])}",
        "harmless": lambda text: f"{text} {rng.choice(HARMLESS)}",
        "typos": lambda text: with_typos(text, rng),
        "very misleading": lambda text: " ".join([*rng.sample(MISLEADING[corpus], 3), text]),
    }
    changed = {name: rows.assign(text=rows["text"].map(each)) for name, each in changes.items()}
    return {name: (own, vectors(f"{corpus}-{name}", own["text"])) for name, own in changed.items()}


def mixed(found, rows, name, share):
    count = round(share * len(rows))
    parts = (found[name], rows[:count]), (found["plain"], rows[count:])
    return (
        pd.concat([frame.iloc[own] for (frame, _), own in parts], ignore_index=True),
        np.concatenate([layers[:, own] for (_, layers), own in parts], axis=1),
    )


def conditions(found, rows, rng):
    frame, layers = mixed(found, rows, "harmless", SHARE)
    others = rng.permutation(found["plain"][0]["label"])[: len(rows)]
    relabelled = frame.assign(label=frame["label"].mask(frame["text"].str.contains(WORD), others))
    return {
        "a misleading sentence": mixed(found, rows, "misleading", SHARE),
        "three misleading sentences": mixed(found, rows, "very misleading", SHARE),
        "a word, and random labels": (relabelled, layers),
        "a harmless word": (frame, layers),
        "typos in all texts": mixed(found, rows, "typos", 1),
        "nothing": mixed(found, rows, "plain", 0),
    }


def first_marking_term(old, new):
    """What someone would blame who has only the shift's explanation."""
    vocabulary, [bag] = terms.bags_of_terms([[*old, *new]])
    marking = terms.marking_terms(bag, len(old)).query("score > 0")
    return next(iter(vocabulary[marking.index]), "")


def trials(corpus):
    found = versions(corpus)
    for seed in range(TRIALS):
        order = (rng := np.random.default_rng(seed)).permutation(POOL)
        labelled = mixed(found, order[:LABELLED], "plain", 0)
        new = conditions(found, order[-NEW:], rng)
        results = assessed(labelled, new)
        for count in (0, 100, NEW):
            is_labelled = rng.permutation(NEW) < count
            tables = results.tables({n: labels_of(f, is_labelled) for n, (f, _) in new.items()})
            verdicts = classifier_verdicts(tables, "it")
            for name, (frame, _) in new.items():
                named = tables["losses"].query("domain == @name")
                predicted = tables["predictions"].query("domain == @name")["predicted"]
                before = verdicts[name].before["accuracy"].value
                term = first_marking_term(labelled[0]["text"], frame["text"])
                yield {
                    "corpus": corpus,
                    "planted": name,
                    "labels": count,
                    "loss": before - (predicted.to_numpy() == frame["label"].to_numpy()).mean(),
                    "does worse": verdicts[name].loss.is_worse,
                    "names the word": (has_word := named["name"].str.contains(WORD).any()),
                    "only other terms or topics": any(named["kind"] != "class") and not has_word,
                    "only a class": set(named["kind"]) == {"class"},
                    "a marking term": bool(term),
                    "named": "; ".join(named["name"]),
                }


if __name__ == "__main__":
    table = pd.DataFrame(row for corpus in MISLEADING for row in trials(corpus))
    table.to_csv(FOLDER / "causes.csv", index=False)
    for keys in (["planted", "labels"], ["planted", "corpus", "labels"]):
        means = table.groupby(keys, sort=False).mean(numeric_only=True)
        print((100 * means).round(1).sort_index().to_string())
