from layershift.adaptation.weak_model import WeakModel
from layershift.adaptation.withholding import DataSplits, measured_in
from layershift.disk import read_rows, write_json
from layershift.stages.job import Job
from layershift.stages.training_data import TRAINING_DATA, WEAK_MODELS, TrainingData


def run(settings: TrainingData, job: Job) -> None:
    measured = measured_in(row for path in job.inputs["measured"] for row in read_rows(path))
    selections = {path.stem: list(read_rows(path)) for path in job.inputs["selections"]}
    splits, weak_scores = DataSplits(settings.data, measured, selections), []
    for objective, reads in settings.weak_models.items():
        datasets = splits.training[objective]
        weak = WeakModel(datasets["train"], reads, settings.data.seed)
        for example, row in zip(datasets["train"], weak.log_probabilities(), strict=True):
            example["weak"] = row.round(6).tolist()  # last digits must not make a model stale
        keys = {"adaptation": settings.adaptation, "objective": objective}
        scored = weak.scores({"dev": datasets["dev"], **splits.tests[objective]})
        weak_scores += [keys | row for row in scored]
    write_json(job.output("data"), {"objectives": splits.training, **splits.unlabelled})
    # The tests are filed apart, so that a new one retrains nothing.
    write_json(job.output("tests"), splits.tests)
    job.write(TRAINING_DATA, splits.account)
    job.write(WEAK_MODELS, weak_scores)
