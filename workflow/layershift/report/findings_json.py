"""findings.json: the findings, and each domain's verdict, for programs."""

from collections.abc import Iterator
from typing import Any

from layershift.report.evidence import Evidence
from layershift.report.shift.comparison import Comparison, comparisons_of
from layershift.report.wording import Finding
from layershift.verdicts.shift import Standing, standings

_TERMS = 10


def findings_json(evidence: Evidence, findings: list[Finding]) -> dict[str, Any]:
    found = comparisons_of(evidence)
    # Of all pairs, that with the first domain decides. Else one odd domain would shift all later.
    deciding = {each.domain: each.shift for each in found if each.is_main}
    domains: dict[str, dict[str, Any]] = {
        name: {"verdict": standing, "texts": evidence.counts[name]["sampled"]}
        for name, standing in standings(evidence.domains, deciding).items()
    }
    assessed = list(_assessed(evidence))
    for row in assessed:  # of several assessments of a domain, the first
        own = {key: row[key] for key in ("texts", "classifier", "accuracy")}
        domains[row["domain"]] = (
            {"verdict": Standing.NOT_COMPARED} | own | domains.get(row["domain"], {})
        )
    for each in (each for slices in evidence.slices.values() for each in slices):
        skipped = {"verdict": Standing.SKIPPED, "texts": each.usable}
        domains[each.domain] = domains.get(each.domain, skipped) | {"value": each.value}
    return {
        "study": evidence.study.study,
        "findings": [finding._asdict() for finding in findings],
        "domains": domains,
        "comparisons": list(map(_of_comparison, found)),
        "assessments": assessed,
    }


def _assessed(evidence: Evidence) -> Iterator[dict[str, Any]]:
    for row in evidence.rows("assessed").itertuples():
        verdict = evidence.verdicts[row.assessment][row.domain]
        yield {
            "assessment": row.assessment,
            "domain": row.domain,
            "texts": row.texts,
            "classifier": verdict.loss,
            **{m: score._asdict() | {"basis": verdict.basis} for m, score in verdict.now.items()},
            "before": {metric: score._asdict() for metric, score in verdict.before.items()},
            "lower": verdict.lower,
            "estimators_disagree": verdict.estimators_disagree,
        }


def _of_comparison(each: Comparison) -> dict[str, Any]:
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
