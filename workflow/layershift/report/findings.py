"""A study's findings: the warnings, and then the answers in the order of the report."""

from layershift.report import adaptation, assessment, selection
from layershift.report.change_findings import change_findings
from layershift.report.evidence import Evidence
from layershift.report.layer_findings import layer_findings
from layershift.report.probe_findings import probe_findings
from layershift.report.shift_findings import shift_findings
from layershift.report.warnings import warnings
from layershift.report.wording import Finding

_PARTS = (
    warnings,
    shift_findings,
    layer_findings,
    probe_findings,
    change_findings,
    assessment.findings,
    selection.findings,
    adaptation.findings,
)


def find(evidence: Evidence) -> list[Finding]:
    findings = (finding for part in _PARTS for finding in part(evidence))
    return sorted(findings, key=lambda finding: not finding.is_warning)
