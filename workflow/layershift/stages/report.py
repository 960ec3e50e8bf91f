"""Judge the claims, word the findings, and write the page and the figure files."""

import textwrap

from layershift.report import paper
from layershift.report.claims import judge_claims
from layershift.report.contents import sections
from layershift.report.evidence import Evidence
from layershift.report.figures import write_figure, write_figures
from layershift.report.findings import find
from layershift.report.page import render_page
from layershift.stages.job import Job, read_json, read_rows
from layershift.study import Study
from layershift.tables import read_table, write_table


def run(job: Job) -> None:
    evidence = _gather(job)
    claims, findings = judge_claims(evidence), find(evidence)
    figures = paper.figures(evidence) if evidence.study.report.paper else []
    contents = sections(evidence, claims, figures)
    write_table(job.output("claims"), claims)
    job.output("page").write_text(render_page(evidence, findings, contents), encoding="utf-8")
    wrapper = textwrap.TextWrapper(100, initial_indent="  ", subsequent_indent="  ")
    text = "".join(f"{f.question}\n{wrapper.fill(f.answer)}\n" for f in findings)
    job.output("findings").write_text(text, encoding="utf-8")

    folder = job.output("figures")
    folder.mkdir(exist_ok=True)
    own = [section for section in contents if section.anchor != "paper"]
    write_figures(folder, (p for section in own for block in section.blocks for p in block.panels))
    for figure in figures:
        if figure.panels:
            write_figure(folder / f"paper-figure-{figure.number:02}", figure.panels, figure.columns)
    for number, table in paper.tables(evidence).items() if figures else ():
        table.rows.to_csv(folder / f"paper-table-{number}.csv", index=False)


def _gather(job: Job) -> Evidence:
    study = Study(**job.settings["study"])
    samples = job.inputs["texts"] if study.report.show_texts else []
    return Evidence(
        study,
        tables={path.stem: read_table(path) for path in job.inputs["tables"]},
        texts={path.stem: [row["text"] for row in read_rows(path)] for path in samples},
        counts={
            d.name: read_json(p) for d, p in zip(study.domains, job.inputs["counts"], strict=True)
        },
        revisions={path.stem: read_json(path)["revision"] for path in job.inputs["pins"]},
        corpora={entry["name"]: entry for entry in job.settings["corpora"]},
        selections={p.name.split(".")[0]: read_json(p) for p in job.inputs["selections"]},
    )
