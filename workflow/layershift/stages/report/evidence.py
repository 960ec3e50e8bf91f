"""Reading all that the report and its figures rest on."""

from layershift.disk import read_json, read_rows
from layershift.report.evidence import Evidence
from layershift.stages.job import Job
from layershift.stages.report import Report
from layershift.stages.tables import all_tables


def gather(settings: Report, job: Job) -> Evidence:
    study, paths = settings.study, {path.stem: path for path in job.inputs["tables"]}
    shown = job.inputs["texts"] if study.report.show_texts else []
    samples = {path.stem: list(read_rows(path)) for path in shown}
    return Evidence(
        study,
        tables={
            name: table.read(paths[name]) if name in paths else table.frame()
            for name, table in all_tables().items()
        },
        texts={domain: [row["text"] for row in rows] for domain, rows in samples.items()},
        places={domain: [row["source"] for row in rows] for domain, rows in samples.items()},
        counts={
            d.name: read_json(p) for d, p in zip(study.domains, job.inputs["counts"], strict=True)
        },
        revisions={path.stem: read_json(path)["revision"] for path in job.inputs["pins"]},
        corpora=settings.credits,
        selections={p.name.split(".")[0]: read_json(p) for p in job.inputs["selections"]},
    )
