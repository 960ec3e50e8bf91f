"""A counterpart of each figure and table in Kashyap et al. 2021.

Models, domains and probes are found by their names in resources/studies/paper.yaml.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

from layershift.report.evidence import Evidence
from layershift.report.layers.panels import measure_panel, pca_panel
from layershift.report.probes.blocks import probe_panel
from layershift.report.render.layout import Listing, Panel, Row, listing_of

_DOMAINS = ("biomedical", "twitter")
_TWO_MEASURES = ("coral", "cmd")
# The models, domains and measures of each figure of divergences.
_CURVES = {
    1: (("bert-base", "bert-large", "roberta-base"), _DOMAINS, (*_TWO_MEASURES, "mk_mmd")),
    2: (("roberta-base", "dapt-biomed"), ("biomedical",), _TWO_MEASURES),
    3: (("bert-base", "distilbert"), ("biomedical",), _TWO_MEASURES),
    5: (("bert-base", "bert-large"), _DOMAINS, _TWO_MEASURES),
    6: (("roberta-base", "dapt-tweet"), ("twitter",), _TWO_MEASURES),
    7: (("bert-base", "distilbert"), ("twitter",), _TWO_MEASURES),
}
# The caption of Figure 15 repeats that of 14. Following the others, it is taken to be Twitter's.
_PCA = dict(
    enumerate(
        itertools.product(("bert-base", "bert-large", "roberta-base", "distilbert"), _DOMAINS), 8
    )
)
_PUBLISHED_NMI = {
    "biomedical": (
        0.004,
        0.365,
        0.046,
        0.63,
        0.722,
        0.596,
        0.245,
        0.092,
        0.164,
        0.312,
        0.63,
        0.588,
    ),
    "twitter": (0.256, 0.252, 0.215, 0.233, 0.698, 0.699, 0.727, 0.695, 0.753, 0.772, 0.762, 0.68),
}
_PUBLISHED_SIZES = {
    "pos": (110_514, 15_060, 11_462),
    "ner": (720, 150, 690),
    "coref": (2255, 101, 101),
}


@dataclass(frozen=True)
class Figure:
    """`panels` is empty, and `missing` says why, when the study cannot give the figure."""

    number: int
    caption: str
    panels: list[Panel]
    missing: list[str]
    columns: int = 1


def figures(evidence: Evidence) -> list[Figure]:
    have = {*evidence.models, *evidence.compared, *evidence.study.measures}
    found = [_probes(evidence)]
    for number, (models, domains, measures) in _CURVES.items():
        if number == 1:  # it compares no model with another, so it stands without some
            models = tuple(model for model in models if model in have) or models
        missing = [name for name in (*models, *domains, *measures) if name not in have]
        cases = [] if missing else itertools.product(domains, measures)
        panels = [_fixed(evidence, measure_panel(evidence, m, d, models), number) for d, m in cases]
        found.append(
            Figure(number, f"Divergence in {', '.join(models)}", panels, missing, len(measures))
        )
    for number, (model, domain) in _PCA.items():
        missing = [name for name in (model, domain) if name not in have]
        panels = (
            [] if missing else [pca_panel(evidence, model, evidence.default_pooling[model], domain)]
        )
        found.append(Figure(number, f"PCA of {model} for {domain}", panels, missing))
    return sorted(found, key=lambda figure: figure.number)


def _fixed(evidence: Evidence, panel: Panel, number: int) -> Panel:
    """The panel under each model's first pooling."""
    rows = panel.rows[panel.rows["pooling"] == panel.rows["model"].map(evidence.default_pooling)]
    return replace(panel, name=f"figure-{number}-{panel.name}", rows=rows)


def _probes(evidence: Evidence) -> Figure:
    probes = {p.name: p for p in evidence.probes if "bert-base" in evidence.study.models_of(p)}
    missing = [f"the probe {name}" for name in _PUBLISHED_SIZES if name not in probes]
    chosen = [] if missing else [probes[name] for name in _PUBLISHED_SIZES]
    panels = [probe_panel(evidence, probe, "bert-base") for probe in chosen]
    return Figure(4, "Zero-shot probes on bert-base", panels, missing, columns=3)


def tables(evidence: Evidence) -> dict[int, Listing]:
    return {
        1: listing_of(
            "Table 1. NMI by layer in bert-base: the paper's, and this study's mean.",
            _nmi(evidence),
        ),
        2: listing_of(
            "Table 2. The sizes of the probes' data. The paper gives no unit.", _sizes(evidence)
        ),
    }


def _nmi(evidence: Evidence) -> Iterator[Row]:
    for domain, published in _PUBLISHED_NMI.items():
        curves = {"paper": dict(enumerate(published, start=1))}
        if "bert-base" in evidence.models and domain in evidence.compared:
            pooling = evidence.default_pooling["bert-base"]
            curves["here"] = dict(
                evidence.curves("bert-base", pooling, domain, "nmi").mean().loc[1:]
            )
        for origin, curve in curves.items():
            yield {
                "Domain": domain,
                "From": origin,
                **{str(k): f"{v:.3f}" for k, v in curve.items()},
            }


def _sizes(evidence: Evidence) -> Iterator[Row]:
    for probe, (train, dev, test) in _PUBLISHED_SIZES.items():
        yield {"Task": probe, "From": "paper", "Train": train, "Dev": dev, "Test": test}
        data = evidence.rows("probe_data", probe=probe)
        if len(data):
            sizes = data.groupby("dataset", sort=False)["size"].first()
            tests = ", ".join(
                f"{name} {size}" for name, size in sizes.drop(["train", "dev"]).items()
            )
            yield {
                "Task": probe,
                "From": "here, in targets",
                "Train": sizes["train"],
                "Dev": sizes["dev"],
                "Test": tests,
            }
