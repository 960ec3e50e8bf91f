import textwrap

from layershift.report import paper
from layershift.report.claims import VERDICTS, judge_claims
from layershift.report.contents import sections
from layershift.report.findings import find
from layershift.report.page import render_page
from layershift.stages.job import Job
from layershift.stages.report import Report
from layershift.stages.report.evidence import gather


def run(settings: Report, job: Job) -> None:
    evidence = gather(settings, job)
    claims, findings = judge_claims(evidence), find(evidence)
    figures = paper.figures(evidence) if evidence.study.report.paper else []
    page = render_page(evidence, findings, sections(evidence, claims, figures))
    job.write(VERDICTS, claims)
    job.output("page").write_text(page, encoding="utf-8")
    wrapper = textwrap.TextWrapper(100, initial_indent="  ", subsequent_indent="  ")
    text = "".join(f"{f.question}\n{wrapper.fill(f.answer)}\n" for f in findings)
    job.output("findings").write_text(text, encoding="utf-8")
