"""The estimates, ranges, class shares, corrections and likely errors of every case.

python benchmarks/assessment/estimates.py [--calibrate]

Each family is assessed with the constants and the ranges that the other families give.
--calibrate writes the ranges that all families give to resources/.
"""

import json
import sys

import numpy as np
import pandas as pd
from constants import chosen_without
from domains import FOLDER, NEW_MEANING
from pairs import NATURAL, NO_SHIFT, SAME_DOMAIN, SHIFTED, scores_of
from readings import readings
from scipy.stats import rankdata

from layershift.assessment import ranges
from layershift.assessment.second_opinion import Constants
from layershift.assessment.shares import risen_class
from layershift.registry.estimators import ESTIMATORS
from layershift.verdicts.classifier import METRICS, SMALL_LOSS, ClassifierVerdict, Loss, Score

CASE = ["family", "kind", "source", "target", "condition", "draw"]
HARM = 0.03
ERROR_BINS = [-1, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1]


def auroc(is_positive, scores):
    positives, negatives = is_positive.sum(), (~is_positive).sum()
    above = rankdata(scores)[is_positive].sum() - positives * (positives + 1) / 2
    return above / (positives * negatives) if positives and negatives else np.nan


def of_case(found, truth):
    predicted, remoteness = found.new.predicted, found.posterior.remoteness
    is_wrong, fits_none = predicted != truth, truth >= len(found.shares)
    row, corrected = scores_of(found, truth, predicted), found.corrected()
    for metric, value in scores_of(found, truth, corrected).items():
        row[f"gain {metric}"] = value - row[metric]
        row |= {f"{key} {metric}": x for key, x in found.uncertainty(metric)._asdict().items()}
        row |= {f"{name} {metric}": scores[metric] for name, scores in found.estimates.items()}
    likeliest = np.argsort(-found.error_probability)[:50]
    return row | {
        "labelled": len(found.labelled.predicted),
        "texts": len(truth),
        "classes": len(found.shares),
        "changed": np.mean(corrected != predicted),
        "AUROC of confidence": auroc(is_wrong, -found.new.confidence),
        "AUROC of error_probability": auroc(is_wrong, found.error_probability),
        "top 50 said": found.error_probability[likeliest].mean(),
        "top 50 wrong": is_wrong[likeliest].mean(),
        "AUROC of out_of_scope": auroc(fits_none, found.posterior.out_of_scope),
        "fit none": fits_none.mean(),
        "said to fit none": remoteness.share_of_no_class,
        "compactness": remoteness.compactness,
    }


def of_classes(found, truth):
    def shares(labels):
        counts = np.bincount(labels, minlength=len(found.shares))[: len(found.shares)]
        return counts / counts.sum()

    return pd.DataFrame(
        found.share_uncertainties(), columns=[f"{key} share" for key in ranges.Uncertainty._fields]
    ).assign(
        share=shares(truth),
        labelled=found.labelled.truth.mean(axis=0),
        labelled_predicted=shares(found.labelled.predicted),
        predicted=shares(found.new.predicted),
        **{"default share": found.shares},
    )


def of_texts(found, truth):
    texts = pd.DataFrame({"said": found.error_probability, "wrong": found.new.predicted != truth})
    bins = np.digitize(texts["said"], ERROR_BINS[1:-1], right=True)
    return (texts.assign(share=1).groupby(bins).sum() / len(texts)).reset_index(names="bin")


def results(constants_for):
    """Three tables, with a row for each case, for each of its classes and for each bin of texts."""
    cases, classes, bins = [], [], []
    for assessor, its_cases in readings():
        for keys, truth, domain in its_cases:
            found = assessor.conclude(domain, constants_for(keys["family"]))
            cases.append(keys | of_case(found, truth))
            classes.append(of_classes(found, truth).assign(**keys))
            bins.append(of_texts(found, truth).assign(**keys))
    return pd.DataFrame(cases), *(pd.concat(x, ignore_index=True) for x in (classes, bins))


def uncertainties(rows, name):
    return map(ranges.Uncertainty, *(rows[f"{key} {name}"] for key in ranges.Uncertainty._fields))


def quantiles(rows, name):
    """Of the errors in units. Each family, kind of classifier and condition counts alike."""
    rows = rows[rows["condition"].isin(SHIFTED) & (rows["family"] != NEW_MEANING)]
    errors = rows[name] - rows[f"default {name}"]
    units = [doubt.in_units(e) for doubt, e in zip(uncertainties(rows, name), errors, strict=True)]
    weights = 1 / rows.groupby(["family", "kind", "condition"])[name].transform("size")
    weights /= rows.groupby("family")["kind"].transform("nunique")
    ends = [(1 - ranges.LEVEL) / 2, (1 + ranges.LEVEL) / 2]
    return np.quantile(units, ends, weights=weights, method="inverted_cdf").round(3).tolist()


def store(changes):
    ranges.errors_file().write_text(json.dumps(ranges.quantiles_of() | changes) + "\n")


def add_ranges(rows, name):
    for family, its in rows.groupby("family"):
        ends = quantiles(rows[rows["family"] != family], name)
        pairs = zip(uncertainties(its, name), its[f"default {name}"], strict=True)
        rows.loc[its.index, [f"low {name}", f"high {name}"]] = [u.around(v, ends) for u, v in pairs]
    rows[f"covered {name}"] = rows[name].between(rows[f"low {name}"], rows[f"high {name}"])
    rows[f"width {name}"] = rows[f"high {name}"] - rows[f"low {name}"]


def share_claims(cases, classes):
    """A claim is false if the class rose by less than a third of what is claimed."""
    sizes = cases.set_index(CASE)[["labelled", "texts"]].to_dict("index")
    for keys, rows in classes.rename(columns={"low share": "estimated_low"}).groupby(CASE):
        risen = risen_class(rows, *sizes[keys].values())
        its = None if risen is None else rows.loc[int(risen)]
        is_false = (
            its is not None and 3 * (its.share - its.labelled) < its["default share"] - its.labelled
        )
        yield dict(zip(CASE, keys, strict=True)) | {
            "says moved": its is not None,
            "falsely": is_false,
            "covered share": rows["covered share"].mean(),
            "width share": rows["width share"].mean(),
        }


def verdict_of(case):
    return ClassifierVerdict(
        {m: Score(case[f"no_change {m}"], np.nan, np.nan) for m in METRICS},
        {m: Score(*(case[f"{key} {m}"] for key in ("default", "low", "high"))) for m in METRICS},
        {name: case[f"{name} accuracy"] for name in ESTIMATORS},
    )


def show(title, cases, columns):
    """By family over the conditions with a shift, and by condition over the families."""
    cells = (
        100
        * pd.DataFrame(columns)
        .astype(float)
        .groupby([cases[key] for key in ("family", "kind", "condition")])
        .mean()
    )
    shifted = cells.query(f"condition in {SHIFTED}").groupby(["family", "kind"]).mean()
    families, conditions = (
        shifted.groupby("family").mean(),
        cells.groupby(["family", "condition"]).mean(),
    )
    families.loc["mean"], families.loc["without stance"] = (
        families.mean(),
        families.drop(NEW_MEANING).mean(),
    )
    parts = {
        "by classifier": shifted,
        "by family": families,
        "by condition": conditions.groupby("condition").mean(),
        "by condition, without stance": conditions.drop(NEW_MEANING).groupby("condition").mean(),
        "natural shares": conditions.xs(NATURAL, level="condition"),
    }
    for name, table in parts.items():
        print(f"\n{title}, {name}\n{table.round(1).to_string()}")
    return cells


def report(cases, bins):
    print(cases.groupby(["family", "kind"]).agg({"classes": "max", "texts": "size"}))
    for metric in METRICS:
        names = [name for name in (*ESTIMATORS, "cbpe") if f"{name} {metric}" in cases]
        errors = {name: (cases[f"{name} {metric}"] - cases[metric]).abs() for name in names}
        show(f"Mean absolute error of {metric}", cases, errors)
    verdicts = list(map(verdict_of, cases.to_dict("records")))
    cases["says worse"] = [verdict.loss == Loss.PROBABLE for verdict in verdicts]
    cases["disagree"] = [verdict.estimators_disagree for verdict in verdicts]
    no_sign = np.array([verdict.loss == Loss.NO_SIGN for verdict in verdicts])
    drop = cases["no_change accuracy"] - cases["accuracy"]
    show("Ranges", cases, cases.filter(regex="^(covered|width|says|falsely)"))
    no_shift = cases[cases["condition"] == NO_SHIFT].groupby("family")
    print(
        no_shift[["says worse", "says moved", "width accuracy"]].mean().round(3),
        no_shift.size().sum(),
    )
    shifted = cases["condition"].isin(SHIFTED)
    print(
        "No sign of a loss:",
        no_sign.sum(),
        "cases, and a larger one in",
        (drop[no_sign] > SMALL_LOSS).sum(),
    )
    print(
        cases[shifted]
        .groupby(pd.cut(drop, [-1, 0, 0.05, 0.1, 1]))["says worse"]
        .agg(["size", "mean"])
    )
    print(
        (cases["default accuracy"] - cases["accuracy"])
        .abs()
        .groupby(cases["disagree"])
        .agg(["size", "mean"])
    )

    harmed = cases["gain accuracy"] < -HARM
    cells = show("Correction", cases, dict(cases.filter(regex="^(gain|changed)"), harmed=harmed))
    print(
        cells.nsmallest(3, "gain accuracy").round(1),
        cells.nsmallest(3, "gain macro_f1").round(1),
        sep="\n",
    )
    print(f"{harmed.sum()} of {len(cases)} cases lose more than {HARM}")
    print(cases[harmed][[*CASE, "texts", "gain accuracy"]].round(3).to_string())
    show("Errors and texts of no class", cases, cases.filter(like="AUROC"))
    several = bins[~bins["condition"].str.contains("one class")]
    sums = several.groupby(["family", "bin"])[["said", "wrong", "share"]].sum()
    sums = sums.div(sums["share"].groupby("family").sum(), axis=0)
    print(
        "Calibration error", (sums["said"] - sums["wrong"]).abs().groupby("family").sum().round(3)
    )
    pooled = sums.drop(NEW_MEANING).groupby("bin").sum()
    print(pooled.div(pooled["share"], axis=0).round(2))
    scope = cases[cases["condition"].isin([NATURAL, "out of scope", "all queries", SAME_DOMAIN[0]])]
    scope = scope.assign(counted=scope["said to fit none"].notna())
    columns = ["counted", *scope.filter(regex="fit none|of out_of_scope|compact|top 50")]
    print(scope.groupby(["family", "kind", "condition"])[columns].mean().round(2).to_string())


if __name__ == "__main__":
    if "--calibrate" in sys.argv:
        cases, classes, _ = results(lambda family: Constants())
        found = {name: quantiles(cases, name) for name in METRICS}
        store(found | {"share": quantiles(classes, "share")})
        sys.exit()
    cases, classes, bins = results(chosen_without)
    for rows, name in [*((cases, metric) for metric in METRICS), (classes, "share")]:
        add_ranges(rows, name)
    cases = cases.merge(pd.DataFrame(share_claims(cases, classes)), on=CASE)
    if (peers := FOLDER / "nannyml.csv").is_file():
        cases = cases.merge(pd.read_csv(peers), how="left", on=CASE)
    cases.to_csv(FOLDER / "estimates.csv", index=False)
    report(cases, bins)
