"""Whether the numbers can be believed. These stand before every finding."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from layershift.config import UNNAMED
from layershift.corpora.account import DOUBTS
from layershift.report.evidence import Evidence
from layershift.report.layers import warnings as pooling_warnings
from layershift.report.wording import Finding, first_few, listing, quoted
from layershift.segmentation import shortened

# The share of a set of texts, or of its tokens, above which each is worth a warning.
_MUCH = {
    "dropped": 0.2,
    "unknown_tokens": 0.05,
    "near_duplicates": 0.1,
    "not_prose": 0.3,
    "truncated": 0.05,
}
_MUCH_OVERLAP = 0.01
_FEWEST_DROPPED = 5  # texts
_MOST_NAMED = 4
_SOURCE = ["use", "name", "dataset"]

_RAISE = "Raise `max_length`, as far as the model allows."
_REASONS = {
    "retweet": ("as retweets", "Set `retweets: true` to keep retweets."),
    "too_short": ("as too short", "Lower `sample.min_words` to keep short texts."),
    "duplicate": ("as duplicates", "A sample holds each text once."),
    "other_language": ("as another language", "Remove `language` to keep other languages."),
    "no_label": ("as rows without a label", "Check `label_column`."),
    "no_text": ("as records without a text", "Check `text_column`."),
    "too_few_cells": ("as rows with too few cells", "Check `delimiter` and the quotation marks."),
}


def warnings(evidence: Evidence) -> list[Finding]:
    checks = {
        "the model cannot read some of the text": _unknown_tokens,
        "some of the text is not prose": _not_prose,
        "much of a source was dropped": _dropped,
        "some texts are in no domain": _skipped,
        "some rows may have been misread": _doubts,
        "some samples are smaller than was asked": _smaller,
        "a key under `labels` matches no label": _unused_labels,
        "many texts are near-duplicates": _near_duplicates,
        "the samples overlap": _overlap,
        "many texts were truncated": _truncation,
        "the first token dominates the mean": pooling_warnings.first_token,
        "one dimension dominates the vectors": pooling_warnings.one_dimension,
        "the last token follows punctuation": pooling_warnings.punctuation,
    }
    answers = {title: " ".join(dict.fromkeys(check(evidence))) for title, check in checks.items()}
    return [Finding(f"Warning: {k}.", v, "data", is_warning=True) for k, v in answers.items() if v]


def _unknown_tokens(evidence: Evidence) -> Iterator[str]:
    rows = _serious(evidence, "unknown_tokens")
    for model, of_model in rows.groupby("model", sort=False):
        shares = _some([f"{row.share:.0%} of {_place(row)}" for row in _distinct(of_model)])
        yield (
            f"The tokenizer of {quoted(model)} makes unknown tokens of {shares}, "
            "in the average text."
        )
    if len(rows):
        yield (
            "Unknown tokens all look alike to a model, so its results say little about that text. "
            "Choose a model that knows the script, such as a multilingual one."
        )


def _not_prose(evidence: Evidence) -> Iterator[str]:
    rows = _distinct(_serious(evidence, "not_prose"))
    for row in rows[:_MOST_NAMED]:
        example = _example(evidence, row)
        yield f"{row.share:.0%} of {_place(row)} looks like code, markup or data, {example}."
    if rows:
        yield "Check `format` and `text_column`."


def _dropped(evidence: Evidence) -> Iterator[str]:
    """Reasons add up: three of a tenth each lose as much as one of three tenths."""
    rows, advice = _checks(evidence, "dropped"), []
    for _, source in rows.assign(is_repeat=_is_repeat(rows)).groupby(_SOURCE, sort=False):
        lost = source.groupby("label")[["count", "share"]].sum()
        is_much = (lost["share"] > _MUCH["dropped"]) & (lost["count"] >= _FEWEST_DROPPED)
        if source["is_repeat"].all() or not is_much.any():
            continue
        whole = source[source["label"] == ""].sort_values("share", ascending=False)
        main = [row for n, row in enumerate(whole.itertuples()) if row.share >= 0.01 or not n]
        reasons = [_REASONS.get(row.detail, (f"({row.detail})", "")) for row in main]
        shares = listing(
            f"{row.share:.0%} {why}" for row, (why, _) in zip(main, reasons, strict=True)
        )
        sentence = f"Of {_place(main[0])}, layershift dropped {shares}."
        if len(by_label := lost.query("share > 0")["share"].drop("").sort_values(ascending=False)):
            labels = _some([f"{s:.0%} of the label {quoted(name)}" for name, s in by_label.items()])
            sentence += f" That is {labels}, and scores hold only for the rest."
        yield sentence
        advice += [fix for _, fix in reasons if fix]
    yield from advice


def _skipped(evidence: Evidence) -> Iterator[str]:
    sample = evidence.study.sample
    for source, slices in evidence.slices.items():
        if thin := [f"{s.value} ({s.usable:,})" for s in slices if s.value and not s.size]:
            place = f" of {quoted(source.removeprefix(f'{UNNAMED}.'))}" if source else ""
            yield f"These parts{place} have too few usable texts and are skipped: {_some(thin)}."
            if not source and not evidence.sources:  # Python's `assess` has no such setting
                continue
            is_sampled = "." not in source  # an assessment takes all texts
            if is_sampled and sample.by_group:
                yield "With `sample.by_group`, each split needs five documents or more."
            key = "sample.size" if is_sampled and sample.match_length else "min_texts"
            yield f"To allow fewer texts, lower `{key}`."
        for count in (each.usable for each in slices if not each.value and each.usable):
            least = "at least " if count >= sample.size * sample.splits else ""
            texts = f"Texts of {quoted(source)}" if source else "Texts"
            yield f"{texts} with nothing to split by are left out ({least}{count:,})."


def _doubts(evidence: Evidence) -> Iterator[str]:
    for row in _checks(evidence, "doubt").itertuples():
        yield DOUBTS[row.label].format(places=row.detail)


def _smaller(evidence: Evidence) -> Iterator[str]:
    """Under `split_by`, and in Python, the size is only an upper limit."""
    size = evidence.study.sample.size
    listed = (name for name, d in evidence.sources.items() if d.origins and not d.split_by)
    sizes = {name: evidence.split_size(name) for name in listed}
    if parts := [f"{quoted(name)} has {n:,}" for name, n in sizes.items() if n < size]:
        yield f"There are too few usable texts for splits of {size:,}, so {_some(parts)} in each."
        yield "The shift allows for that. Read the other measures against their noise floors."


def _unused_labels(evidence: Evidence) -> Iterator[str]:
    for row in _distinct(_checks(evidence, "unused_label"))[:_MOST_NAMED]:
        hint = f" {row.detail}" if row.detail and evidence.study.report.show_texts else ""
        yield f"No text of {_place(row)} has the label {row.label!r}.{hint}"


def _near_duplicates(evidence: Evidence) -> Iterator[str]:
    rows = _distinct(_serious(evidence, "near_duplicates"))
    for row in rows[:_MOST_NAMED]:
        example = _example(evidence, row)
        yield f"{row.share:.0%} of {_place(row)} has a near copy in its sample, {example}."
    if rows:
        yield (
            "Copies count as independent texts, so chance differences can look like a shift. "
            "Remove them, or name what they share as `group_column` and set `sample.by_group`."
        )


def _overlap(evidence: Evidence) -> Iterator[str]:
    shared = evidence.rows("bag_of_words").groupby("domain", sort=False)["shared"].mean()
    if parts := [f"{s:.0%} of {quoted(d)}" for d, s in shared.items() if s > _MUCH_OVERLAP]:
        yield (
            f"{_some(parts)} is also in the sample of {quoted(evidence.reference)}, which makes "
            "the domains look closer than their own texts are."
        )


def _truncation(evidence: Evidence) -> Iterator[str]:
    shares = [
        (row.model, quoted(row.domain), row.truncated)
        for row in evidence.rows("models").itertuples()
    ]
    for row in evidence.rows("probes", metric="truncated").itertuples():
        shares.append((row.model, _set_of("probe", row.probe, row.dataset), row.value))
    for row in evidence.rows("assessed").itertuples():
        [used] = (a.model for a in evidence.study.assessments if a.name == row.assessment)
        shares.append((used, f"the new domain {quoted(row.domain)}", row.truncated))
    cut = [(model, f"{s:.0%} of {place}") for model, place, s in shares if s > _MUCH["truncated"]]
    advice = []
    for model in evidence.study.active_models:
        parts = [part for name, part in cut if name == model.name]
        called = f"The model {quoted(model.name)}"
        if parts and model.max_length:
            yield f"{called} cut {_some(parts)} at its `max_length` of {model.max_length}."
            advice.append(_RAISE)
        elif parts:
            yield f"{called} cut {_some(parts)} at the most that it can read."
            advice.append("Set `sentences: true` to split long texts.")
    if rows := _distinct(_serious(evidence, "truncated")):
        parts = [f"{row.share:.0%} of {_place(row)} at {row.detail} tokens" for row in rows]
        yield f"Training and testing cut {_some(parts)}."
        advice.append(_RAISE)
    if advice:
        yield "Only the beginnings of those texts count."
        yield from advice


def _checks(evidence: Evidence, check: str) -> pd.DataFrame:
    rows = evidence.rows("data_checks", check=check)
    return rows.assign(share=rows["count"] / rows["total"])


def _serious(evidence: Evidence, check: str) -> pd.DataFrame:
    rows = _checks(evidence, check)
    return rows[rows["share"] > _MUCH[check]]


def _distinct(rows: pd.DataFrame) -> list[Any]:
    return list(rows[~_is_repeat(rows)].itertuples())


def _is_repeat(rows: pd.DataFrame) -> pd.Series:
    """Several recipes mostly read the same sources, which are then named once."""
    is_same = rows.duplicated(["dataset", "label", "detail", "count", "total"])
    return is_same & rows["use"].ne("domain")


def _place(row: Any) -> str:
    return quoted(row.name) if row.use == "domain" else _set_of(row.use, row.name, row.dataset)


def _set_of(use: str, name: str, dataset: str) -> str:
    return f"the set {quoted(dataset)} of the {use} {quoted(name)}"


def _example(evidence: Evidence, row: Any) -> str:
    text = evidence.text_at(row.name, row.detail) if row.use == "domain" else None
    shown = f": {shortened(' '.join(text.split()), 80)!r}" if text else ""
    return f"as at {row.detail}{shown}"


def _some(parts: list[str]) -> str:
    return first_few(parts, _MOST_NAMED)
