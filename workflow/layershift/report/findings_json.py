"""findings.json: the findings, and each verdict with its numbers, for programs."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from layershift.report.assessment.classes import suffering_class
from layershift.report.assessment.rows import has_one_label
from layershift.report.evidence import Evidence
from layershift.report.shift.comparison import Comparison, comparisons_of
from layershift.report.wording import Finding
from layershift.verdicts.deployment import PairedTest, deployment_of
from layershift.verdicts.shift import Standing, standings

_TERMS = 10
_SCORES = {"estimated": "default", "measured": "measured", "corrected": "measured_learnt"}

Json = dict[str, Any]


def findings_json(evidence: Evidence, findings: list[Finding]) -> Json:
    found, assessed = comparisons_of(evidence), list(_assessed(evidence))
    # Of all pairs, that with the first domain decides. Else one odd domain would shift all later.
    deciding = {each.domain: each for each in found if each.is_main}
    return {
        "study": evidence.study.study,
        "findings": [finding._asdict() for finding in findings],
        "domains": _domains(evidence, deciding, assessed),
        "newest": list(_newest(evidence, deciding)),
        "comparisons": list(map(_of_comparison, found)),
        "assessments": assessed,
        "retrained": list(_retrained(evidence)),
        "rankings": [
            {"domain": domain, "best": each.best, "tied": each.tied, "rows": _of_rows(each.rows)}
            for verdicts in evidence.rankings.values()
            for domain, each in verdicts.items()
        ],
    }


def _domains(evidence: Evidence, deciding: Mapping[str, Comparison], assessed: list[Json]) -> Json:
    shifts = {name: each.shift for name, each in deciding.items()}
    domains: Json = {n: {"verdict": s} for n, s in standings(evidence.domains, shifts).items()}
    for name, counts in evidence.counts.items():
        domains[name]["texts"] = counts["sampled"]
    for row in assessed:  # of several assessments of a domain, the first
        own = {key: row[key] for key in ("texts", "classifier", row["metric"])}
        domains[row["domain"]] = (
            {"verdict": Standing.NOT_COMPARED} | own | domains.get(row["domain"], {})
        )
    if evidence.domains and assessed:
        domains[evidence.reference].setdefault("texts", assessed[0]["labelled_texts"])
    for each in (each for slices in evidence.slices.values() for each in slices):
        skipped = {"verdict": Standing.SKIPPED, "texts": each.usable}
        dates = {"start": each.start, "end": each.end} if each.start else {}
        domains[each.domain] = domains.get(each.domain, skipped) | {"value": each.value} | dates
    return domains


def _newest(evidence: Evidence, deciding: Mapping[str, Comparison]) -> Iterator[Json]:
    shifted = {name: each.has_shifted for name, each in deciding.items()}
    for timeline in evidence.timelines:
        domain = timeline.newest.domain
        yield {
            "domain": domain,
            "last_day": timeline.newest.last_day,
            "is_unfinished": timeline.is_unfinished,
            "too_thin": [each.domain for each in timeline.too_thin],
            "shift_since": timeline.since(shifted).domain if domain in shifted else None,
            "classifier_since": {
                name: timeline.since_of_classifier(verdicts).domain
                for name, verdicts in evidence.verdicts.items()
                if domain in verdicts
            },
        }


def _assessed(evidence: Evidence) -> Iterator[Json]:
    for row in evidence.rows("assessed").itertuples():
        verdict = evidence.verdicts[row.assessment][row.domain]
        keys = {"assessment": row.assessment, "domain": row.domain}
        rows = evidence.rows("estimates", **keys).set_index(["estimator", "metric"])
        estimates = rows[["value", "low", "high"]].to_dict("index")
        scores = {
            key: {metric: score for (own, metric), score in estimates.items() if own == name}
            for key, name in _SCORES.items()
        }
        worst = suffering_class(evidence.rows("classes", **keys))
        shares, texts = (evidence.rows(name, **keys) for name in ("class_shares", "predictions"))
        is_error = (texts["label"] != "") & (texts["label"] != texts["predicted"])
        if not has_one_label(row):  # where two spellings of a label may mean the same
            is_error = evidence.rows("entities", **keys).groupby("row")["is_wrong"].any()
        yield keys | {
            "task": row.task or "single_label",
            "metric": verdict.headline,
            "texts": row.texts,
            "labelled_texts": row.labelled_texts,
            "classifier": verdict.loss,
            **{m: score._asdict() | {"basis": verdict.basis} for m, score in verdict.now.items()},
            "before": {metric: score._asdict() for metric, score in verdict.before.items()},
            **scores,
            "labels": {
                "count": row.labels,
                "measuring": row.measuring_labels,
                "errors": int(is_error.sum()),
                "sample": row.label_sample or None,
                "cover": row.labels_cover if row.labels else None,
            },
            "lower": verdict.lower,
            "needs_labels": bool(row.needs_labels) and not verdict.measured,
            "estimators": verdict.comparable,
            "estimators_disagree": verdict.estimators_disagree,
            "predicted_shares": dict(zip(shares["label"], shares["predicted"], strict=True)),
            "out_of_scope": None if pd.isna(row.out_of_scope) else row.out_of_scope,
            "losses": _records(evidence, "losses", keys),
            "suffering_class": worst.label if worst else None,
            "confusions": _records(evidence, "confusions", keys),
            "new_classes": _records(evidence, "new_classes", keys),
            "review": next(iter(_records(evidence, "review", keys)), None),
        }


def _records(evidence: Evidence, table: str, keys: Json) -> list[Json]:
    """The rows that have these keys, without them."""
    return _of_rows(evidence.rows(table, **keys).drop(columns=list(keys)))


def _of_rows(rows: pd.DataFrame) -> list[Json]:
    """An empty cell is null."""
    return rows.astype(object).where(rows.notna(), None).to_dict("records") if len(rows) else []


def _retrained(evidence: Evidence) -> Iterator[Json]:
    for name, rows in evidence.rows("retrained").groupby("assessment"):
        first, tests = rows.iloc[0], _records(evidence, "retrained", {"assessment": name})
        yield {
            "assessment": name,
            "model": first["model"],
            "decision": deployment_of(rows).decision,
        } | {test["dataset"]: {key: test[key] for key in PairedTest._fields} for test in tests}


def _of_comparison(each: Comparison) -> Json:
    new = each.topics[each.topics["change"] == "new"]
    return {
        "model": each.model,
        "reference": each.reference,
        "domain": each.domain,
        "significant": each.has_shifted,
        **each.shift._asdict(),
        "terms": each.terms(_TERMS),
        "reference_terms": each.terms(_TERMS, of_reference=True),
        "new_topics": new[["topic", "share", "terms"]].to_dict("records"),
        "surface": list(each.surface["feature"]),
        "formatting_artefact": each.is_artefact,
    }
