"""The config of a selection."""

from typing import Annotated, Literal, NamedTuple, Self

from pydantic import PositiveInt, model_validator

from layershift.config.section import Name, NotEmpty, OneOrMore, Section
from layershift.config.sources import TrainingSource


class Traits(NamedTuple):
    """What the config and the report know of a scorer."""

    score: str
    reads_vectors: bool = False
    gives_odds: bool = False
    is_logarithmic: bool = False


ScorerName = Literal[
    "perplexity", "moore_lewis", "classifier", "embedding", "embedding_classifier", "random"
]
SCORERS = {
    "perplexity": Traits("Perplexity under the target (lower is better)", is_logarithmic=True),
    "moore_lewis": Traits("Cross-entropy difference (lower is better)"),
    "classifier": Traits("Log-odds of the target", gives_odds=True),
    "embedding": Traits("Cosine to the target's mean", reads_vectors=True),
    "embedding_classifier": Traits("Log-odds of the target", reads_vectors=True, gives_odds=True),
    "random": Traits("Random number"),
}
DEFAULT_SCORER: ScorerName = "embedding_classifier"


class Selection(Section):
    name: Name
    pool: Annotated[list[TrainingSource], OneOrMore, NotEmpty]
    like: TrainingSource
    scorer: ScorerName = DEFAULT_SCORER
    top: PositiveInt | None = None
    model: Name | None = None
    layer: int | Literal["auto"] = "auto"
    pooling: Literal["cls", "mean", "last"] | None = None

    @property
    def reads_vectors(self) -> bool:
        return SCORERS[self.scorer].reads_vectors

    @property
    def sources(self) -> list[TrainingSource]:
        return [*self.pool, self.like]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if any(source.is_result for source in self.sources):
            raise ValueError("`pool` and `like` cannot be selections or assessments. Name files.")
        if not self.reads_vectors and {"model", "layer", "pooling"} & self.model_fields_set:
            raise ValueError(
                f"the scorer {self.scorer} reads words. Remove `model`, `layer` and `pooling`, "
                "or choose `embedding` or `embedding_classifier`."
            )
        return self
