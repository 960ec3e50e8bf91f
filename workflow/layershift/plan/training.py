"""The settings of the jobs that select data, train and compare."""

import json
from pathlib import Path

from layershift.fingerprints import folder_hash
from layershift.plan.sources import Settings, Sources
from layershift.study import Adaptation, Selection, Study


class TrainingPlan:
    def __init__(self, study: Study, sources: Sources) -> None:
        self._study, self._sources = study, sources
        self.selections = {own.name: own for own in study.active_selections}
        self.adaptations = {own.name: own for own in study.active_adaptations}
        # The first seed's model carries the adaptation's name.
        self.runs = {
            name + f".seed-{seed}" * (seed != own.seeds[0]): (own, seed)
            for name, own in self.adaptations.items()
            for seed in own.seeds
        }

    def select(self, selection: str) -> Settings:
        chosen, sources = self.selections[selection], self._sources
        model = {own.name: own for own in self._study.all_models}.get(self._study.model_of(chosen))
        # Each test once, and nameless: one more recipe on them must not rank the pool again.
        tests = {
            json.dumps(
                {"kind": o.kind, "task": o.task, "tests": [("a test", sources.for_training(t))]},
                sort_keys=True,
            )
            for own in self._users(chosen)
            for o in own.objectives
            for t in o.test
        }
        return {
            **chosen.model_dump(include={"name", "scorer", "top", "layer", "pooling"}),
            "seed": self._study.seed,
            "model": model and model.name,
            "encoder": model and self._study.encoder_options(model),
            "pool": [sources.for_training(source) for source in chosen.pool],
            "like": sources.for_training(chosen.like),
            "tested": [json.loads(test) for test in sorted(tests)],
        }

    def data(self, adaptation: str) -> Settings:
        chosen, sources = self.adaptations[adaptation], self._sources
        later = [o for own in self._line_of(adaptation)[1:] for o in own.objectives]
        return {
            "name": adaptation,
            "seed": self._study.seed,
            "objectives": {o.title: sources.of_objective(o) for o in chosen.objectives},
            "weak_models": {o.title: o.debias.reads for o in chosen.objectives if o.debias},
            "target": sources.for_training(chosen.target),
            "unlabelled": sources.for_training(chosen.unlabelled),
            # What a model adapted from this one is tested on is barred here already.
            "of_descendants": [sources.of_objective(objective) for objective in later],
        }

    def adapt(self, run: str) -> Settings:
        chosen, seed = self.runs[run]
        unused = {"seeds": True, "baseline": True, "objectives": {"__all__": {"test"}}}
        own = chosen.model_dump(exclude=unused, exclude_defaults=True)  # type: ignore[arg-type]
        folders = [Path(name).expanduser() for name in chosen.helpers]
        content = [folder_hash(folder) for folder in folders if folder.is_dir()]
        return {
            "adaptation": own,
            "seed": seed,
            "device": self._study.embed.device,
            "content": content,
        }

    def differences(self, adaptation: str) -> Settings:
        baseline = self.adaptations[adaptation].baseline
        return {"adaptation": adaptation, "baseline": baseline, "seed": self._study.seed}

    def compared_runs(self, adaptation: str) -> dict[str, list[str]]:
        """On the seeds that both sides have, if any. A lucky seed would else pass for a gain."""
        own = self.adaptations[adaptation]
        sides = {"own": own, "baseline": self.adaptations[own.baseline or adaptation]}
        shared = set(own.seeds) & set(sides["baseline"].seeds)
        runs = {run: key for run, key in self.runs.items() if key[1] in shared or not shared}
        return {
            side: [run for run, (of, _) in runs.items() if of.name == chosen.name]
            for side, chosen in sides.items()
        }

    def corpora_of_adaptation(self, adaptation: str) -> list[str]:
        return self._sources.corpora(s for own in self._line_of(adaptation) for s in own.sources)

    def corpora_of_selection(self, selection: str) -> list[str]:
        chosen = self.selections[selection]
        tests = [t for own in self._users(chosen) for o in own.objectives for t in o.test]
        return self._sources.corpora([*chosen.sources, *tests])

    def _users(self, selection: Selection) -> list[Adaptation]:
        """The adaptations that train on a selection, and all that are trained from them."""
        direct = (own for own in self.adaptations.values() if selection.name in own.selections)
        return [later for own in direct for later in self._line_of(own.name)]

    def _line_of(self, adaptation: str) -> list[Adaptation]:
        """An adaptation, and all that are trained from it."""
        line = [self.adaptations[adaptation]]
        for later in self.adaptations.values():
            line += [later] if later.base in [own.name for own in line] else []
        return line
