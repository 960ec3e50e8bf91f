"""What jobs will need, from the model's shape and the sample: for a cluster, and for the disk.

The constants are rounded up from runs on one core of an AMD EPYC with AVX2.
"""

import functools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import try_to_load_from_cache

from layershift.corpora.files import PACKED_SUFFIXES, expand
from layershift.plan.whole import Plan

_FLOPS = 5e10  # per core and second
_TOKENS_PER_TEXT = 40
_BYTES_PER_TOKEN = 6  # in the JSON lines of a sample or dataset
_BYTES_READ_PER_SECOND = 2e6
_LIBRARIES = 1.5e9


class Shape(NamedTuple):
    """By default BERT-base's, which stands in for a model whose config is not at hand."""

    layers: int = 12
    hidden: int = 768
    vocabulary: int = 30_522
    decoder_layers: int = 0
    is_known: bool = False

    @property
    def weights_in_layers(self) -> int:
        return (12 * self.layers + 16 * self.decoder_layers) * self.hidden**2

    @property
    def model_bytes(self) -> int:
        return 4 * (self.weights_in_layers + self.vocabulary * self.hidden)

    @property
    def vector_bytes(self) -> int:
        """Of one text or piece at all layers."""
        return 4 * (self.layers + 1) * self.hidden


class Cost(NamedTuple):
    flops: float
    memory: float
    gpus: int = 0

    @property
    def core_seconds(self) -> float:
        return self.flops / _FLOPS

    @property
    def megabytes(self) -> int:
        return round((_LIBRARIES + 1.25 * self.memory) / 1e6)


class Costs:
    """Each method takes a rule's wildcards, and the size of its inputs where they are there."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._study = plan, plan.study
        self._models = {model.name: model for model in plan.study.all_models}
        self._gpus = int(plan.study.embed.device.startswith("cuda"))
        self._size = plan.study.sample.size
        self._texts = self._size * plan.study.sample.splits

    def reading(self, input_bytes: int, domain: str | None = None) -> Cost:
        """Of sampling. A packed file counts fourfold, and a JSON document is read whole."""
        domains = [own for own in self._study.domains if domain in (None, own.name)]
        sizes = {path: path.stat().st_size for own in domains for path in expand(own.files)}
        unpacked = {
            p: size * (4 if p.suffix in PACKED_SUFFIXES else 1) for p, size in sizes.items()
        }
        whole = max((size for p, size in unpacked.items() if ".json" in p.suffixes), default=0)
        return Cost(sum(unpacked.values()) / _BYTES_READ_PER_SECOND * _FLOPS, 8 * whole + 5e8)

    def embed(self, input_bytes: int, model: str, **_: str) -> Cost:
        tokens = input_bytes / _BYTES_PER_TOKEN or _TOKENS_PER_TEXT * self._texts
        return self._running(model, tokens * min(1, self._study.embed.shard_size / self._texts))

    def states(self, input_bytes: int, model: str, **_: str) -> Cost:
        return self._running(model, input_bytes / _BYTES_PER_TOKEN)

    def select(self, input_bytes: int, selection: str) -> Cost:
        """A pool's size is not known before it is read: this is for 100,000 texts, or 5 million."""
        model = self._study.model_of(self._plan.training.selections[selection])
        return self._running(model, _TOKENS_PER_TEXT * 1e5) if model else Cost(600 * _FLOPS, 1e9)

    def divergence(self, input_bytes: int, model: str, **_: str) -> Cost:
        shape, rows = self.shape(model), 2 * self._size
        per_pair = (
            4 * rows**2 * (shape.hidden + self._study.permutations) + 30 * rows * shape.hidden**2
        )
        pairs = 2 * self._study.sample.splits * (shape.layers + 1) * self._poolings(model)
        return Cost(pairs * per_pair, 6 * rows**2 + 80 * rows * shape.hidden)

    def analysis(self, input_bytes: int, model: str = "", **_: str) -> Cost:
        """Of the jobs that hold one layer of every domain at a time."""
        shape, texts = self.shape(model), self._texts * len(self._study.domains)
        vectors = input_bytes or shape.vector_bytes * texts * (
            self._poolings(model) if model else 0
        )
        return Cost(1e4 * vectors, 24 * shape.hidden * texts)

    def probe(self, input_bytes: int, model: str, probe: str) -> Cost:
        chosen, layers = self._plan.probes[probe], self.shape(model).layers + 1
        held = input_bytes if "layer_mix" in chosen.controls else input_bytes / layers
        return Cost(
            1e4 * input_bytes * len(chosen.seeds) * (1 + 2 * len(chosen.controls)), 3 * held
        )

    def adapt(self, input_bytes: int, run: str) -> Cost:
        own, _ = self._plan.training.runs[run]
        shape, passes = self.shape(own.base), len(own.objectives) + bool(own.regulariser)
        tokens = own.batch_size * passes * min(own.max_length, 2 * _TOKENS_PER_TEXT)
        flops = 1.5 * shape.model_bytes * tokens * own.steps * (3 if own.self_training else 1)
        activations = 100 * tokens * shape.hidden * (shape.layers + shape.decoder_layers)
        memory = 7 * shape.model_bytes * own.processes + activations + 10 * input_bytes
        return Cost(flops, memory, self._gpus * own.processes)

    def evaluate(self, input_bytes: int, run: str) -> Cost:
        shape = self.shape(self._plan.training.runs[run][0].base)
        flops = shape.model_bytes * (1e5 + input_bytes / _BYTES_PER_TOKEN)
        return Cost(flops, 7 * shape.model_bytes + 10 * input_bytes, self._gpus)

    def disk(self, dataset_bytes: dict[str, int]) -> Iterator[str]:
        """The lines of a dry run's estimate. `dataset_bytes` has the datasets that are built."""
        plan, active = self._plan, [model.name for model in self._study.active_models]
        per_text = sum(self.shape(name).vector_bytes * self._poolings(name) for name in active)
        read = {
            (m, d)
            for n, p in plan.probes.items()
            for m in self._study.models_of(p)
            for d in plan.datasets_of(n)
        }
        embeddings = per_text * self._texts * len(self._study.domains)
        parts = {
            "embeddings": embeddings,
            "their shards, at most,": embeddings * (self._texts > self._study.embed.shard_size),
            "probes' states": sum(
                self.shape(m).vector_bytes
                * dataset_bytes.get(d, 0)
                / _BYTES_PER_TOKEN
                / (_TOKENS_PER_TEXT if plan.datasets[d].pooled else 1)
                for m, d in read
            ),
            "trained models": sum(
                self.shape(a.base).model_bytes for a, _ in plan.training.runs.values()
            ),
        }
        listed = ", ".join(f"{name} {size / 1e9:.2f}" for name, size in parts.items() if size)
        total = f"Disk: about {sum(parts.values()) / 1e9:.2f} GB in {plan.results}"
        yield f"{total} ({listed})." if listed else f"{total}."
        if unknown := [name for name in active if not self.shape(name).is_known]:
            yield f"Counted as BERT-base until the target `download` has run: {', '.join(unknown)}."
        if set(plan.datasets) - set(dataset_bytes):
            yield "The probes' states are counted once the target `prepare` has run."

    def shape(self, name: str) -> Shape:
        while name in self._plan.training.adaptations:
            name = self._plan.training.adaptations[name].base
        model = self._models.get(name)
        return _shape(model.id, model.revision) if model else Shape()

    def _running(self, model: str, tokens: float) -> Cost:
        shape = self.shape(model)
        return Cost(2 * shape.weights_in_layers * tokens, 2 * shape.model_bytes + 1e9, self._gpus)

    def _poolings(self, model: str) -> int:
        return len(self._models[model].pooling or self._study.embed.pooling)


@functools.cache
def _shape(model_id: str, revision: str | None) -> Shape:
    folder = Path(model_id).expanduser()
    try:
        path = (
            folder / "config.json"
            if folder.is_dir()
            else try_to_load_from_cache(model_id, "config.json", revision=revision)
        )
        config = json.loads(Path(str(path)).read_bytes())
    except (OSError, ValueError):  # the job that loads the model says what is wrong with it
        return Shape()

    def first(*keys: str) -> int:
        return next((config[key] for key in keys if isinstance(config.get(key), int)), 0)

    layers = first("num_hidden_layers", "n_layers", "n_layer", "num_layers", "encoder_layers")
    hidden = first("hidden_size", "dim", "n_embd", "d_model")
    decoder = layers if config.get("is_encoder_decoder") else 0
    return (
        Shape(layers, hidden, first("vocab_size"), decoder, True) if layers and hidden else Shape()
    )
