"""Each job's own settings, and nothing more: a job re-runs exactly when these change.

The Snakefile imports this, on a cluster once per job, so it loads no torch and uses no network.
"""

import hashlib
import re
from pathlib import Path
from typing import Any

from layershift.corpora import catalogue
from layershift.corpora.files import expand
from layershift.datasets import dataset_of
from layershift.errors import InputError
from layershift.fingerprints import file_hash, folder_hash
from layershift.locations import workflow_root
from layershift.study import Adaptation, Model, Objective, Probe, Source, Study, TrainingSource

Settings = dict[str, Any]


class Plan:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.results = Path(study.results_dir).expanduser() / study.study
        self._models = {model.name: model for model in study.active_models}
        self.probes = {probe.name: probe for probe in study.probes if study.models_of(probe)}
        self.adaptations = {own.name: own for own in study.active_adaptations}
        # The first seed's model carries the adaptation's name.
        self.runs = {
            name + f".seed-{seed}" * (seed != own.seeds[0]): (own, seed)
            for name, own in self.adaptations.items()
            for seed in own.seeds
        }
        if not (study.domains or self.probes or self.adaptations):
            raise InputError(
                "The study has nothing to do. Add `domains`, `probes` or `adaptations`."
            )
        if re.search("[{}]", study.results_dir):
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
        sources += [self._resolved(s) for own in self.adaptations.values() for s in own.sources]
        for source in sources:
            expand(source.files + source.label_files)  # so that a wrong path stops the run at once
        if study.language_model and not Path(study.language_model).expanduser().is_file():
            raise InputError(f"language_model: no file {study.language_model!r}. Check the path.")
        self.corpora = self._corpora_of(sources)

    def fetch(self, corpus: str) -> Settings:
        entry = catalogue.entry(corpus)
        return {
            "corpus": corpus,
            "files": [f.model_dump() for f in entry.files + entry.label_files],
        }

    def pin(self, model: str) -> Settings:
        if model in self.adaptations:  # tracked through the rule's input, once it is trained
            return {"id": str(self.results / "models" / model), "revision": None}
        chosen = self._models[model]
        folder = Path(chosen.id).expanduser()
        content = folder_hash(folder) if folder.is_dir() else None
        return {"id": chosen.id, "revision": chosen.revision, "content": content}

    def sample(self, domain: str | None = None) -> Settings:
        domains = [d for d in self.study.domains if domain in (None, d.name)]
        return {
            "seed": self.study.seed,
            "sample": self.study.sample.model_dump(),
            "domains": [{"name": d.name, **self._reading(d)} for d in domains],
        }

    def embed(self, model: str, domain: str) -> Settings:
        return {"domain": domain, **self._running(self._models[model], pooled=True)}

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
        return {"pooled": chosen.pooled, **self._reading(chosen.source)}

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
                {"name": role, **self._reading(source)}
                for role, source in _sources_of(chosen).items()
            ],
        }

    def training_data(self, adaptation: str) -> Settings:
        chosen = self.adaptations[adaptation]

        def reading(source: TrainingSource | None) -> Settings | None:
            if source is None:
                return None
            # Of a domain, `max_texts` takes a random part. Its first texts might be one document.
            limit = source.random_texts or (source.max_texts if source.domain else None)
            return self._reading(self._resolved(source)) | {
                "random_part": limit,
                "is_domain": bool(source.domain),
            }

        def describe(objective: Objective) -> Settings:
            return {
                **objective.model_dump(include={"kind", "task"}),
                "train": reading(objective.train),
                "dev": reading(objective.dev),
                "tests": [(test.name, reading(test)) for test in objective.test],
            }

        return {
            "name": adaptation,
            "seed": self.study.seed,
            "objectives": {objective.title: describe(objective) for objective in chosen.objectives},
            "target": reading(chosen.target),
            # What a model adapted from this one is tested on is barred here already.
            "of_descendants": [
                describe(o) for a in self._line_of(adaptation)[1:] for o in a.objectives
            ],
        }

    def adapt(self, run: str) -> Settings:
        chosen, seed = self.runs[run]
        unused = {"seeds": True, "baseline": True, "objectives": {"__all__": {"test"}}}
        own = chosen.model_dump(exclude=unused, exclude_defaults=True)  # type: ignore[arg-type]
        helpers = [o.generator or (o.soft and o.soft.embeddings) for o in chosen.objectives]
        folders = [Path(name).expanduser() for name in helpers if name]
        content = [folder_hash(folder) for folder in folders if folder.is_dir()]
        return {
            "adaptation": own,
            "seed": seed,
            "device": self.study.embed.device,
            "content": content,
        }

    def differences(self, adaptation: str) -> Settings:
        baseline = self.adaptations[adaptation].baseline
        return {"adaptation": adaptation, "baseline": baseline, "seed": self.study.seed}

    def runs_of(self, adaptation: str | None) -> list[str]:
        return [run for run, (own, _) in self.runs.items() if own.name == adaptation]

    def probe_tests(self) -> list[str]:
        """The datasets that probes are tested on, which no model may be trained on."""
        tests = (self.datasets_of(name)[-len(probe.test) :] for name, probe in self.probes.items())
        return list(dict.fromkeys(dataset for own in tests for dataset in own))

    def corpora_of_adaptation(self, adaptation: str) -> list[str]:
        sources = [source for own in self._line_of(adaptation) for source in own.sources]
        return self._corpora_of([self._resolved(source) for source in sources])

    def _line_of(self, adaptation: str) -> list[Adaptation]:
        """An adaptation, and all that are trained from it."""
        line = [self.adaptations[adaptation]]
        for later in self.adaptations.values():
            line += [later] if later.base in [own.name for own in line] else []
        return line

    def _resolved(self, source: TrainingSource) -> Source:
        """A plain source. One that names a domain takes that domain's files and options."""
        options = source.model_dump(exclude={"name", "domain", "random_texts"}, exclude_unset=True)
        for domain in self.study.domains:
            if domain.name == source.domain:
                options.pop("max_texts", None)
                options = domain.model_dump(exclude={"name"}, exclude_unset=True) | options
        return Source(**options)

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
        return self._corpora_of([d for d in self.study.domains if domain in (None, d.name)])

    def corpora_of_dataset(self, dataset: str) -> list[str]:
        return self._corpora_of([self.datasets[dataset].source])

    def _corpora_of(self, sources: list[Source]) -> list[str]:
        names = [catalogue.entry(name).name for source in sources for name in source.corpus]
        if not self.study.language_model and any(map(_filters_language, sources)):
            names.append(catalogue.LANGUAGE_MODEL)
        return list(dict.fromkeys(names))

    def _reading(self, source: Source) -> Settings:
        """A source, with all that stands behind it: catalogue entries and the files' contents."""
        entries = [catalogue.entry(name) for name in source.corpus]
        pinned = [file for entry in entries for file in entry.files + entry.label_files]
        paths = expand(source.files + source.label_files)
        paths += [workflow_root() / "resources" / f.path for f in pinned if f.origin == "bundled"]
        language_model = self.study.language_model if _filters_language(source) else None
        paths += [Path(language_model).expanduser()] if language_model else []
        content = [
            [str(path) for path in expand(source.files)],
            [file_hash(path) for path in paths],
            [(file.path, file.sha256, file.members, file.encoding) for file in pinned],
            [entry.options for entry in entries],
        ]
        return {
            "source": source.model_dump(exclude={"name"}, exclude_unset=True),
            "language_model": language_model,
            "content": hashlib.sha256(repr(content).encode()).hexdigest(),
        }

    def _running(self, model: Model, pooled: bool) -> Settings:
        embed = self.study.embed
        encoder = {
            **model.model_dump(include={"max_length", "prefix", "random_weights"}),
            **embed.model_dump(include={"precision", "device"}),
            "seed": self.study.seed if model.random_weights else 0,
        }
        pooling = {"pooling": model.pooling or embed.pooling} if pooled else {}
        return {"encoder": encoder, "store_text": embed.store_text, **pooling}


def _sources_of(probe: Probe) -> dict[str, Source]:
    dev = {"dev": probe.dev} if probe.dev else {}
    return {"train": probe.train, **dev, **{test.name: test for test in probe.test}}


def _filters_language(source: Source) -> bool:
    if "language" in source.model_fields_set:
        return bool(source.language)
    return any(catalogue.entry(name).options.get("language") for name in source.corpus)
