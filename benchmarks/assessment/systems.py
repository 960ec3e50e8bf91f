"""Logs, pairs and zero-shot classifiers, and rivals on the same texts, each assessed and stored.

python benchmarks/assessment/systems.py

It takes the logs of HINT3 and TaxiNLI from $LAYERSHIFT_MIRROR. The benchmark's own heads are also
taken for services, of which only the label and perhaps its probability are logged.
"""

import functools
import os
import pickle
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from domains import FAMILIES, FOLDER, MINILM, NO_CLASS, Domain, classifiers, embed, embedded, texts
from pairs import NATURAL, NO_SHIFT, in_other_domains, one_class, skewed
from scipy.special import softmax

from layershift import text_pairs
from layershift.assessment import ranking
from layershift.assessment.assessor import Assessor
from layershift.assessment.label_sample import LabelSample
from layershift.assessment.logs.log import Log
from layershift.assessment.logs.reader import LogReader
from layershift.assessment.predictions import Predictions
from layershift.assessment.with_labels import WithLabels
from layershift.config.assessments import ZeroShot
from layershift.verdicts.classifier import Kind, Labelling

NLI = "cross-encoder/nli-MiniLM2-L6-H768"
SERVICES = ("bert", "dialogflow", "haptik", "luis", "rasa")
NLI_SYSTEMS = ("bag_of_words", "aloxatel/bert-base-mnli", "esim")
PAIRS, SIZE = "pairs", 300  # texts of a domain that the NLI model reads
# The corpora, the hypothesis, and the names that a user would give to the labels.
ZERO_SHOT = {
    "crisislex_t6": (
        [f"crisislex-t6-{name}" for name in ("sandy", "boston", "queensland", "west-texas")],
        "This tweet is about {}.",
        {"on-topic": "a disaster", "off-topic": "everyday life"},
    ),
    "crisislex_t26": (
        [f"crisislex-t26-{name}" for name in ("colorado", "boston", "manila")],
        "This tweet is about {}.",
        {},
    ),
    "fdu_mtl": (
        [f"fdu-mtl-{name}" for name in ("mr", "kitchen", "apparel")],
        "This review is {}.",
        {},
    ),
}


class System(NamedTuple):
    """`texts` has its vectors. It answers by their logits, by a probe, or by the `log`."""

    name: str
    kind: str
    texts: Domain
    log: pd.DataFrame | None = None
    is_rival: bool = True

    def at(self, keys):
        return self.texts.take(pd.Index(self.texts.keys).get_indexer(keys))

    def log_at(self, keys):
        rows = self.log.loc[keys]
        return Log(
            list(rows["answer"]), keys, rows["score"].to_numpy() if "score" in rows else None
        )


def logged(name, texts, log, is_rival=True):
    """With and without the scores."""
    yield System(name, Kind.LOGGED_SCORES, texts, log, is_rival)
    yield System(name, Kind.LOGGED_LABELS, texts, log[["answer"]], False)


def joined(parts):
    first, rows = parts[0], np.unique(np.concatenate([p.keys for p in parts]), return_index=True)[1]
    return Domain(
        *(np.concatenate([getattr(part, name) for part in parts]) for name in ("keys", "labels")),
        np.concatenate([part.vectors for part in parts], axis=1),
        None if first.logits is None else np.concatenate([part.logits for part in parts]),
        first.classes,
    ).take(rows)


def conditions(name, new, rng):
    parts = {NATURAL: new, "skewed": skewed(new, rng), "one class": one_class(new, rng)}
    return [({"target": name, "condition": c}, part) for c, part in parts.items() if part]


def hint3():
    """The new queries are a random half, or the longer half.

    Queries of no intent are a class of their own, or else are left out. If they then arrive among
    the new ones alone, any answer to them is an error.
    """
    for bot in ("curekart", "sofmattress"):
        paths = {
            s: Path(os.environ["LAYERSHIFT_MIRROR"], f"hint3/{s}_{bot}.csv.gz") for s in SERVICES
        }
        logs = {
            s: pd.read_csv(p).drop_duplicates("sentence").set_index("sentence")
            for s, p in paths.items()
        }
        labels = pd.concat([log["label"] for log in logs.values()], axis=1, join="inner").iloc[:, 0]
        rows = [{"key": text, "text": text, "label": label} for text, label in labels.items()]
        queries, rng = (
            embed(MINILM, f"logs-{bot}", lambda rows=rows: rows),
            np.random.default_rng(0),
        )
        names = {"predicted_node": "answer", "predicted_node_score": "score"}
        systems = [
            each
            for s, log in logs.items()
            for each in logged(s, queries, log.rename(columns=names).fillna({"answer": ""}))
        ]
        orders = {f"half {n}": rng.permutation(len(rows)) for n in range(3)}
        for split, order in (orders | {"length": np.argsort(list(map(len, queries.keys)))}).items():
            halves = list(map(queries.take, np.array_split(order, 2)))
            fitting = [side.take(~np.isin(side.labels, list(NO_CLASS))) for side in halves]
            for name, (old, new) in {"all": halves, "in scope": fitting}.items():
                cases = conditions(split, new, rng)
                cases[0][0]["condition"] = NATURAL if split == "length" else NO_SHIFT
                if name == "in scope":
                    cases.append(({"target": split, "condition": "out of scope"}, halves[1]))
                keys = {"family": "hint3 services", "source": f"{bot} {split} {name}"}
                yield keys, old, systems, cases


def taxinli():
    """Each genre is the labelled one, and meets the next three."""
    path = Path(os.environ["LAYERSHIFT_MIRROR"], "taxinli/taxinli10k_MNLIDev.tsv.gz")
    table = pd.read_csv(path, sep="\t").dropna(subset=["prem", "hyp"])
    table["key"] = table["text"] = list(map(text_pairs.joined, table["prem"], table["hyp"]))
    table = table.drop_duplicates("key").sample(frac=1, random_state=0).groupby("genre").head(SIZE)
    rows = functools.partial(table.to_dict, "records")
    pairs, of_head = (embed(model, "taxinli", rows) for model in (MINILM, NLI))
    logs = {n: table.set_index("key")[[n]].set_axis(["answer"], axis=1) for n in NLI_SYSTEMS}
    systems = [System(name, PAIRS, pairs, log) for name, log in logs.items()]
    systems += [
        System("head", PAIRS, of_head, is_rival=False),
        System("head's log", PAIRS, pairs, _log_of(of_head), False),
    ]
    genres, rng = sorted(set(table["genre"])), np.random.default_rng(0)
    of_genre = {genre: pairs.take((table["genre"] == genre).to_numpy()) for genre in genres}
    for number, genre in enumerate(genres):
        targets = (genres * 2)[number + 1 : number + 4]
        cases = [case for name in targets for case in conditions(name, of_genre[name], rng)]
        yield {"family": "taxinli", "source": genre}, of_genre[genre], systems, cases


def zero_shot():
    for family, (corpora, hypothesis, names) in ZERO_SHOT.items():
        rows = {c: [r for r in texts(c)[1] if r["label"] not in NO_CLASS][:SIZE] for c in corpora}
        labels = sorted({row["label"] for own in rows.values() for row in own})
        how = ZeroShot(classes=[names.get(x, x.lower()) for x in labels], hypothesis=hypothesis)
        parts = {c: embed(NLI, f"zero-shot-{c}", own.copy, how) for c, own in rows.items()}
        label_of = dict(zip(how.classes, labels, strict=True))
        whole, rng = joined(list(parts.values())), np.random.default_rng(0)
        whole = whole._replace(classes=np.array([label_of[name] for name in whole.classes]))
        for source, old in parts.items():
            cases = [
                c
                for name, new in parts.items()
                if name != source
                for c in conditions(name, new, rng)
            ]
            yield (
                {"family": family, "source": source},
                old,
                [System("nli", Kind.ZERO_SHOT, whole, is_rival=False)],
                cases,
            )


def heads():
    """On the texts of each head: all heads of its family, a probe, and its own log."""
    every = [each for each in classifiers(["head"]) if each.family in FAMILIES]
    for head in every:
        rivals = [
            each
            for each in every
            if each.family == head.family and head.source in (each.source, *each.targets)
        ]
        head = head._replace(trained_on=frozenset().union(*(each.trained_on for each in rivals)))
        found = in_other_domains(head, {}, 1, np.random.default_rng(0))
        cases = [(keys, new) for keys, new in found if keys["condition"] != "all queries"]
        corpora = list(
            filter(None, {head.source, head.strangers, *(k["target"] for k, _ in cases)})
        )
        systems = [
            System(r.source, Kind.HEAD, joined([embedded(r.model, c) for c in corpora]))
            for r in rivals
        ]
        base = joined([embedded(FAMILIES[head.family].model, corpus) for corpus in corpora])
        [own] = (system.texts for system in systems if system.name == head.source)
        systems += [System("probe", "probe", base), *logged("log", base, _log_of(own), False)]
        old = embedded(head.model, head.source)
        known = functools.reduce(np.intersect1d, (s.texts.classes for s in systems[: len(rivals)]))
        old = old.take(~np.isin(old.keys, list(head.trained_on)) & np.isin(old.labels, known))
        yield {"family": head.family, "source": head.source}, old, systems, cases


def _log_of(texts):
    probabilities = softmax(texts.logits, axis=1)
    columns = {"answer": texts.classes[probabilities.argmax(1)], "score": probabilities.max(1)}
    return pd.DataFrame(columns, texts.keys)


def _assessed(system, old, cases):
    """For each case a row of results, and the opinions of the labelled and the new texts."""
    classes = list(
        np.unique(old.labels)
        if system.texts.classes is None or system.log is not None
        else system.texts.classes
    )
    if system.log is not None:
        reader = LogReader(
            system.log_at(old.keys), list(old.labels), [system.log_at(new.keys) for _, new in cases]
        )
        classes = reader.classes

    def read(side):
        own = system.at(side.keys)
        if system.log is None:
            return own.predictions
        return reader.read(system.log_at(side.keys), Predictions(own.vectors))

    number = {str(name).lower(): n for n, name in enumerate(classes)}
    labels = np.array([number[name.lower()] for name in old.labels])
    assessor = Assessor(read(old), labels, len(classes))
    for keys, new in cases:
        found = assessor.assess(read(new))
        truth = np.array([number.get(name.lower(), len(classes)) for name in new.labels])
        marks = found.new.task.marks(truth, len(classes) + 1)
        row = keys | {"system": system.name, "kind": str(system.kind), "is_rival": system.is_rival}
        corrected = found.new.task.score(marks, found.corrected())
        for metric, value in found.new.task.score(marks, found.new.predicted).items():
            row |= {metric: value, f"gain {metric}": corrected[metric] - value}
            row |= {f"{key} {metric}": x for key, x in found.uncertainty(metric)._asdict().items()}
            row |= {f"{name} {metric}": scores[metric] for name, scores in found.estimates.items()}
        everything = LabelSample(np.full(len(truth), True), Labelling.ALL)
        domain = WithLabels(found, [*classes, "other"], truth, everything)
        yield row, ranking.of_labelled(found.labelled, labels, classes), ranking.of_new(domain)


def results(contests=(hint3, taxinli, zero_shot, heads)):
    for contest in contests:
        if not (path := FOLDER / f"systems-{contest.__name__}.pickle").is_file():
            found = [
                (keys | row, *opinions)
                for keys, old, systems, cases in contest()
                for system in systems
                for row, *opinions in _assessed(system, old, cases)
            ]
            path.write_bytes(pickle.dumps(found))
        yield from pickle.loads(path.read_bytes())


if __name__ == "__main__":
    print(sum(1 for _ in results()), "cases")
