"""Read an adaptation's datasets. The tests are filed apart, so a new one retrains nothing."""

from layershift.adaptation.data import identity
from layershift.adaptation.withholding import Division
from layershift.stages.job import Job, read_rows, write_json
from layershift.tables import write_table


def run(job: Job) -> None:
    rows = (row for path in job.inputs["measured"] for row in read_rows(path))
    division = Division(
        job.settings, {identity(r.get("text") or " ".join(r["words"])) for r in rows}
    )
    write_json(job.output("data"), {"objectives": division.training, "target": division.target})
    write_json(job.output("tests"), division.tests)
    write_table(job.output("training_data"), division.account)
