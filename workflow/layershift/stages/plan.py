"""What follows from a study for several of its stages, and the checks that need the disk."""

import functools
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from layershift.config import FEWEST_NEW, Adaptation, Source, Study, TrainingSource
from layershift.corpora.parts import Part
from layershift.corpora.reading import Reading, Slice, sources_of
from layershift.errors import InputError
from layershift.stages import all_stages
from layershift.stages.costs import Cost, Shape, shape_of
from layershift.stages.slices import slices_of, too_few_slices
from layershift.stages.stage import Stage

StageT = TypeVar("StageT", bound=Stage)

SEVERAL = "_all"  # in a path, where a job is for several sets of texts
_MANY_DOMAINS, _FEW_TEXTS = 12, 300


class Assessed(NamedTuple):
    """A set of texts of an assessment: its labelled ones, or a new domain.

    Only a slice of a source has its `size` before the run, and for other sets that is 0.
    """

    assessment: str
    model: str
    source: TrainingSource
    size: int


class Plan:
    """Its models, probes, assessments, selections and adaptations are those not skipped.

    With many small domains it `is_batched`, and each stage has one job for all of them.
    """

    def __init__(self, study: Study) -> None:
        self.study = study
        self.results = Path(os.path.expandvars(study.results_dir)).expanduser() / study.study
        self.models = {model.name: model for model in study.active_models}
        self.slices = {
            d.name: slices_of(study, d.name, self.reading(d), d.split_by, study.sample)
            for d in study.domains
            if d.split_by
        }
        self.sources = dict(sources_of(study, self.slices))
        self.domains = list(self.sources)
        self._sizes = {s.domain: s.size for slices in self.slices.values() for s in slices}
        self.is_sharded = study.sample.size * study.sample.splits > study.embed.shard_size
        self.is_batched = (
            len(self.domains) >= _MANY_DOMAINS
            and sum(map(self.texts_of, self.domains)) <= _FEW_TEXTS * len(self.domains)
            and not self.is_sharded
        )
        self.probes = {probe.name: probe for probe in study.probes if study.models_of(probe)}
        self.assessments = {assessment.name: assessment for assessment in study.active_assessments}
        self.retrained = {a.retrained: a for a in self.assessments.values() if a.retrained}
        self.rivals = {each.name: group for group in study.rivals for each in group}
        self.assessed_slices = dict(self._assessed_slices())
        self.assessed = dict(self._assessed())
        self.selections = {selection.name: selection for selection in study.active_selections}
        self.adaptations = {adaptation.name: adaptation for adaptation in study.active_adaptations}
        self.runs = {
            run: (adaptation, seed)
            for adaptation in self.adaptations.values()
            for run, seed in adaptation.runs.items()
        }
        self._jobs: dict[type[Stage], dict[tuple[str, ...], Any]] = {}
        self._check()

    def jobs(self, stage: type[StageT]) -> list[StageT]:
        return list(self._by_names(stage).values())

    def job(self, stage: type[StageT], wildcards: Mapping[str, str]) -> StageT:
        return self._by_names(stage)[tuple(wildcards.get(key, "") for key in stage.wildcards)]

    def all_jobs(self) -> list[Stage]:
        """Planning them finds any wrong path or corpus name."""
        return [job for stage in all_stages() for job in self.jobs(stage)]

    def reading(self, source: Source) -> Reading:
        return Reading.of(source, self.study.language_model)

    def readings(self) -> list[Reading]:
        """Of every source in the study."""
        return [
            reading
            for stage in all_stages()
            if stage.reads_sources
            for job in self.jobs(stage)
            for reading in job.readings
        ]

    def poolings(self, model: str) -> list[str]:
        return list(self.models[model].pooling or self.study.embed.pooling)

    def origin(self, model: str) -> str:
        """The pretrained model that an adapted one goes back to."""
        return self.origin(self.adaptations[model].base) if model in self.adaptations else model

    def shape(self, model: str) -> Shape:
        pretrained = self.models[self.origin(model)]
        return shape_of(pretrained.id, pretrained.revision)

    def texts_of(self, domain: str) -> int:
        return self._sizes.get(domain, self.study.sample.size) * self.study.sample.splits

    def of_jobs(self, pattern: str) -> str:
        """A path with `{domain}` in it, as the jobs have it: a batch has one for all domains."""
        return pattern.replace("{domain}", SEVERAL) if self.is_batched else pattern

    def sets_of(self, assessment: str) -> list[str]:
        """The names of its sets of texts. The labelled ones come first."""
        return [name for name, each in self.assessed.items() if each.assessment == assessment]

    @functools.cached_property
    def assessed_together(self) -> list[str]:
        """The first assessment's many small slices, which one job embeds. Often there are none."""
        for assessment in self.assessments:
            sets = ((name, self.assessed[name]) for name in self.sets_of(assessment))
            small = [n for n, s in sets if 0 < s.size <= _FEW_TEXTS and not self.domains_like(s)]
            if len(small) >= _MANY_DOMAINS:
                return small
        return []

    def analysis_cost(self, model: str, input_bytes: int) -> Cost:
        texts = sum(map(self.texts_of, self.domains))
        return self.shape(model).analysis(texts, len(self.poolings(model)), input_bytes)

    def lineage(self, adaptation: str) -> list[Adaptation]:
        """An adaptation, and all that are trained from it."""
        line = [self.adaptations[adaptation]]
        for later in self.adaptations.values():
            if later.base in [earlier.name for earlier in line]:
                line.append(later)
        return line

    def domains_like(self, assessed: Assessed) -> list[str]:
        """The domains that are read from the same source as these texts."""
        source = assessed.source
        return [
            name
            for name, own in self.sources.items()
            if own.name == source.domain or set(own.origins) & set(source.origins)
        ]

    def _assessed_slices(self) -> Iterator[tuple[str, list[Slice]]]:
        for assessment in self.assessments.values():
            for new in map(assessment.with_label_map, assessment.new):
                if new.split_by and (reading := Part.of(self.study, new).reading):
                    least = {"min_texts": max(FEWEST_NEW, new.split_by.min_texts)}
                    split_by = new.split_by.model_copy(update=least)
                    slices = slices_of(self.study, new.name, reading, split_by)
                    if not any(each.size for each in slices):
                        raise too_few_slices(new.name, slices)
                    yield f"{assessment.name}.{new.name}", slices

    def _assessed(self) -> Iterator[tuple[str, Assessed]]:
        for name, assessment in self.assessments.items():
            names = []
            for whole, source in assessment.sources.items():
                slices = self.assessed_slices.get(whole, ())
                sizes = [(f"{name}.{s.domain}", s.size) for s in slices if s.size]
                for own, size in sizes or [(whole, 0)]:
                    if own in names:
                        raise InputError(f"With `split_by`, two new domains are {own}. Rename one.")
                    names.append(own)
                    yield own, Assessed(name, assessment.model, source, size)

    def _by_names(self, stage: type[StageT]) -> dict[tuple[str, ...], StageT]:
        if stage not in self._jobs:
            self._jobs[stage] = {tuple(job.names.values()): job for job in stage.jobs(self)}
        return self._jobs[stage]

    def _check(self) -> None:
        for name, source in sources_of(self.study, self.slices):
            if source is not self.sources[name]:
                raise InputError(f"With `split_by`, two domains are called {name}. Rename one.")
        for source in (source for source in self.study.domains if source.split_by):
            if len(self.domains) < 2 or source not in self.sources.values():
                raise too_few_slices(source.name, self.slices[source.name], self.study.sample)
        parts = (self.domains, self.probes, self.assessments, self.selections, self.adaptations)
        if not any(parts):
            raise InputError(
                "The study has nothing to do. "
                "Add `domains`, `probes`, `assessments`, `selections` or `adaptations`."
            )
        if re.search("[{}]", str(self.results)):
            raise InputError(
                "Snakemake cannot have braces in `results_dir`. Choose another folder."
            )
        if blocker := next((p for p in (self.results, *self.results.parents) if p.is_file()), None):
            raise InputError(f"{blocker} is a file, so results cannot go there. Set `results_dir`.")
        language_model = self.study.language_model
        if language_model and not Path(language_model).expanduser().is_file():
            raise InputError(f"language_model: no file {language_model!r}. Check the path.")
        self.all_jobs()
