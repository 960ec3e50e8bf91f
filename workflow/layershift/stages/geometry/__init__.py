"""Each layer's PCA, scale and sources of variance, and the most and least typical texts."""

from collections.abc import Iterator
from typing import Self

from layershift.stages.costs import Cost
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage
from layershift.tables import Table

PROJECTION = Table(
    "projection",
    model=str,
    pooling=str,
    reference=str,
    domain=str,
    layer=int,
    of=str,
    row=int,
    x=float,
    y=float,
    explained=float,
)
SCALE = Table("scale", model=str, pooling=str, domain=str, layer=int, scale=float)
TYPICALITY = Table(
    "typicality", model=str, pooling=str, domain=str, layer=int, row=int, typicality=float
)
VARIANCE_SOURCES = Table(
    "variance_sources",
    model=str,
    pooling=str,
    layer=int,
    domain_share=float,
    length_share=float,
    punctuation_share=float,
    pair_share=float,
    dimension=int,
    dimension_share=float,
)
FIRST_TOKEN = Table("first_token", model=str, layer=int, norm_ratio=float)
MODELS = Table(
    "models",
    model=str,
    domain=str,
    id=str,
    revision=str,
    architecture=str,
    layers=int,
    hidden=int,
    default_pooling=str,
    pieces_per_word=float,
    truncated=float,
    tokens_per_second=float,
    device=str,
    threads=int,
)


class Geometry(Stage):
    wildcards = ("model",)
    tables = (PROJECTION, SCALE, TYPICALITY, VARIANCE_SOURCES, FIRST_TOKEN, MODELS)
    folder = "{model}"

    model: str
    domains: list[str]
    poolings: list[str]

    @classmethod
    def jobs(cls, plan: Plan) -> Iterator[Self]:
        for model in plan.models if plan.domains else ():
            yield cls(model=model, domains=plan.domains, poolings=plan.poolings(model))

    def cost(self, plan: Plan, input_bytes: int) -> Cost:
        return plan.analysis_cost(self.model, input_bytes)
