from layershift.disk import write_json
from layershift.report.contents import sections
from layershift.report.findings import find
from layershift.report.findings_json import findings_json
from layershift.report.paper import counterparts as paper
from layershift.report.paper.claims import VERDICTS, judge_claims
from layershift.report.render.page import render_page
from layershift.report.render.terminal import summary
from layershift.stages.job import Job
from layershift.stages.report import Report
from layershift.stages.report.evidence import gather, read_tables


def run(settings: Report, job: Job) -> None:
    evidence = gather(settings, job.results, read_tables(job.results))
    claims, findings = judge_claims(evidence), find(evidence)
    figures = paper.figures(evidence) if evidence.study.report.paper else []
    contents = sections(evidence, claims, figures)
    page = render_page(evidence, findings, contents)
    job.write(VERDICTS, claims)
    job.output("page").write_text(page, encoding="utf-8")
    job.output("findings").write_text(summary(findings, contents), encoding="utf-8")
    write_json(job.output("verdicts"), findings_json(evidence, findings))
    write_json(job.output("settings"), settings.model_dump(mode="json", exclude_unset=True))
