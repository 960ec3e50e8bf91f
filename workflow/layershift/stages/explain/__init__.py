"""How far each pair of domains lies apart in a model, and in what way."""

from collections.abc import Iterator
from typing import Self

from layershift.config import MOST_EXPLAINED, Pairs, pairs_of
from layershift.stages.costs import FLOPS, Cost
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage
from layershift.tables import Table

_PAIR = {"reference": str, "domain": str}
SHIFT = Table(
    "shift",
    model=str,
    **_PAIR,
    **dict.fromkeys(("value", "low", "high", "p_value"), float),
    n=int,
    n_reference=int,
    p_adjusted=float,
)
SHIFT_BY_LAYER = Table(
    "shift_by_layer",
    model=str,
    **_PAIR,
    layer=int,
    **dict.fromkeys(("value", "surface", "terms", "topics"), float),
)
TERMS = Table(
    "terms", **_PAIR, term=str, score=float, reference_count=int, count=int, q_value=float
)
TOPICS = Table(
    "topics",
    model=str,
    **_PAIR,
    topic=int,
    change=str,
    **dict.fromkeys(("reference_share", "share", "p_adjusted"), float),
    **dict.fromkeys(("terms", "examples", "rows"), str),
)
SURFACE = Table(
    "surface",
    model=str,
    **_PAIR,
    feature=str,
    **dict.fromkeys(("reference_value", "value", "separation", "p_adjusted"), float),
)
TEXT_DIFFERENCES = Table(
    "text_differences",
    model=str,
    **_PAIR,
    terms=int,
    least_q_value=float,
    formatting_artefact=bool,
    word_accuracy=float,
    surface_accuracy=float,
    formatting_accuracy=float,
)


class Explain(Stage):
    """One job makes all of a model's comparisons, so that it reads each domain's words once."""

    wildcards = ("model",)
    tables = (SHIFT, SHIFT_BY_LAYER, TERMS, TOPICS, SURFACE, TEXT_DIFFERENCES)
    folder = "{model}"

    model: str
    domains: list[str]
    pairs: Pairs
    is_over_time: bool
    poolings: list[str]
    show_texts: bool
    seed: int

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        for model in plan.models if plan.domains else ():
            yield cls(
                model=model,
                domains=plan.domains,
                poolings=plan.poolings(model),
                is_over_time=plan.study.is_over_time,
                show_texts=plan.study.report.show_texts,
                **plan.study.model_dump(include={"pairs", "seed"}),
            )

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        """It holds the vectors of two domains twice."""
        texts = min(MOST_EXPLAINED, max(map(plan.texts_of, self.domains)))
        vectors = texts * plan.shape(self.model).vector_bytes
        flops = len(pairs_of(self.domains, self.pairs)) * (FLOPS / 4 + 3e3 * vectors)
        return Cost(flops, 6 * vectors + 2e4 * texts * len(self.domains))
