"""The curves, scores and differences of adapted models."""

from collections.abc import Iterator

import pandas as pd

from layershift.config import Adaptation
from layershift.report import anchors
from layershift.report.adaptation.scores import (
    HEADLINES,
    as_difference,
    as_number,
    compared_seeds,
    headlines,
    mean_scores,
)
from layershift.report.evidence import Evidence
from layershift.report.render.charts import Bars, Intervals, Training
from layershift.report.render.layout import Block, Listing, Panel, listing_of
from layershift.report.wording import is_percentage, metric_title, quoted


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
        headline = next(metric for metric in HEADLINES if metric in set(gaps["metric"]))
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
    return f"{'Higher' if HEADLINES.get(metric, True) else 'Lower'} is better."


def _axis(metric: str) -> str:
    return "~%" if is_percentage(metric) else "~g"


def score_listing(evidence: Evidence, adaptation: Adaptation) -> Listing:
    seeds = compared_seeds(evidence, adaptation)
    caption = f"Means over the seeds {', '.join(map(str, seeds))}. " if adaptation.seeds[1:] else ""
    caption += "A new head is random before training, and so has no score then."
    return _listed(caption, mean_scores(evidence, adaptation).query("not of_a_class"), adaptation)


def class_scores(evidence: Evidence, adaptation: Adaptation) -> Listing:
    rows = mean_scores(evidence, adaptation).query("of_a_class")
    tested = [objective.title for objective in adaptation.objectives if objective.test]
    rows = rows[(rows["dataset"] != "dev") | ~rows["objective"].isin(tested)]
    caption = "By class."
    if adaptation.self_training:
        caption += " The texts labelled are the unlabelled ones that the last phase trained on."
    return _listed(caption, rows, adaptation)


def _listed(caption: str, rows: pd.DataFrame, adaptation: Adaptation) -> Listing:
    compared = f"Difference from {adaptation.baseline} (95% interval)"
    return listing_of(
        caption,
        (
            {key.title(): row[key] for key in ("objective", "dataset")}
            | {"Metric": metric_title(row["metric"])}
            | {stage.title(): as_number(row[stage], row) for stage in ("before", "after")}
            | ({compared: as_difference(row)} if pd.notna(row["value"]) else {})
            for _, row in rows.iterrows()
        ),
    )


def weak_model(evidence: Evidence, adaptation: Adaptation) -> Listing:
    return listing_of(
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


def data_listing(evidence: Evidence, adaptation: Adaptation) -> Listing:
    rows = evidence.rows("training_data", adaptation=adaptation.name).drop(columns="adaptation")
    caption = (
        "A text is withheld when the study measures, tests or validates on it, or on another part "
        "of its record or document."
    )
    return listing_of(caption, rows.rename(columns=str.title).to_dict("records"))


def score_panels(evidence: Evidence, adaptation: Adaptation) -> Iterator[Panel]:
    for objective, rows, metric, datasets in headlines(evidence, adaptation):
        own, title = rows.loc[metric].loc[datasets], metric_title(metric)
        scores = {
            "before training": own["before"],
            f"baseline: {adaptation.baseline}": own["after"] - own["value"],
            "after training": own["after"],
        }
        drawn = pd.DataFrame(scores).dropna(axis=1, how="all")
        drawn = drawn.rename_axis(index="name", columns="series")
        yield Panel(
            f"scores-{adaptation.name}-{objective}",
            f"{adaptation.name}: {title}",
            f"The objective is {quoted(objective)}. {_direction(metric)}",
            Bars(title, datasets, list(drawn), is_grouped=True, format=_axis(metric)),
            drawn.stack().dropna().reset_index(name="value"),
        )


def gain_panels(evidence: Evidence, adaptation: Adaptation) -> Iterator[Panel]:
    """The intervals that its finding rests on, which the bars of the scores do not show."""
    _, rows, metric, datasets = next(headlines(evidence, adaptation))
    gaps, title = rows.loc[metric].loc[datasets].dropna(subset="value"), metric_title(metric)
    if len(gaps):
        gaps = gaps.assign(name=gaps["dataset"], series=adaptation.name)
        names = list(gaps["name"])
        yield Panel(
            f"gain-{adaptation.name}",
            f"{adaptation.name}: {title} minus that of {adaptation.baseline}",
            "With 95% intervals. A difference is clear if its interval leaves out 0.",
            Intervals(f"Difference in {title}", names, [adaptation.name], format=_axis(metric)),
            gaps[["name", "series", "value", "low", "high"]].reset_index(drop=True),
        )


def adaptation_blocks(evidence: Evidence) -> Iterator[Block]:
    """If several are compared with a baseline, the chart of them all comes first."""
    differences = list(difference_panels(evidence))
    overall = Block("Each adaptation against its baseline", "differences", panels=differences)
    are_several = evidence.rows("differences")["adaptation"].nunique() > 1
    if are_several:
        yield overall
    for adapted in evidence.study.active_adaptations:
        anchor = anchors.adaptation(adapted.name)
        first, *others = score_panels(evidence, adapted)
        listers = (
            score_listing,
            class_scores,
            weak_model,
            data_listing,
        )
        more = Block(
            "The training and all its scores",
            f"{anchor}-scores",
            panels=[training_panel(evidence, adapted), *others],
            listings=[table(evidence, adapted) for table in listers],
        )
        panels = [first, *gain_panels(evidence, adapted)]
        yield Block(anchor=anchor, panels=panels, folds=[more], is_key=True)
    if differences and not are_several:
        yield Block(anchor="baselines", folds=[overall])
