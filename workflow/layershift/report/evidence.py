"""All that a report rests on, with the cuts through it that several of its parts need."""

import functools
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd

from layershift.config import Domain, Probe, Source, Study
from layershift.corpora.reading import Slice, sources_of
from layershift.report.wording import layers_named, quoted
from layershift.verdicts.classifier import ClassifierVerdict, classifier_verdicts
from layershift.verdicts.periods import Timeline, timelines_of
from layershift.verdicts.ranking import RankingVerdict

T = TypeVar("T")

GIVEN = "given"  # the pooling of the user's own vectors


def rows_with(data: pd.DataFrame, **keys: Any) -> pd.DataFrame:
    for key, value in keys.items():
        data = data[data[key] == value]
    return data


@dataclass(frozen=True)
class Evidence:
    """`texts` holds each domain's sample, and is empty when the report may not show texts."""

    study: Study
    tables: Mapping[str, pd.DataFrame]
    texts: Mapping[str, Sequence[str]] = field(default_factory=dict)
    places: Mapping[str, Sequence[str]] = field(default_factory=dict)  # file:line of those texts
    counts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    revisions: Mapping[str, str] = field(default_factory=dict)
    corpora: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    selections: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    slices: Mapping[str, Sequence[Slice]] = field(default_factory=dict)  # by source

    def rows(self, table: str, **keys: Any) -> pd.DataFrame:
        """The rows of a table that have these keys. A table that the study lacks is empty."""
        data = self.tables[table]
        if not keys:
            return data
        # Hundreds of domains ask in turn, so the table is grouped once and not searched each time.
        index = self.once((table, *keys), lambda: data.groupby(list(keys), sort=False).indices)
        values = tuple(keys.values())
        return data.iloc[index.get(values if values[1:] else values[0], [])]

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """What `compute` gives, which is called only the first time for each key."""
        if key not in self._known:
            self._known[key] = compute()
        return self._known[key]

    def of_pair(self, table: str, model: str, reference: str, domain: str) -> pd.DataFrame:
        """The `rows` of one comparison. A table that is of the texts alone has no model."""
        of_model = {"model": model} if "model" in self.tables[table] else {}
        return self.rows(table, **of_model, reference=reference, domain=domain)

    @property
    def models(self) -> list[str]:
        return [model.name for model in self.study.active_models]

    @property
    def trained_models(self) -> list[str]:
        """Models with random weights are controls, and no finding is about them alone.

        The model whose assessment stands in for the domains comes first.
        """
        trained = [model.name for model in self.study.active_models if not model.random_weights]
        first = self.study.compared_assessment
        return sorted(trained or self.models, key=lambda name: not first or name != first.model)

    @property
    def compared_models(self) -> list[str]:
        """Those under which the domains are compared."""
        return self.trained_models[:1] if self.study.compared_assessment else self.models

    @functools.cached_property
    def sources(self) -> dict[str, Domain]:
        return dict(sources_of(self.study, self.slices))

    @functools.cached_property
    def verdicts(self) -> dict[str, dict[str, ClassifierVerdict]]:
        """By assessment and new domain, with the newest period or the lowest accuracy first."""
        found = {
            a.name: classifier_verdicts(self.tables, a.name) for a in self.study.active_assessments
        }
        for name, own in found.items():
            if dated := sorted(own.keys() & self.periods, key=list(self.periods).index)[::-1]:
                found[name] = {domain: own[domain] for domain in dated} | own
        return found

    @functools.cached_property
    def rankings(self) -> dict[tuple[str, ...], dict[str, RankingVerdict]]:
        """By the names of each group of rivals, and by domain in the order of the `verdicts`."""
        found = {}
        for names in (tuple(each.name for each in group) for group in self.study.rivals):
            if len(rows := self.rows("ranking").query("assessment in @names")):
                by_domain = dict(iter(rows.groupby("domain")))
                found[names] = {d: RankingVerdict(by_domain[d]) for d in self.verdicts[names[0]]}
        return found

    @functools.cached_property
    def leading(self) -> list[str]:
        """The assessments on the first screen: of rivals, only the best on their first domain."""
        best = {names: next(iter(own.values())).best for names, own in self.rankings.items()}
        behind = {name for names in best for name in names if name != best[names]}
        return [name for name in self.verdicts if name not in behind]

    @functools.cached_property
    def timelines(self) -> list[Timeline]:
        return timelines_of(self.slices)

    @functools.cached_property
    def periods(self) -> dict[str, Slice]:
        """The domains that are periods, from the oldest on."""
        found = (period for timeline in self.timelines for period in timeline.periods)
        return {period.domain: period for period in sorted(found, key=lambda each: each.start)}

    @functools.cached_property
    def domains(self) -> list[str]:
        """A study without domains of its own compares the texts of an assessment."""
        return list(self.sources or self.rows("models")["domain"].unique())

    @functools.cached_property
    def has_layers(self) -> bool:
        """A notebook may have texts alone, or one vector for each."""
        return bool((self.rows("models")["layers"] > 0).any())

    @property
    def compared(self) -> list[str]:
        """The domains that are measured against the first, layer by layer."""
        return self.domains[1:] if self.sources and self.has_layers and self.study.measures else []

    @property
    def is_over_time(self) -> bool:
        """Whether the domains that are compared are periods."""
        return self.study.is_over_time or not self.periods.keys().isdisjoint(self.domains)

    def title(self, model: str, pooling: str = GIVEN) -> str:
        """The user's own vectors come from no model that has an id."""
        if not any(each.id for each in self.study.all_models if each.name == model):
            return "these vectors"
        return model if pooling == GIVEN else f"{model} ({pooling})"

    def called(self, model: str) -> str:
        """For a finding."""
        return f"the model {quoted(model)}" if (title := self.title(model)) == model else title

    def split_size(self, domain: str) -> int:
        sample = self.study.sample
        texts = self.counts.get(domain, {}).get("sampled", sample.size * sample.splits)
        return int(min(sample.size, texts // sample.splits))

    @property
    def reference(self) -> str:
        return self.domains[0]

    @property
    def probes(self) -> list[Probe]:
        return [probe for probe in self.study.probes if self.study.models_of(probe)]

    @functools.cached_property
    def default_pooling(self) -> dict[str, str]:
        return dict(self.rows("models")[["model", "default_pooling"]].to_numpy())

    def text_at(self, domain: str, place: str) -> str | None:
        pairs = zip(self.places.get(domain, ()), self.texts.get(domain, ()), strict=True)
        return next((text for at, text in pairs if at == place), None)

    def caveats(self, corpora: Mapping[str, Sequence[str]]) -> list[str]:
        """Each once, after the names of all whose corpora have it."""
        named: dict[str, dict[str, None]] = {}
        for name, own in corpora.items():
            for caveat in filter(None, (self.corpora[corpus]["caveat"] for corpus in own)):
                named.setdefault(caveat, {})[name] = None
        return [f"{', '.join(names)}: {caveat}" for caveat, names in named.items()]

    def is_model_labelled(self, sources: Sequence[Source]) -> bool:
        names = (name for source in sources for name in source.corpus)
        return any("model-labelled" in self.corpora[name]["citation"] for name in names)

    def depth(self, model: str, layers: Any) -> Any:
        """These layers as shares of the model's depth, whether or not its last layer is stored."""
        known = self.once(
            ("depth", model), lambda: self.rows("models", model=model)["layers"].max()
        )
        return layers / (layers.max() if pd.isna(known) else known)

    def kept_layers(self, model: str) -> pd.Series:
        """Those at which the domains were measured."""
        return self.rows("scale", model=model)["layer"]

    def has_gaps(self, model: str, layers: Iterable[int]) -> bool:
        """Whether these layers, which have results, are only some of the model's."""
        if len(known := self.rows("models", model=model)["layers"]):
            return bool(len(set(layers) - {0}) < known.max())
        # A study of probes alone does not record how deep its models are.
        return any(self.study.layers_of(m) for m in self.study.all_models if m.name == model)

    def gaps_note(self, model: str, layers: Iterable[int]) -> str:
        """For whatever ranks or averages these layers. It is empty if they are all."""
        kept = sorted(set(layers))
        return f"The study keeps only {layers_named(kept)}." if self.has_gaps(model, kept) else ""

    def poolings(self, model: str) -> list[str]:
        return self.once(
            ("poolings", model), lambda: list(self.rows("scale", model=model)["pooling"].unique())
        )

    def curves(self, model: str, pooling: str, domain: str, measure: str) -> pd.DataFrame:
        """A domain against the reference, as [splits, layers]. The measure may be `nmi`."""
        return self._curves[model, pooling, self.reference, domain, measure]

    def floor(self, model: str, pooling: str, domain: str, measure: str) -> pd.DataFrame | None:
        """The mean of the two domains' noise floors, as [splits - 1, layers]."""
        floors = [
            self._curves.get((model, pooling, d, d, measure)) for d in (self.reference, domain)
        ]
        return None if floors[0] is None else (floors[0] + floors[1]) / 2

    def chosen_layer(self, probe: str, model: str) -> int:
        """The layer that a probe does best at on the source domain's dev set."""
        best = self.rows("probe_intervals", probe=probe, model=model, dataset="dev", best=True)
        return int(best["layer"].iloc[0])

    def probe_curve(self, probe: str, model: str, dataset: str) -> pd.DataFrame:
        rows = self.rows("probe_intervals", probe=probe, model=model, dataset=dataset)
        return rows.set_index("layer")

    @functools.cached_property
    def _known(self) -> dict[Hashable, Any]:
        return {}

    @functools.cached_property
    def _curves(self) -> dict[tuple[str, ...], pd.DataFrame]:
        nmi = self.rows("clustering").rename(columns={"nmi": "value"}).assign(measure="nmi")
        both = pd.concat([table for table in (self.rows("divergence"), nmi) if len(table)])
        keys, curves = ["model", "pooling", "reference", "domain", "measure"], {}
        for _, of_model in both.groupby("model"):  # models differ in their layers
            wide = of_model.pivot(index=[*keys, "split"], columns="layer", values="value")
            values, splits = wide.to_numpy(), wide.index.get_level_values("split")
            for key, rows in wide.groupby(keys).indices.items():
                curves[key] = pd.DataFrame(values[rows], splits[rows], wide.columns)
        return curves
