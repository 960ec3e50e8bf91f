from layershift.adaptation.exclusion import Measured
from layershift.adaptation.weak_model import WeakModel
from layershift.adaptation.withholding import DataSplits
from layershift.corpora import checks
from layershift.disk import read_rows, write_json
from layershift.stages.check_sample import DATA_CHECKS
from layershift.stages.job import Job
from layershift.stages.training_data import TRAINING_DATA, WEAK_MODELS, TrainingData


def run(settings: TrainingData, job: Job) -> None:
    measured = Measured.load(job.input("measured"))
    selections = {path.stem: list(read_rows(path)) for path in job.inputs["selections"]}
    selections |= {
        f"{p.parent.name}/{p.stem}": list(read_rows(p)) for p in job.inputs["assessments"]
    }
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
    job.write(WEAK_MODELS, weak_scores)
    _account_for(splits, settings, job)


def _account_for(splits: DataSplits, settings: TrainingData, job: Job) -> None:
    sizes, found = [], []
    for objective, datasets in splits.datasets.items():
        for name, dataset in datasets.items():
            keys = {"adaptation": settings.adaptation, "objective": objective, "dataset": name}
            withheld = dataset.withheld if name == "train" or not objective else 0
            sizes.append(keys | {"size": len(dataset.items), "withheld": withheld})
            if name != "dev" or settings.data.objectives[objective].dev:  # else it is of train
                where = {"use": "adaptation", "name": settings.adaptation, "dataset": name}
                found += [where | row for row in checks.of_source(dataset.account, dataset.texts)]
    job.write(TRAINING_DATA, sizes)
    job.write(DATA_CHECKS, found)
