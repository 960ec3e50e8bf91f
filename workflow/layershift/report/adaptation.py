"""What the report says of adapted models: curves, scores, differences and a finding for each."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from layershift.config import Adaptation
from layershift.report import wording
from layershift.report.charts import Bars, Intervals, Training
from layershift.report.evidence import Evidence
from layershift.report.listings import Listing, listing
from layershift.report.panels import Panel
from layershift.report.wording import Finding, brief, is_percentage, metric_title, quoted

# The one score that a finding gives for each kind of objective, and whether more is better.
_HEADLINES = {"macro_f1": True, "micro_f1": True, "bleu": True, "loss": False}
_NOTABLE_CHANGE = 0.02  # of macro F1 from before training, which has no interval
_SHARE_BY_RANKING = 0.25  # AUROC's move over macro F1's, each as a share of its room to rise
_NEAR_CEILING = 0.95  # of AUROC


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
        f"{adaptation.name}: training from {adaptation.base}, seed {adaptation.seeds[0]}",
        f"Below: each objective's share of the steps, under the {adaptation.schedule} schedule.",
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
                f"{objective}: {title} minus that of {baseline}",
                f"With 95% intervals. {_direction(metric)}",
                Intervals(f"Difference in {title}", names, series, format=_axis(metric)),
                rows[["name", "series", "value", "low", "high"]],
            )


def _direction(metric: str) -> str:
    return f"{'Higher' if _HEADLINES.get(metric, True) else 'Lower'} is better."


def _axis(metric: str) -> str:
    return "~%" if is_percentage(metric) else "~g"


def _number(value: float, row: pd.Series, sign: str = "") -> str:
    """As a percentage, or with the decimals that suit the size of the row's score."""
    if pd.isna(value):
        return ""
    decimals = 3 if abs(row["after"]) < 10 else 1 if abs(row["after"]) < 1000 else 0
    return (
        f"{value:{sign}z,.1%}" if is_percentage(row["metric"]) else f"{value:{sign}z,.{decimals}f}"
    )


def _difference(row: pd.Series, template: str = "{} ({} to {})") -> str:
    value, low, high = (_number(row[key], row, "+").rstrip("%") for key in ("value", "low", "high"))
    return template.format(f"{value} points" if is_percentage(row["metric"]) else value, low, high)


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
    compared = f"Difference from {adaptation.baseline} (95% interval)"
    return listing(
        caption,
        (
            {key.title(): row[key] for key in ("objective", "dataset")}
            | {"Metric": metric_title(row["metric"])}
            | {stage.title(): _number(row[stage], row) for stage in ("before", "after")}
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
                "Accuracy (95% interval)": f"{row.accuracy:.1%} ({row.low:.1%} to {row.high:.1%})",
                "Commonest label": f"{row.majority:.1%}",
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
        rows = scores[scores["objective"] == objective.title]
        rows = rows.set_index(["metric", "dataset"], drop=False)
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
            f"{adaptation.name}: {title}",
            f"The objective is {quoted(objective)}. {_direction(metric)}",
            Bars(title, datasets, list(drawn), is_grouped=True, format=_axis(metric)),
            drawn.stack().reset_index(name="value"),
        )


def findings(evidence: Evidence) -> Iterator[Finding]:
    for adaptation in evidence.study.active_adaptations:
        first, *others = ([*_changes(h, adaptation)] for h in _headlines(evidence, adaptation))
        sentences = [first[0], *_warnings(evidence, adaptation), *first[1:]]
        more = [
            *_about_seeds(evidence, adaptation),
            *(sentence for own in others for sentence in own),
            *(s for headline in _headlines(evidence, adaptation) for s in _same_ranking(headline)),
        ]
        question = f"What did the adaptation {quoted(adaptation.name)} change?"
        yield brief(question, sentences, f"adaptation-{adaptation.name}", more)


def _changes(headline: _Headline, adaptation: Adaptation) -> Iterator[str]:
    rows = [headline.rows.loc[headline.metric, name] for name in headline.datasets]
    of = f" of the objective {quoted(headline.objective)}" if adaptation.objectives[1:] else ""
    yield f"The {metric_title(headline.metric)}{of} {wording.listing(map(_change, rows))}."
    if gaps := [_against_baseline(row) for row in rows if pd.notna(row["value"])]:
        baseline = quoted(str(adaptation.baseline))
        yield f"Against the baseline {baseline}, it is {wording.listing(gaps)}."
    if pd.isna(rows[0]["before"]):
        yield "Its head is new, so there is no score from before training."


def _change(row: pd.Series) -> str:
    before, after = (_number(row[stage], row) for stage in ("before", "after"))
    return f"{f'went from {before} to' if before else 'is'} {after} on {_dataset(row)}"


def _against_baseline(row: pd.Series) -> str:
    verdict = "not clearly different"
    if _is_clear(row):
        verdict = "better" if (row["value"] > 0) == _HEADLINES[row["metric"]] else "worse"
    return f"{verdict} on {_dataset(row)} ({_difference(row, '{}, 95% interval {} to {}')})"


def _dataset(row: pd.Series) -> str:
    return "the dev set" if row["dataset"] == "dev" else quoted(row["dataset"])


def _same_ranking(headline: _Headline) -> Iterator[str]:
    """Where macro F1 moves and AUROC, which has room to, does not. The move is real even so."""
    for name in headline.datasets:
        if headline.metric != "macro_f1" or ("auroc", name) not in headline.rows.index:
            continue
        f1, auroc = both = [headline.rows.loc[metric, name] for metric in ("macro_f1", "auroc")]
        has_baseline = pd.notna(f1["value"])
        moves = [row["value"] if has_baseline else row["after"] - row["before"] for row in both]
        has_moved = _is_clear(f1) if has_baseline else abs(moves[0]) >= _NOTABLE_CHANGE
        worse = [row["after"] - max(move, 0) for row, move in zip(both, moves, strict=True)]
        if not has_moved or worse[1] >= _NEAR_CEILING or (has_baseline and _is_clear(auroc)):
            continue
        if abs(moves[1]) / (1 - worse[1]) < _SHARE_BY_RANKING * abs(moves[0]) / (1 - worse[0]):
            yield (
                f"On {_dataset(f1)} the AUROC hardly differs ({moves[1]:+z.3f}), so the model "
                f"labels the texts {'better' if moves[0] > 0 else 'worse'} and ranks them alike."
            )


def _about_seeds(evidence: Evidence, adaptation: Adaptation) -> Iterator[str]:
    if baseline := _baseline_of(evidence, adaptation):
        seeds, theirs = _seeds(evidence, adaptation), baseline.seeds_compared_with(adaptation)
        if (seeds, theirs) != (adaptation.seeds, baseline.seeds):
            yield f"These scores are of the seeds that both have: {', '.join(map(str, seeds))}."
        if 1 in (len(seeds), len(theirs)):
            yield "With only one seed, the intervals leave out the variation between training runs."


def _warnings(evidence: Evidence, adaptation: Adaptation) -> Iterator[str]:
    """When a method had nothing to work with."""
    weak = evidence.rows("weak_models", adaptation=adaptation.name, dataset="dev")
    if (weak["low"] <= weak["majority"]).any():
        yield "The weak model found no shortcut: on dev it hardly beats the commonest label."
    counts = evidence.rows(
        "adaptation", adaptation=adaptation.name, dataset="unlabelled", objective=""
    )
    if (counts.groupby("seed")["value"].sum() == 0).any():
        yield "With some seed no text got a pseudo-label, so lower `threshold` or raise `steps`."


def _is_clear(row: pd.Series) -> bool:
    return bool(row["low"] > 0 or row["high"] < 0)
