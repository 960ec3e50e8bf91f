"""A study's findings: the warnings, and then the answers in the order of the report."""

from collections.abc import Iterable

from layershift.report.adaptation.findings import adaptation_findings
from layershift.report.assessment.findings import findings_of_assessments
from layershift.report.assessment.ranking import ranking_findings
from layershift.report.evidence import Evidence
from layershift.report.layers.findings import layer_findings
from layershift.report.probes.findings import probe_findings
from layershift.report.selection.findings import selection_findings
from layershift.report.shift.difference_findings import change_findings
from layershift.report.shift.findings import shift_findings
from layershift.report.timeline.findings import newest_findings
from layershift.report.warnings import warnings
from layershift.report.wording import Finding

_PARTS = (
    warnings,
    newest_findings,
    shift_findings,
    layer_findings,
    probe_findings,
    change_findings,
    ranking_findings,
    findings_of_assessments,
    selection_findings,
    adaptation_findings,
)


def find(evidence: Evidence) -> list[Finding]:
    findings = (finding for part in _PARTS for finding in part(evidence))
    return sorted(without_repeats(findings), key=lambda finding: not finding.is_warning)


def without_repeats(findings: Iterable[Finding]) -> list[Finding]:
    """Assessments of the same texts give some of the same warnings."""
    distinct: dict[object, Finding] = {}
    for each in findings:
        distinct.setdefault(each[:2] if each.is_warning else len(distinct), each)
    return list(distinct.values())
