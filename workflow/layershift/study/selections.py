"""The config of a selection."""

from typing import Annotated, Literal, Self

from pydantic import PositiveInt, model_validator

from layershift.study.section import Name, NotEmpty, OneOrMore, Pooling, Section
from layershift.study.sources import TrainingSource

WordScorer = Literal["perplexity", "moore_lewis", "classifier", "random"]
VectorScorer = Literal["embedding", "embedding_classifier"]
ScorerName = Literal[WordScorer, VectorScorer]
DEFAULT_SCORER: ScorerName = "embedding_classifier"


class Selection(Section):
    name: Name
    pool: Annotated[list[TrainingSource], OneOrMore, NotEmpty]
    like: TrainingSource
    scorer: ScorerName = DEFAULT_SCORER
    top: PositiveInt | None = None
    model: Name | None = None
    layer: int | Literal["auto"] = "auto"
    pooling: Pooling = "mean"

    @property
    def reads_vectors(self) -> bool:
        return self.scorer.startswith("embedding")

    @property
    def gives_weights(self) -> bool:
        return self.scorer.endswith("classifier")

    @property
    def sources(self) -> list[TrainingSource]:
        return [*self.pool, self.like]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if any(source.selection for source in self.sources):
            raise ValueError("`pool` and `like` cannot be selections. Name their files.")
        if not self.reads_vectors and {"model", "layer", "pooling"} & self.model_fields_set:
            raise ValueError(
                f"the scorer {self.scorer} reads words. Remove `model`, `layer` and `pooling`, "
                "or choose `embedding` or `embedding_classifier`."
            )
        return self
