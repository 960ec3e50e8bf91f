"""Estimate a classifier's scores on new texts, rank its errors and correct its labels."""

from collections.abc import Iterator
from typing import Self

from layershift.assessment.ranges import errors_file
from layershift.assessment.tables import TABLES
from layershift.corpora.reading import Reading, effective_options
from layershift.hashing import file_hash
from layershift.registry.tasks import TaskName
from layershift.stages.costs import Cost
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage


class Assess(Stage):
    """`assessed` names the files of the labelled texts, and then those of each of the `domains`.

    `renamed` is what the labelled source has under `labels`. `trained_by` are the adaptations that
    led to the model, and `errors` is the hash of the file that the ranges come from.
    """

    wildcards = ("assessment",)
    reads_sources = True
    tables = TABLES
    folder = "_assessments/{assessment}"

    assessment: str
    model: str
    task: TaskName
    assessed: list[str]
    domains: list[str]
    renamed: dict[str, str | None]
    new_labels: Reading | None
    use_labels: bool
    to_label: int
    target_accuracy: float | None
    new_classes: list[str]
    trains: bool
    is_zero_shot: bool
    is_ranked: bool
    seed: int
    trained_by: list[str]
    has_texts: bool
    show_terms: bool
    is_over_time: bool
    errors: str

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        study = plan.study
        for name, assessment in plan.assessments.items():
            rivals = plan.rivals.get(name, [])
            labelling = next((a for a in (assessment, *rivals) if a.new_labels), assessment)
            filled, classes = (
                labelling.new_labels,
                [*assessment.new_classes, *labelling.new_classes],
            )
            yield cls(
                assessment=name,
                **assessment.model_dump(include={"model", "use_labels", "to_label"}),
                task=assessment.task,
                assessed=plan.sets_of(name),
                domains=[each.partition(".")[2] for each in plan.sets_of(name)[1:]],
                renamed=effective_options(assessment.labelled)[0].labels,
                new_labels=filled and plan.reading(assessment.with_label_map(filled)),
                target_accuracy=assessment.target_accuracy,
                new_classes=list(dict.fromkeys(classes)),
                trains=bool(assessment.train),
                is_zero_shot=bool(assessment.zero_shot),
                is_ranked=bool(rivals),
                seed=study.seed,
                trained_by=[
                    earlier
                    for earlier in plan.adaptations
                    if assessment.model in [later.name for later in plan.lineage(earlier)]
                ],
                has_texts=study.report.show_texts and study.embed.store_text,
                show_terms=study.report.show_texts,
                is_over_time=assessment.is_over_time,
                errors=file_hash(errors_file()),
            )

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        """It holds the texts and their probabilities, and a block of one layer at a time."""
        shape = plan.shape(self.model)
        texts = input_bytes / shape.vector_bytes
        memory = 24 * shape.hidden * min(texts, 1e5) + 4e3 * texts
        return Cost(2 * shape.hidden * input_bytes, memory, is_alone=texts > 1e5)
