"""What stages estimate their jobs' needs from: for a cluster, and for the disk.

The constants are rounded up from runs on one core of an AMD EPYC with AVX2.
"""

import functools
import json
from pathlib import Path
from typing import Any, NamedTuple

FLOPS = 5e10  # per core and second
TOKENS_PER_TEXT = 40
BYTES_PER_TOKEN = 6  # in the JSON lines of a sample or dataset
_LIBRARIES = 1.5e9


class Cost(NamedTuple):
    """`memory` and `disk` are in bytes. A job that `is_alone` has little to run beside it."""

    flops: float = 0
    memory: float = 0
    gpus: int = 0
    disk: float = 0
    is_alone: bool = False

    @property
    def core_seconds(self) -> float:
        return self.flops / FLOPS

    @property
    def megabytes(self) -> int:
        return round((_LIBRARIES + 1.25 * self.memory) / 1e6)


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
        """Of one text or token at all layers."""
        return 4 * (self.layers + 1) * self.hidden

    def inference(self, tokens: float, device: str, precision: str = "float32") -> Cost:
        weights = self.model_bytes / (2 if precision == "bfloat16" else 1)
        # Models with a wide feed-forward block have a quarter more than `weights_in_layers`.
        return Cost(2 * self.weights_in_layers * tokens, 1.25 * weights + 1.3e9, gpus(device))

    def analysis(self, texts: int, poolings: int, input_bytes: int) -> Cost:
        """Of a job that holds one layer of all these texts at a time."""
        vectors = input_bytes or self.vector_bytes * texts * poolings
        return Cost(1e4 * vectors, 24 * self.hidden * texts)


def gpus(device: str) -> int:
    return int(device.startswith("cuda"))


def _at_hand(model_id: str, revision: str | None, name: str) -> dict[str, Any]:
    """A model's JSON file, without the network. The job that loads it says what is wrong."""
    path: object = (folder := Path(model_id).expanduser()) / name
    try:
        if not folder.is_dir():
            from huggingface_hub import try_to_load_from_cache  # which a run with no job can spare

            path = try_to_load_from_cache(model_id, name, revision=revision)
        return json.loads(Path(str(path)).read_bytes())
    except (OSError, ValueError):
        return {}


def adapter_base(model_id: str, revision: str | None) -> tuple[str, str | None] | None:
    config = _at_hand(model_id, revision, "adapter_config.json")
    base = config.get("base_model_name_or_path")
    return (base, config.get("revision")) if base else None


@functools.cache
def shape_of(model_id: str, revision: str | None) -> Shape:
    config = _at_hand(*adapter_base(model_id, revision) or (model_id, revision), "config.json")
    config |= config.get("text_config") or {}

    def first(*keys: str) -> int:
        return next((config[key] for key in keys if isinstance(config.get(key), int)), 0)

    layers = first("num_hidden_layers", "n_layers", "n_layer", "num_layers", "encoder_layers")
    hidden = first("hidden_size", "dim", "n_embd", "d_model")
    decoder = layers if config.get("is_encoder_decoder") else 0
    return (
        Shape(layers, hidden, first("vocab_size"), decoder, True) if layers and hidden else Shape()
    )
