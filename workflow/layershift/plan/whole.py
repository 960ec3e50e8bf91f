"""A study's plan, with the settings of the jobs that sample, embed, measure and probe."""

import math
import os
import re
from pathlib import Path

from layershift.corpora import catalogue
from layershift.corpora.files import expand
from layershift.errors import InputError
from layershift.fingerprints import folder_hash
from layershift.plan.datasets import dataset_of
from layershift.plan.sources import Settings, Sources
from layershift.plan.training import TrainingPlan
from layershift.study import Adaptation, Model, Probe, Selection, Source, Study


class Plan:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.results = Path(os.path.expandvars(study.results_dir)).expanduser() / study.study
        self._models = {model.name: model for model in study.active_models}
        self.probes = {probe.name: probe for probe in study.probes if study.models_of(probe)}
        self._sources = Sources(study)
        self.training = TrainingPlan(study, self._sources)
        trained: list[Selection | Adaptation] = [
            *study.active_selections,
            *study.active_adaptations,
        ]
        if not (study.domains or self.probes or trained):
            raise InputError(
                "The study has nothing to do. "
                "Add `domains`, `probes`, `selections` or `adaptations`."
            )
        if re.search("[{}]", str(self.results)):
            raise InputError(
                "Snakemake cannot have braces in `results_dir`. Choose another folder."
            )
        if blocker := next((p for p in (self.results, *self.results.parents) if p.is_file()), None):
            raise InputError(f"{blocker} is a file, so results cannot go there. Set `results_dir`.")
        self._datasets_of = {
            name: [dataset_of(s, probe.task == "classify") for s in _sources_of(probe).values()]
            for name, probe in self.probes.items()
        }
        self.datasets = {d.name: d for own in self._datasets_of.values() for d in own}
        sources = [*study.domains, *(dataset.source for dataset in self.datasets.values())]
        sources += self._sources.with_files(source for own in trained for source in own.sources)
        for source in sources:
            expand(source.files + source.label_files)  # so that a wrong path stops the run at once
        if study.language_model and not Path(study.language_model).expanduser().is_file():
            raise InputError(f"language_model: no file {study.language_model!r}. Check the path.")
        self._hugging_face_datasets = [
            source.model_dump(include={"dataset", "subset", "split", "revision", "text_column"})
            for source in sources
            if source.dataset
        ]
        self.corpora = self._sources.corpora(sources)

    def fetch(self, corpus: str) -> Settings:
        entry = catalogue.entry(corpus)
        return {
            "corpus": corpus,
            "files": [f.model_dump() for f in entry.files + entry.label_files],
        }

    def pin(self, model: str) -> Settings:
        if model in self.training.adaptations:  # named and tracked by the rule's input
            return {"id": None, "revision": None}
        chosen = self._models[model]
        folder = Path(chosen.id).expanduser()
        content = folder_hash(folder) if folder.is_dir() else None
        return {"id": chosen.id, "revision": chosen.revision, "content": content}

    def sample(self, domain: str | None = None) -> Settings:
        domains = [d for d in self.study.domains if domain in (None, d.name)]
        return {
            "seed": self.study.seed,
            "sample": self.study.sample.model_dump(),
            "domains": [{"name": d.name, **self._sources.reading(d)} for d in domains],
        }

    def embed(self, model: str, domain: str) -> Settings:
        return {"domain": domain, **self._running(self._models[model], pooled=True)}

    @property
    def shards(self) -> range:
        return range(
            math.ceil(
                self.study.sample.size * self.study.sample.splits / self.study.embed.shard_size
            )
        )

    def embed_shard(self, model: str, domain: str, shard: str) -> Settings:
        size = self.study.embed.shard_size
        return self.embed(model, domain) | {"rows": [int(shard) * size, (int(shard) + 1) * size]}

    def download(self) -> Settings:
        helpers = (name for own in self.training.adaptations.values() for name in own.helpers)
        return {"helpers": sorted(set(helpers)), "datasets": self._hugging_face_datasets}

    def divergence(self, model: str, domain: str) -> Settings:
        study = self.study
        extra = {"measures": study.measures, "permutations": study.permutations}
        return self.comparison(model, domain) | extra

    def comparison(self, model: str, domain: str) -> Settings:
        return {"model": model, **self.baseline(domain)}

    def baseline(self, domain: str) -> Settings:
        return {"reference": self.study.domains[0].name, "domain": domain, "seed": self.study.seed}

    def geometry(self, model: str) -> Settings:
        return {"model": model, "domains": [domain.name for domain in self.study.domains]}

    def words(self, dataset: str) -> Settings:
        chosen = self.datasets[dataset]
        return {"pooled": chosen.pooled, **self._sources.reading(chosen.source)}

    def states(self, model: str, dataset: str) -> Settings:
        pooled = self.datasets[dataset].pooled
        return {"domain": dataset, "pooled": pooled, **self._running(self._models[model], pooled)}

    def probe(self, probe: str, model: str) -> Settings:
        chosen = self.probes[probe]
        return {
            "model": model,
            "seed": self.study.seed,
            "probe": chosen.model_dump(exclude={"models"}, exclude_unset=True),
            "datasets": [
                {"name": role, **self._sources.reading(source)}
                for role, source in _sources_of(chosen).items()
            ],
        }

    def recovery(self, reader: str) -> Settings:
        return {"model": reader, "seed": self.study.seed}

    def probe_tests(self) -> list[str]:
        """The datasets that probes are tested on, which no model may be trained on."""
        tests = (self.datasets_of(name)[-len(probe.test) :] for name, probe in self.probes.items())
        return list(dict.fromkeys(dataset for own in tests for dataset in own))

    def whole_study(self) -> Settings:
        """For the report, which shows the settings and credits the corpora."""
        credits = {"name", "description", "licence", "citation", "caveat"}
        study = self.study.model_dump(exclude={"mirror", "results_dir"}, exclude_unset=True)
        entries = [catalogue.entry(name).model_dump(include=credits) for name in self.corpora]
        return {"study": study, "corpora": entries}

    def datasets_of(self, probe: str) -> list[str]:
        """The datasets of a probe, in the order train, dev if there is one, tests."""
        return [dataset.name for dataset in self._datasets_of[probe]]

    def corpora_of_domains(self, domain: str | None) -> list[str]:
        return self._sources.corpora([d for d in self.study.domains if domain in (None, d.name)])

    def corpora_of_dataset(self, dataset: str) -> list[str]:
        return self._sources.corpora([self.datasets[dataset].source])

    def _running(self, model: Model, pooled: bool) -> Settings:
        embed = self.study.embed
        encoder = self.study.encoder_options(model)
        pooling = {"pooling": model.pooling or embed.pooling} if pooled else {}
        return {"encoder": encoder, "store_text": embed.store_text, **pooling}


def _sources_of(probe: Probe) -> dict[str, Source]:
    dev = {"dev": probe.dev} if probe.dev else {}
    return {"train": probe.train, **dev, **{test.name: test for test in probe.test}}
