from layershift.report.contents import sections
from layershift.report.paper import counterparts as paper
from layershift.report.paper.claims import judge_claims
from layershift.report.render.figure_files import write_figure, write_figures
from layershift.report.render.layout import panels_of
from layershift.stages.figures import Figures
from layershift.stages.figures.memory import why_not_drawn
from layershift.stages.job import Job
from layershift.stages.report.evidence import gather, read_tables


def run(settings: Figures, job: Job) -> None:
    folder = job.output("figures")
    folder.mkdir(exist_ok=True)
    if reason := why_not_drawn():
        (folder / "README.txt").write_text(f"{reason}\n", encoding="utf-8")
        job.say(f"Warning: {reason}")
        return
    evidence = gather(settings, job.results, read_tables(job.results))
    write_figures(folder, panels_of(sections(evidence, judge_claims(evidence), [])))
    if not evidence.study.report.paper:
        return
    for figure in paper.figures(evidence):
        if figure.panels:
            write_figure(folder / f"paper-figure-{figure.number:02}", figure.panels, figure.columns)
    for number, table in paper.tables(evidence).items():
        table.rows.to_csv(folder / f"paper-table-{number}.csv", index=False)
