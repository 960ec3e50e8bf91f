"""Edge probes on every layer of one model, with their baselines and controls."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import h5py
import numpy as np

from layershift import store
from layershift.config import Probe
from layershift.probing import baselines, controls
from layershift.probing.edge_probe import EdgeProbe
from layershift.probing.examples import Examples
from layershift.probing.results import Results
from layershift.probing.scores import Scorer
from layershift.probing.spans import LayerStates, SpanData
from layershift.probing.training import Recipe, predict, recipe_of, train_probe


@dataclass(frozen=True)
class _Bench:
    """Training and testing on one layer's states, or on those of all layers."""

    states: Mapping[str, LayerStates]
    results: Results
    recipe: Recipe

    def fit(self, train: Examples, dev: Examples, seed: int) -> EdgeProbe:
        scorer = Scorer(dev, self.results.labels, self.results.task)
        return train_probe(self._data(train), self._data(dev), scorer, self.recipe, seed)

    def predict(self, probe: EdgeProbe, examples: Examples) -> np.ndarray:
        return predict(probe, self._data(examples))

    def _data(self, examples: Examples) -> SpanData:
        return SpanData(examples, self.states[examples.origin], self.results.labels)


def probe_edges(
    settings: Probe,
    results: Results,
    files: Mapping[str, h5py.File],
    progress: Callable[[int, int], None],
) -> None:
    for name, examples in results.scored.items():
        for baseline in (baselines.majority, baselines.word_majority):
            results.add(name, baseline.__name__, baseline(results.train, examples, results.labels))
    layers = store.Layers(files["train"], "states").numbers
    mix = [None] if "layer_mix" in settings.controls else []
    for done, layer in enumerate([*layers, *mix]):
        progress(done, len(layers) + len(mix))
        states = {name: LayerStates(file, layer) for name, file in files.items()}
        bench = _Bench(states, results, recipe_of(settings.training))
        for seed in settings.seeds:
            if layer is None:
                _mix(bench, layers, seed)
                continue
            accuracies = _probe(bench, layer, seed)
            if "control_task" in settings.controls:
                _control_task(bench, accuracies, layer, seed)
            if "description_length" in settings.controls:
                _description_length(bench, layer, seed)


def _probe(bench: _Bench, layer: int, seed: int) -> dict[str, float]:
    results, accuracies = bench.results, {}
    probe = bench.fit(results.train, results.scored["dev"], seed)
    for name, examples in results.scored.items():
        scores = bench.predict(probe, examples)
        results.add(name, "probe", scores, layer=layer, seed=seed)
        accuracies[name] = results.scorers[name].accuracy(scores)
    return accuracies


def _control_task(bench: _Bench, accuracies: Mapping[str, float], layer: int, seed: int) -> None:
    results, keys = bench.results, {"layer": layer, "seed": seed}
    frequencies = results.train.class_counts()
    scored = {
        name: controls.control_task(examples, frequencies, seed)
        for name, examples in results.scored.items()
    }
    probe = bench.fit(controls.control_task(results.train, frequencies, seed), scored["dev"], seed)
    for name, examples in scored.items():
        scorer = Scorer(examples, results.labels, results.task)
        accuracy = scorer.accuracy(bench.predict(probe, examples))
        results.note(name, "control_task", "accuracy", accuracy, **keys)
        results.note(name, "probe", "selectivity", accuracies[name] - accuracy, **keys)


def _description_length(bench: _Bench, layer: int, seed: int) -> None:
    results, keys = bench.results, {"layer": layer, "seed": seed}
    bits, compression = controls.online_code_length(
        results.train,
        results.labels,
        lambda seen, block: bench.predict(bench.fit(seen, results.scored["dev"], seed), block),
        seed,
    )
    results.note("train", "probe", "code_length_bits", bits, **keys)
    results.note("train", "probe", "compression", compression, **keys)


def _mix(bench: _Bench, layers: list[int], seed: int) -> None:
    results = bench.results
    probe = bench.fit(results.train, results.scored["dev"], seed)
    for name, examples in results.scored.items():
        results.add(name, "layer_mix", bench.predict(probe, examples), seed=seed)
    assert probe.mix is not None
    weights = probe.mix.weights().detach().numpy()
    for layer, weight in zip(layers, weights, strict=True):
        results.note("train", "layer_mix", "mix_weight", float(weight), layer=layer, seed=seed)
    centre = controls.centre_of_gravity(weights, layers)
    results.note("train", "layer_mix", "centre_of_gravity", centre, seed=seed)
