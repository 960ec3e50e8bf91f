"""How close are the estimates for taggers and multi-label heads, and what do labels add?

python benchmarks/items/estimates.py [TASK ...] [--calibrate]

Each family gets the range that its task's other families give. For entities a family is a model.
--calibrate writes the ranges of all families to resources/, and which tasks need labels.
"""

import copy
import json
import sys

import numpy as np
import pandas as pd
from cases import NATURAL, NO_SHIFT, REPEATED, cases
from sklearn.metrics import roc_auc_score

from layershift.assessment import by_class, ranges
from layershift.metrics.counts import RATIOS
from layershift.verdicts.classifier import SMALL_LOSS

LABELS, DRAWS, LISTED = (30, 100), 4, 10
CLEARLY_BETTER = 0.9  # of the error of assuming no change


def _auroc(is_wrong, scores):
    return roc_auc_score(is_wrong, scores) if 0 < is_wrong.mean() < 1 else np.nan


def of_scores(domain):
    """A row for each metric, and for each of a class that has five items."""
    found, true = domain.found, domain.measured(0)["measured"]
    for metric, (value, _, _) in true.items():
        row = {name: scores[metric] for name, scores in found.estimates.items()}
        yield row | found.uncertainty(metric)._asdict() | {"metric": metric, "true": value}
    counts, old = domain.class_counts()[0], by_class.counts_of(found.labelled)
    for metric, weights in RATIOS.items():
        values, doubts, _ = by_class.estimated(found, metric)
        sizes, old_sizes = counts @ np.array(weights), old @ np.array(weights)
        for n in np.flatnonzero((sizes >= 5) & (old_sizes >= 5)):
            row = {"default": values[n], "no_change": old[n, 0] / old_sizes[n]}
            row |= {"metric": f"{metric} of a class", "true": counts[n, 0] / sizes[n]}
            yield row | doubts[n]._asdict()


def of_errors(domain):
    found, is_wrong = domain.found, domain.predicted != (domain.truth > 0)
    predicted, head = domain.predicted, found.sides[1].chances
    row = {"AUROC of texts": _auroc(domain.is_known_error, found.error_probability)}
    row["by confidence"] = _auroc(domain.is_known_error, -found.sides[1].confidence)
    is_open = found.sides[1].open & np.isfinite(found.new.scores)
    outside = head * found.sides[1].room(predicted.astype(float))[:, None]  # of predicted spans
    for name, cells, of_head in (("wrong", predicted, -head), ("missed", is_open, outside)):
        for by, scores in (("listed", found.errors), ("by head", of_head)):
            top = np.argsort(-scores[cells])[:LISTED]
            row[f"{name}, {by}"] = is_wrong[cells][top].mean() if len(top) == LISTED else np.nan
    return row


def of_labels(results, name, labels, true, rng):
    """The labels are a random sample, and the truth is the score on all texts."""
    for count in np.repeat(LABELS, DRAWS):
        drawn = rng.permutation(len(labels)) < count
        own = [label if is_drawn else None for label, is_drawn in zip(labels, drawn, strict=True)]
        domain = _with_labels(results, name, own)
        metric = domain.found.new.task.headline
        ppi, plain = (domain.measured(weight)["measured"][metric] for weight in (None, 0))
        yield {
            "labels": count,
            "error": abs(ppi.value - true),
            "plain error": abs(plain.value - true),
            "covered": ppi.low <= true <= ppi.high,
            "width": ppi.high - ppi.low,
            "forecast": _with_labels(results, name, [None] * len(own)).next_width(count),
            "taken for random": domain.sample.is_enough,
        }


def _with_labels(results, name, labels):
    alone = copy.copy(results)
    alone.rows = {name: results.rows[name]}
    return alone.with_labels({name: labels})[name]


def quantiles(rows):
    """Of the errors in units. Each family counts alike, and the natural pairs count half."""
    rows = rows[~rows["condition"].isin([NO_SHIFT, *REPEATED])]
    doubts = map(ranges.Uncertainty, rows["sampling"], rows["unit"])
    units = [d.in_units(e) for d, e in zip(doubts, rows["true"] - rows["default"], strict=True)]
    weights = 1 / rows.groupby(["family", rows["condition"] == NATURAL])["true"].transform("size")
    ends = [(1 - ranges.LEVEL) / 2, (1 + ranges.LEVEL) / 2]
    return np.quantile(units, ends, weights=weights, method="inverted_cdf").round(3).tolist()


def with_ranges(scores):
    for (task, metric, family), own in scores.groupby(["task", "metric", "family"]):
        is_alike = (scores["task"] == task) & (scores["metric"] == metric)
        ends = quantiles(scores[is_alike & (scores["family"] != family)])
        doubts = map(ranges.Uncertainty, own["sampling"], own["unit"])
        pairs = zip(doubts, own["default"], strict=True)
        scores.loc[own.index, ["low", "high"]] = [doubt.around(x, ends) for doubt, x in pairs]
    errors = {n: (scores[n] - scores["true"]).abs() for n in ("no_change", "doc", "default")}
    loss, is_of_class = scores["no_change"] - scores["true"], scores["metric"].str.contains("class")
    says_worse = scores["high"] < scores["no_change"] - 0.1 * is_of_class
    return scores.assign(
        **{f"error of {name}": own for name, own in errors.items()},
        covered=scores["true"].between(scores["low"], scores["high"]),
        width=scores["high"] - scores["low"],
        says_worse=says_worse,
        wrongly=says_worse & (loss <= 0),
        finds_loss=says_worse.where(loss > 2 * SMALL_LOSS),
    )


def show(title, rows, by, columns):
    groups = rows.groupby(by)
    table = (100 * groups[columns].mean().astype(float)).round(1).assign(cases=groups.size())
    print(f"\n{title}\n{table.to_string()}")


if __name__ == "__main__":
    scores, errors, labelled, rng = [], [], [], np.random.default_rng(0)
    for keys, results, name, labels in cases(set(sys.argv[1:]) - {"--calibrate"}):
        domain = _with_labels(results, name, labels)
        own = list(of_scores(domain))
        scores += [keys | row for row in own]
        errors.append(keys | of_errors(domain))
        if keys["condition"] == NATURAL and (keys["task"] != "entities" or rng.random() < 0.15):
            labelled += [
                keys | row for row in of_labels(results, name, labels, own[0]["true"], rng)
            ]
    scores = with_ranges(pd.DataFrame(scores))
    columns = [*scores.filter(like="error of"), "covered", "width", "says_worse", "wrongly"]
    headline = scores.query("metric in ('f1', 'accuracy')")
    natural = headline.query("condition == @NATURAL")
    show("Natural pairs", natural, ["task", "family"], ["true", *columns, "finds_loss"])
    show("By casing", natural.query("task == 'entities'"), ["family", "casing"], columns)
    show("By condition", headline, ["task", "condition"], columns)
    show("By metric", scores.query("condition == @NATURAL"), ["task", "metric"], columns)
    errors, labelled = pd.DataFrame(errors).query("condition == @NATURAL"), pd.DataFrame(labelled)
    show("Likely errors", errors, ["task", "casing"], list(errors.select_dtypes(float)))
    show("With labels", labelled, ["task", "labels"], list(labelled.loc[:, "error":]))
    if "--calibrate" in sys.argv:
        stored = ranges.quantiles_of()
        for task, own in scores.groupby("task"):
            found = {metric: quantiles(rows) for metric, rows in own.groupby("metric")}
            means = natural.query("task == @task").groupby("family")[columns[:3]].mean().mean()
            needs_labels = means["error of default"] > CLEARLY_BETTER * means["error of no_change"]
            earlier = stored["kinds"].get(task, {})
            stored["kinds"][task] = earlier | found | {"needs_labels": bool(needs_labels)}
        ranges.errors_file().write_text(json.dumps(stored) + "\n")
