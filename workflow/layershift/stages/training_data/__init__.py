"""An adaptation's datasets, without any text that the study measures or tests on."""

from collections.abc import Iterable, Iterator
from typing import Self

from layershift.adaptation.sources import AdaptationData, ObjectiveData, TestSet
from layershift.corpora.parts import Part
from layershift.stages.check_sample import DATA_CHECKS
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage
from layershift.tables import Table

TRAINING_DATA = Table(
    "training_data", adaptation=str, objective=str, dataset=str, size=int, withheld=int
)
WEAK_MODELS = Table(
    "weak_models",
    adaptation=str,
    objective=str,
    dataset=str,
    accuracy=float,
    low=float,
    high=float,
    majority=float,
)


class TrainingData(Stage):
    """`weak_models` says, for each objective that is debiased, what its weak model reads."""

    wildcards = ("adaptation",)
    reads_sources = True
    tables = (TRAINING_DATA, DATA_CHECKS, WEAK_MODELS)
    folder = "{adaptation}"

    adaptation: str
    data: AdaptationData
    weak_models: dict[str, str]

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        study = plan.study
        for name, adaptation in plan.adaptations.items():
            objectives = sorted(adaptation.objectives, key=lambda objective: objective.title)
            later = [o for descendant in plan.lineage(name)[1:] for o in descendant.objectives]
            data = AdaptationData(
                name=name,
                seed=study.seed,
                objectives={o.title: ObjectiveData.of(study, o) for o in objectives},
                target=adaptation.target and Part.of(study, adaptation.target),
                unlabelled=adaptation.unlabelled and Part.of(study, adaptation.unlabelled),
                later_tests=TestSet.all_of(study, later),
            )
            weak_models = {o.title: o.debias.reads for o in objectives if o.debias}
            yield cls(adaptation=name, data=data, weak_models=weak_models)

    def fills(self) -> Iterable[Table]:
        return self.tables if self.weak_models else [TRAINING_DATA, DATA_CHECKS]
