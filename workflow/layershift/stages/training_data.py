"""Read an adaptation's datasets. The tests are filed apart, so a new one retrains nothing."""

from layershift.adaptation.weak_model import WeakModel
from layershift.adaptation.withholding import Division, measured_in
from layershift.stages.job import Job, read_rows, write_json
from layershift.tables import write_table


def run(job: Job) -> None:
    settings = job.settings
    measured = measured_in(row for path in job.inputs["measured"] for row in read_rows(path))
    selections = {path.stem: list(read_rows(path)) for path in job.inputs["selections"]}
    division, weak_scores = Division(settings, measured, selections), []
    for objective, reads in settings["weak_models"].items():
        own = division.training[objective]
        weak = WeakModel(own["train"], reads, settings["seed"])
        for example, row in zip(own["train"], weak.log_probabilities(), strict=True):
            example["weak"] = row.round(6).tolist()  # last digits must not make a model stale
        keys = {"adaptation": settings["name"], "objective": objective}
        scored = weak.scores({"dev": own["dev"], **division.tests[objective]})
        weak_scores += [keys | row for row in scored]
    write_json(job.output("data"), {"objectives": division.training, **division.unlabelled})
    write_json(job.output("tests"), division.tests)
    write_table(job.output("training_data"), division.account)
    write_table(job.output("weak_models"), weak_scores)
