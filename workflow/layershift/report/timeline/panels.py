"""The charts of the timeline, which share one axis."""

import datetime
import itertools
from collections.abc import Iterable

import pandas as pd

from layershift.report.assessment.rows import further_of, share_title
from layershift.report.evidence import Evidence
from layershift.report.render.charts import MOST_LINES
from layershift.report.render.layout import Panel
from layershift.report.render.over_time import OverTime
from layershift.verdicts.periods import Timeline, adjoin, day_of

_EPOCH, _DAY = datetime.date(1970, 1, 1), 86_400_000


def timeline_of(evidence: Evidence, domains: Iterable[str]) -> Timeline | None:
    """The one that has all of these domains, if any has."""
    wanted = set(domains)
    found = (t for t in evidence.timelines if wanted <= {each.domain for each in t.periods})
    return next(found, None)


def has_assessed_periods(evidence: Evidence) -> bool:
    return any(timeline_of(evidence, domains) for domains in evidence.verdicts.values())


def span_of(timeline: Timeline) -> tuple[int, int]:
    return _time(timeline.periods[0].start), _time(timeline.newest.end) + _DAY


def over_time(
    name: str, title: str, note: str, chart: OverTime, rows: pd.DataFrame, timeline: Timeline
) -> Panel:
    """`rows` have the domain as their name."""
    periods = timeline.periods
    has_gap = [False, *(not adjoin(*pair) for pair in itertools.pairwise(periods))]
    places = pd.DataFrame(
        {
            "name": [each.domain for each in periods],
            "start": [_time(each.start) for each in periods],
            "end": [_time(each.end) + _DAY for each in periods],
            "is_unfinished": [int(timeline.is_unfinished and p is periods[-1]) for p in periods],
        }
    ).assign(position=list(itertools.accumulate(1 + gap for gap in has_gap)))
    placed = places.merge(rows if "significant" in rows else rows.assign(significant=1))
    placed["run"] = placed.pop("position") - placed.groupby("series").cumcount()
    note += f" The shaded {timeline.unit} is unfinished." if timeline.is_unfinished else ""
    return Panel(name, title, note.strip(), chart, placed)


def shift_over_time(evidence: Evidence, title: str, note: str, rows: pd.DataFrame) -> Panel | None:
    """None unless the rows are the periods of one source."""
    if not (timeline := timeline_of(evidence, rows["name"])):
        return None
    chart = OverTime("Shift", evidence.compared_models, span_of(timeline))
    return over_time("shift", title, note, chart, rows, timeline)


def shares_over_time(evidence: Evidence, name: str) -> Panel:
    """The predicted classes, and the texts that are far from all labelled ones."""
    timeline = timeline_of(evidence, evidence.verdicts[name])
    assert timeline
    shares = evidence.rows("class_shares", assessment=name)
    shares = shares.drop(further_of(shares).index)
    moved = (shares["predicted"] - shares["labelled_predicted"]).abs().groupby(shares["label"])
    shown = sorted(moved.max().nlargest(MOST_LINES).index)
    rows = shares[shares["label"].isin(shown)]
    rows = pd.DataFrame(
        {"name": rows["domain"], "series": rows["label"], "value": rows["predicted"]}
    )
    assessed = evidence.rows("assessed", assessment=name)
    if (assessed["remote"] > 0).any():
        is_telling = assessed["out_of_scope"].notna().any()
        shown.append("(may fit no class)" if is_telling else "(far from the labelled texts)")
        remote = {"name": assessed["domain"], "series": shown[-1], "value": assessed["remote"]}
        rows = pd.concat([rows, pd.DataFrame(remote)])
    is_cut = len(moved) > MOST_LINES
    return over_time(
        f"shares-{name}",
        "The share of each predicted class",
        f"The {MOST_LINES} of {len(moved)} classes that have moved most." if is_cut else "",
        OverTime(share_title(evidence.tables, name), shown, span_of(timeline), format="~%"),
        rows.assign(low=rows["value"], high=rows["value"]),
        timeline,
    )


def _time(day: str) -> int:
    return (day_of(day) - _EPOCH).days * _DAY
