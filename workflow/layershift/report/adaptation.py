"""What the report says of adapted models: curves, scores, differences and a finding for each."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from layershift.config import Adaptation
from layershift.report.charts import Bars, Intervals, Training
from layershift.report.evidence import Evidence
from layershift.report.listings import Listing, listing
from layershift.report.panels import Panel
from layershift.report.wording import Finding, brief, metric_title

# The one score that a finding gives for each kind of objective, and whether more is better.
_HEADLINES = {"macro_f1": True, "micro_f1": True, "bleu": True, "loss": False}
_NOTABLE_CHANGE = 0.02  # of macro F1 from before training, which has no interval
_SHARE_BY_RANKING = 0.25


def training_panel(evidence: Evidence, adaptation: Adaptation) -> Panel:
    rows = evidence.rows("training", adaptation=adaptation.name, seed=adaptation.seeds[0])
    runs = rows.groupby("objective")
    steps = runs["step"].diff().fillna(0)
    rows = rows[["objective", "step", "loss"]].assign(
        value=rows["loss"] / runs["loss"].transform("first"),
        start=rows["step"] - steps,
        share=(runs["batches"].diff() / steps).fillna(0),
    )
    return Panel(
        f"training-{adaptation.name}",
        f"{adaptation.name}: {adaptation.schedule} schedule, seed {adaptation.seeds[0]}",
        "Below: the share of steps that each objective was in.",
        Training([objective.title for objective in adaptation.objectives]),
        rows.rename(columns={"objective": "series"}),
    )


def difference_panels(evidence: Evidence) -> Iterator[Panel]:
    """For each baseline and objective, all that are compared with it, on the telling scores."""
    for (baseline, objective), gaps in evidence.rows("differences").groupby(
        ["baseline", "objective"], sort=False
    ):
        headline = next(metric for metric in _HEADLINES if metric in set(gaps["metric"]))
        for metric, rows in gaps[gaps["metric"].isin([headline, "auroc"])].groupby(
            "metric", sort=False
        ):
            title = metric_title(metric)
            rows = rows.rename(columns={"adaptation": "name", "dataset": "series"})
            names, series = (list(rows[column].unique()) for column in ("name", "series"))
            yield Panel(
                f"differences-{baseline}-{objective}-{metric}",
                f"{objective}: {title}, less that of {baseline}",
                f"95% intervals. {'Lower' if metric == 'loss' else 'Higher'} is better.",
                Intervals(f"Difference in {title}", names, series),
                rows[["name", "series", "value", "low", "high"]],
            )


def _number(value: float, like: float, sign: str = "") -> str:
    """With the decimals that suit a score of the size of `like`.

    >>> _number(0.64, 0.64), _number(-1.234, 28.1, "+"), _number(7365.2, 7365.2)
    ('0.640', '-1.2', '7,365')
    """
    decimals = 3 if abs(like) < 10 else 1 if abs(like) < 1000 else 0
    return "" if pd.isna(value) else f"{value:{sign}z,.{decimals}f}"


def _difference(row: pd.Series) -> str:
    value, low, high = (_number(row[key], row["after"], "+") for key in ("value", "low", "high"))
    return f"{value} ({low} to {high})"


def _baseline_of(evidence: Evidence, adaptation: Adaptation) -> Adaptation | None:
    return next(
        (a for a in evidence.study.active_adaptations if a.name == adaptation.baseline), None
    )


def _seeds(evidence: Evidence, adaptation: Adaptation) -> list[int]:
    """Those that its difference from the baseline is of, so that the scores add up to it."""
    baseline = _baseline_of(evidence, adaptation)
    return adaptation.seeds_compared_with(baseline) if baseline else adaptation.seeds


def _scores(evidence: Evidence, adaptation: Adaptation) -> pd.DataFrame:
    """Means over seeds by objective, dataset and metric: before, after and any difference."""
    keys = ["objective", "dataset", "metric"]
    rows = evidence.rows("adaptation", adaptation=adaptation.name)
    new_heads = rows[rows["metric"] == "new_head"]["objective"]
    is_random = (rows["stage"] == "before") & rows["objective"].isin(new_heads)
    rows = rows[rows["seed"].isin(_seeds(evidence, adaptation)) & ~is_random]
    scores = rows.pivot_table("value", keys, "stage", sort=False)
    scores = scores.reindex(columns=["before", "after"]).reset_index()
    scores["of_a_class"] = scores["metric"].str.contains(":")
    gaps = evidence.rows("differences", adaptation=adaptation.name)[[*keys, "value", "low", "high"]]
    return scores.merge(gaps, how="left", on=keys)


def scores(evidence: Evidence, adaptation: Adaptation) -> Listing:
    seeds = _seeds(evidence, adaptation)
    caption = f"Means over the seeds {', '.join(map(str, seeds))}. " if adaptation.seeds[1:] else ""
    caption += "A new head is random before training, and so has no score then."
    return _listed(caption, _scores(evidence, adaptation).query("not of_a_class"), adaptation)


def class_scores(evidence: Evidence, adaptation: Adaptation) -> Listing:
    rows = _scores(evidence, adaptation).query("of_a_class")
    tested = [objective.title for objective in adaptation.objectives if objective.test]
    rows = rows[(rows["dataset"] != "dev") | ~rows["objective"].isin(tested)]
    caption = "By class."
    if adaptation.self_training:
        caption += " The texts labelled are the unlabelled ones that the last phase trained on."
    return _listed(caption, rows, adaptation)


def _listed(caption: str, rows: pd.DataFrame, adaptation: Adaptation) -> Listing:
    compared = f"Less {adaptation.baseline} (95% interval)"
    return listing(
        caption,
        (
            {key.title(): row[key] for key in ("objective", "dataset")}
            | {"Metric": metric_title(row["metric"])}
            | {stage.title(): _number(row[stage], row["after"]) for stage in ("before", "after")}
            | ({compared: _difference(row)} if pd.notna(row["value"]) else {})
            for _, row in rows.iterrows()
        ),
    )


def weak_model(evidence: Evidence, adaptation: Adaptation) -> Listing:
    return listing(
        "The weak model alone, beside always giving the commonest label.",
        (
            {
                "Objective": row.objective,
                "Dataset": row.dataset,
                "Accuracy (95% interval)": f"{row.accuracy:.3f} ({row.low:.3f}–{row.high:.3f})",
                "Commonest label": f"{row.majority:.3f}",
            }
            for row in evidence.rows("weak_models", adaptation=adaptation.name).itertuples()
        ),
    )


def data(evidence: Evidence, adaptation: Adaptation) -> Listing:
    rows = evidence.rows("training_data", adaptation=adaptation.name).drop(columns="adaptation")
    caption = (
        "A text is withheld when the study measures, tests or validates on it, or on another part "
        "of its record or document."
    )
    return listing(caption, rows.rename(columns=str.title).to_dict("records"))


class _Headline(NamedTuple):
    """An objective's scores by metric and dataset, and which of them its finding gives."""

    objective: str
    rows: pd.DataFrame
    metric: str
    datasets: list[str]


def _headlines(evidence: Evidence, adaptation: Adaptation) -> Iterator[_Headline]:
    """Those of objectives with a test set come first."""
    scores = _scores(evidence, adaptation)
    for objective in sorted(adaptation.objectives, key=lambda objective: not objective.test):
        rows = scores[scores["objective"] == objective.title].set_index(["metric", "dataset"])
        datasets = [test.name for test in objective.test] or ["dev"]
        metric = next(name for name in _HEADLINES if (name, datasets[0]) in rows.index)
        yield _Headline(objective.title, rows, metric, datasets)


def score_panels(evidence: Evidence, adaptation: Adaptation) -> Iterator[Panel]:
    for objective, rows, metric, datasets in _headlines(evidence, adaptation):
        own, title = rows.loc[metric].loc[datasets], metric_title(metric)
        scores = {
            "before training": own["before"],
            f"baseline: {adaptation.baseline}": own["after"] - own["value"],
            "after training": own["after"],
        }
        drawn = pd.DataFrame(scores).dropna(axis=1).rename_axis(index="name", columns="series")
        yield Panel(
            f"scores-{adaptation.name}-{objective}",
            f"{adaptation.name}: {title} of {objective}",
            f"{'Higher' if _HEADLINES[metric] else 'Lower'} is better.",
            Bars(title, datasets, list(drawn), is_grouped=True),
            drawn.stack().reset_index(name="value"),
        )


def findings(evidence: Evidence) -> Iterator[Finding]:
    for adaptation in evidence.study.active_adaptations:
        said, doubts = [], [*_warnings(evidence, adaptation)]
        for objective, rows, metric, datasets in _headlines(evidence, adaptation):
            changes = "; ".join(_change(rows.loc[metric, name], adaptation) for name in datasets)
            said.append(f"The {metric_title(metric)} of {objective} {changes}.")
            if metric == "macro_f1":
                doubts += _moved_thresholds(rows, datasets)
        sentences = [said[0], *doubts, *_about_seeds(evidence, adaptation), *said[1:]]
        anchor = f"adaptation-{adaptation.name}"
        yield brief(f"What did {adaptation.name} change?", sentences, anchor)


def _moved_thresholds(rows: pd.DataFrame, datasets: list[str]) -> Iterator[str]:
    """A better ranking of the texts would raise AUROC by about as much as macro F1."""
    for name in (name for name in datasets if ("auroc", name) in rows.index):
        f1, auroc = rows.loc["macro_f1", name], rows.loc["auroc", name]
        if pd.notna(f1["value"]):
            has_moved, moves = _is_clear(f1), (f1["value"], auroc["value"])
        else:
            moves = (f1["after"] - f1["before"], auroc["after"] - auroc["before"])
            has_moved = abs(moves[0]) >= _NOTABLE_CHANGE
        if has_moved and moves[1] / moves[0] < _SHARE_BY_RANKING:
            yield (
                f"On {name} AUROC does not follow ({moves[1]:+z.3f}), so the "
                f"{'gain' if moves[0] > 0 else 'loss'} is mostly a moved decision threshold."
            )


def _about_seeds(evidence: Evidence, adaptation: Adaptation) -> Iterator[str]:
    if baseline := _baseline_of(evidence, adaptation):
        seeds, theirs = _seeds(evidence, adaptation), baseline.seeds_compared_with(adaptation)
        if (seeds, theirs) != (adaptation.seeds, baseline.seeds):
            yield f"These scores are of the seeds that both have: {', '.join(map(str, seeds))}."
        if 1 in (len(seeds), len(theirs)):
            yield "With one seed on a side, intervals leave out the luck of training."


def _warnings(evidence: Evidence, adaptation: Adaptation) -> Iterator[str]:
    """When a method had nothing to work with."""
    weak = evidence.rows("weak_models", adaptation=adaptation.name, dataset="dev")
    if (weak["low"] <= weak["majority"]).any():
        yield "The weak model found no shortcut: on dev it hardly beats the commonest label."
    counts = evidence.rows(
        "adaptation", adaptation=adaptation.name, dataset="unlabelled", objective=""
    )
    if (counts.groupby("seed")["value"].sum() == 0).any():
        yield "Under some seed no unlabelled text got a label. Lower `threshold`, or raise `steps`."


def _change(row: pd.Series, adaptation: Adaptation) -> str:
    (metric, dataset), like = row.name, row["after"]
    before, after = _number(row["before"], like), _number(like, like)
    change = f"went from {before} to {after} on {dataset}" if before else f"is {after} on {dataset}"
    if pd.isna(row["value"]):
        return change
    verdict = "not clearly apart from"
    if _is_clear(row):
        verdict = "better than" if (row["value"] > 0) == _HEADLINES[metric] else "worse than"
    theirs = _number(like - row["value"], like)
    return f"{change}, {verdict} {adaptation.baseline}'s {theirs}, by {_difference(row)}"


def _is_clear(row: pd.Series) -> bool:
    return bool(row["low"] > 0 or row["high"] < 0)
