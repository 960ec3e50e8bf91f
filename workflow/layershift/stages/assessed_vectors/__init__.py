"""Run a model once over assessed texts, for its head and all of its layers."""

from collections.abc import Iterator
from typing import Self

from layershift.config import added_later
from layershift.config.assessments import ZeroShot
from layershift.registry.tasks import TAGGING, TaskName
from layershift.stages.by_domain import Batchable
from layershift.stages.costs import BYTES_PER_TOKEN, TOKENS_PER_TEXT, Cost
from layershift.stages.encoding import Encoding
from layershift.stages.plan import Plan


class AssessedVectors(Encoding, Batchable):
    """It also stores the `shared_poolings`, which the domains of the same source then take.

    `rivals` are the other assessments that read the same texts with this model.
    """

    wildcards = ("model", "assessed")
    untracked = (*Encoding.untracked, "shared_poolings", "rivals")
    own_inputs = ("texts",)
    directory = "assessed"

    assessed: str
    shared_poolings: list[str] = []
    rivals: list[str] = []
    runs_head: bool = added_later(True)
    zero_shot: ZeroShot | None = added_later(None)
    task: TaskName = added_later("single_label")

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        skipped = (each for each in plan.study.assessments if each.name not in plan.assessments)
        in_use = [name for assessment in skipped for name in assessment.sources]
        together = plan.assessed_together
        for name in [*(n for n in plan.assessed if n not in together), *together[:1]]:
            assessed, is_batch = plan.assessed[name], name in together
            model, domains = assessed.model, plan.domains_like(assessed)
            assessment = plan.assessments[assessed.assessment]
            group = plan.rivals.get(assessment.name, [])
            yield cls(
                **cls.of_model(plan, model) | {"layers": None},
                assessed="" if is_batch else name,
                together=together if is_batch else [],
                pooling=["mean"],
                texts_in_use=[*in_use, *plan.assessed],
                related=[f"embeddings/{model}/{domain}.h5" for domain in domains],
                shared_poolings=plan.poolings(model) if domains else [],
                rivals=[each.name for each in group if each.model == model and each != assessment],
                runs_head=not assessment.prediction_column,
                zero_shot=assessment.zero_shot,
                task=assessment.task,
            )

    @property
    def files(self) -> list[str]:
        return [self.of_domain(name).file for name in self.domains]

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        texts = sum(plan.assessed[name].size for name in self.together)
        shape, tokens = (
            plan.shape(self.model),
            TOKENS_PER_TEXT * texts or input_bytes / BYTES_PER_TOKEN,
        )
        # A tagger reads the words twice more, and keeps a vector of each.
        is_tagger = self.task in TAGGING
        cost, poolings = self.inference(plan, tokens * (3 if is_tagger else 1)), 2
        of_words = 4 * shape.hidden * tokens if is_tagger else 0
        return cost._replace(
            memory=cost.memory + shape.model_bytes,  # the head comes with a second backbone
            disk=poolings * shape.vector_bytes * tokens / TOKENS_PER_TEXT + of_words,
            is_alone=bool(texts) or tokens > TOKENS_PER_TEXT * self.shard_size,
        )
