"""Which training recipe is best for `--train`?

python benchmarks/assessment/recipes.py [TASK ...]

Each task has a classifier and a new domain. Three fifths of that domain are assessed, with 100
labels of which a third is held back. The other two fifths, which no recipe sees, are the test.
SetFit runs if it is installed. Every result is stored, with its outcome on each test text.
"""

import copy
import importlib.util
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from domains import FOLDER, MAX_LENGTH, NO_CLASS, classifiers, texts
from pairs import NATURAL, in_other_domains, labelled

from layershift.adaptation import retraining
from layershift.adaptation.loop import train
from layershift.assessment.inputs import Labelled, New
from layershift.assessment.new_labels import NONE_OF_THESE, Label, labelling_order, text_ids
from layershift.assessment.results import AssessedDomains
from layershift.assessment.training_set import training_set
from layershift.verdicts.deployment import DeploymentVerdict, PairedTest

RESULTS = FOLDER / "recipes.jsonl"
LABELS, ASSESSED, MOST_OLD = 100, 0.6, 1500
CPU = torch.device("cpu")
TASKS = {
    "sofmattress": ("hint3-sofmattress-train", "hint3-sofmattress-test", "all queries"),
    "curekart": ("hint3-curekart-train", "hint3-curekart-test", "all queries"),
    "clinc150 skewed": ("clinc150-train", "clinc150-test", "skewed"),
    "t26": ("crisislex-t26-colorado", "crisislex-t26-manila", NATURAL),
    "t6": ("crisislex-t6-boston", "crisislex-t6-oklahoma", NATURAL),
    "t6 skewed": ("crisislex-t6-sandy", "crisislex-t6-alberta", "skewed"),
    "reviews skewed": ("fdu-mtl-books", "fdu-mtl-mr", "skewed"),
    # These had no part in the choice.
    "t26, held out": ("crisislex-t26-boston", "crisislex-t26-new-york", "out of scope"),
    "stance, held out": ("stance-atheism", "stance-feminist", NATURAL),
    "sst2, held out": ("sst2-test", "custrev", NATURAL),
    "curekart probe, held out": ("hint3-curekart-train", "hint3-curekart-test", "all queries"),
    "t6 probe, held out": ("crisislex-t6-queensland", "crisislex-t6-west-texas", NATURAL),
}


def corrected(model, data):
    """The recipe of `--train`."""
    return _fitted(_untrained(model, data["train"]))


def plain(model, data):
    """Fine-tuning on the old and the new labels, for as many steps."""
    return _fitted(_on_labels(model, data))


def coral_relative(model, data):
    target = {"assessment": "assessment"}
    started = _on_labels(
        model, data, regulariser=dict(measure="coral_relative", alpha=0.1, target=target)
    )
    started.data["target"] = [each for each in data["train"] if each["origin"] != "old"]
    return _fitted(started)


def output_layer_only(model, data):
    retraining.fit_output_layer(started := _untrained(model, data["train"]))
    return lambda strings: retraining.predictions(started, strings)


def without_output_layer(model, data):
    """Corrected labels, with no first fit of the output layer."""
    with tempfile.TemporaryDirectory() as folder:
        train(started := _untrained(model, data["train"]), CPU, Path(folder, "checkpoint"))
    return lambda strings: retraining.predictions(started, strings)


def setfit(model, data):
    """From the classifier's own encoder, on the old and the new labels, for as many steps."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    steps = _untrained(model, data["train"]).settings.steps
    examples = _on_labels(model, data).examples("classify", "train")
    fitted = SetFitModel.from_pretrained(model)
    with tempfile.TemporaryDirectory() as folder:
        options = {"batch_size": 8, "max_length": MAX_LENGTH, "save_strategy": "no"}
        arguments = TrainingArguments(folder, max_steps=steps, num_iterations=5, **options)
        Trainer(fitted, arguments, Dataset.from_list(examples)).train()
    return lambda strings: list(fitted.predict(strings))


def _untrained(model, examples, **changes):
    return retraining.untrained(retraining.Base(model, None, MAX_LENGTH), examples, 0, **changes)


def _on_labels(model, data, **changes):
    steps = _untrained(model, data["train"]).settings.steps
    examples = [each for each in data["train"] if each["origin"] != "corrected"]
    return _untrained(model, examples, steps=steps, **changes)


def _fitted(started):
    with tempfile.TemporaryDirectory() as folder:
        retraining.fit(started, CPU, Path(folder, "checkpoint"))
    return lambda strings: retraining.predictions(started, strings)


def data_of(task):
    """The model, and its training set with the further test `unseen`."""
    source, target, condition = TASKS[task]
    kind = "probe" if "probe" in task else "head"
    [classifier] = [each for each in classifiers([kind]) if each.source == source]
    only = classifier._replace(targets=[target])
    cases = in_other_domains(only, {}, 1, np.random.default_rng(0))
    new = next(case.new for case in cases if case.keys["condition"] == condition)
    corpora = filter(None, (source, target, classifier.strangers))
    text_of = {row["key"]: row["text"] for corpus in corpora for row in texts(corpus)[1]}
    old = labelled(classifier).take(slice(MOST_OLD))
    head = [] if old.classes is None else old.classes.tolist()
    spelt = {name.lower(): str(name) for name in head or old.labels} | {
        n.lower(): NONE_OF_THESE for n in NO_CLASS
    }
    order = np.random.default_rng(0).permutation(len(new.keys))
    new, unseen = map(new.take, np.split(order, [round(ASSESSED * len(order))]))
    (old_texts, old_labels), (new_texts, new_labels), (strings, truth) = (
        ([text_of[key] for key in side.keys], [spelt[name.lower()] for name in side.labels])
        for side in (old, new, unseen)
    )
    results = AssessedDomains(
        task,
        Labelled(old.predictions, old_labels, old_texts, old_texts),
        [("new", New(new.predictions, new_texts, {}, 0))],
        head,
    )
    sheet = labelling_order(text_ids(new_texts), range(len(new_texts)), 0)[:LABELS]
    labels = [Label(name, "") if row in sheet else None for row, name in enumerate(new_labels)]
    data = training_set(results, results.with_labels({"new": labels}), 0)
    predicted = results.assessor.read(unseen.predictions).predictions.predicted
    rows = zip(strings, truth, np.array(results.classes)[predicted], strict=True)
    data["unseen"] = [{"text": t, "label": label, "predicted": said} for t, label, said in rows]
    return classifier.model, data


def run(task, recipes):
    model, data = data_of(task)
    tests = {name: data[name] for name in ("unseen", "new", "old")}
    before = {n: [bool(e["predicted"] == e["label"]) for e in test] for n, test in tests.items()}
    for recipe in recipes:
        start, predict = time.monotonic(), recipe(model, copy.deepcopy(data))
        row = {"task": task, "recipe": recipe.__name__, "seconds": time.monotonic() - start}
        for name, test in tests.items():
            pairs = zip(predict([each["text"] for each in test]), test, strict=True)
            row[name] = [bool(said == each["label"]) for said, each in pairs]
        with RESULTS.open("a") as stream:
            print(json.dumps(row | {f"{n} before": own for n, own in before.items()}), file=stream)


def decision_of(row):
    """What `--train` would say of this model, beside its true gain."""

    def paired(test):
        before, after = np.array(row[f"{test} before"]), np.array(row[test])
        fixed, broken = (after & ~before).sum(), (before & ~after).sum()
        return PairedTest(len(after), before.mean(), after.mean(), fixed, broken)

    gain = 100 * (np.mean(row["unseen"]) - np.mean(row["unseen before"]))
    decision = DeploymentVerdict(paired("new"), paired("old")).decision
    return {"task": row["task"], "recipe": row["recipe"], "gain": gain, "decision": decision}


def stored():
    return (
        pd.read_json(RESULTS, lines=True)
        if RESULTS.is_file()
        else pd.DataFrame(columns=["task", "recipe"])
    )


if __name__ == "__main__":
    every = [corrected, plain, coral_relative, output_layer_only, without_output_layer]
    every += [setfit] if importlib.util.find_spec("setfit") else []
    for task in sys.argv[1:] or TASKS:
        done = set(stored().query("task == @task")["recipe"])
        wanted = [corrected, plain] if "held out" in task else every
        if missing := [recipe for recipe in wanted if recipe.__name__ not in done]:
            run(task, missing)
    rows = stored()
    for test in ("unseen", "old"):
        scores = rows.assign(**{name: rows[name].map(np.mean) for name in (test, f"{test} before")})
        table = scores.pivot(index="task", columns="recipe", values=test)
        table.insert(0, "classifier", scores.groupby("task")[f"{test} before"].first())
        table.loc["mean of the others"] = table[~table.index.str.contains("held out")].mean()
        print(f"Accuracy on the {test} texts\n{(100 * table).round(1).to_string()}")
    print(rows.pivot(index="task", columns="recipe", values="seconds").round().to_string())
    decisions = pd.DataFrame(map(decision_of, rows.to_dict("records")))
    print(decisions[decisions["recipe"] == "corrected"].round(1).to_string())
    print(pd.crosstab(pd.cut(decisions["gain"], [-100, 0, 5, 10, 100]), decisions["decision"]))
