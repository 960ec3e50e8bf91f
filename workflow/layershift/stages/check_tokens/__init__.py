"""Count unknown tokens in each domain and dataset, and the texts that training would cut."""

from collections.abc import Iterator
from typing import Self

from layershift.stages.assessed_texts import place_of
from layershift.stages.check_sample import DATA_CHECKS
from layershift.stages.plan import Plan
from layershift.stages.probe_dataset import datasets_of
from layershift.stages.stage import Stage


class CheckTokens(Stage):
    """`files` gives the use, name and dataset that each file of texts has in the study.

    `adaptations` has the `max_length` of each that descends from the model.
    """

    wildcards = ("model",)
    tables = (DATA_CHECKS,)
    folder = "{model}/_tokens"

    model: str
    files: dict[str, tuple[str, str, str]]
    adaptations: dict[str, int]

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        """An adapted model has its base's tokenizer, and so no job."""
        for model in (name for name in plan.models if name not in plan.adaptations):
            files = {f"samples/{name}.jsonl": ("domain", name, "") for name in plan.domains}
            for probe in plan.probes.values():
                for role, dataset in (
                    datasets_of(probe).items() if model in plan.study.models_of(probe) else ()
                ):
                    files.setdefault(f"datasets/{dataset.name}.jsonl", ("probe", probe.name, role))
            for name, assessed in plan.assessed.items():
                if plan.origin(assessed.model) == model:
                    files[f"assessed/{name}.jsonl"] = place_of(name)
            adaptations = {
                a.name: a.max_length
                for a in plan.adaptations.values()
                if plan.origin(a.name) == model
            }
            yield cls(model=model, files=files, adaptations=adaptations)
