"""The files of a model at one revision, as transformers and peft load them."""

import contextlib
import copy
import functools
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from unittest import mock

import safetensors
import torch
import transformers

from layershift.encoding import adapters, hub
from layershift.errors import InputError

# By default, transformers fetches GPU kernels from the hub at each `train()` and `eval()`. That
# fails offline, and would run code that no pin covers.
LOADING_OPTIONS = {"dtype": torch.float32, "use_kernels": False}

# Or each load of a model with only .bin weights would ask the hub to convert them.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")

_UNREAD_POSITIONS = ("relative_key", "relative_key_query", "alibi")


class Checkpoint:
    """A whole model, or a LoRA adapter with its `base`. `revision` is one that `hub` resolved."""

    def __init__(self, model_id: str, revision: str) -> None:
        self.id, self.revision = model_id, revision
        own, of_base = hub.split_revision(revision)
        folder = Path(model_id).expanduser()
        self.folder = folder if folder.is_dir() else None
        self.name, self.commit = (str(folder), None) if self.folder else (model_id, own)
        self.base: Checkpoint | None = None
        if base := hub.base_of(model_id, own):
            self.base = Checkpoint(base.id, of_base or hub.resolve_revision(*base))

    def read_json(self, name: str) -> Any:
        """None if there is no such file."""
        return hub.read_json(self.name, self.commit, name)

    def with_file(self, name: str) -> "Checkpoint | None":
        """An adapter takes from its base whatever it lacks."""
        if self.read_json(name) is not None:
            return self
        return self.base and self.base.with_file(name)

    @functools.cached_property
    def config(self) -> Any:
        with explained(self.id):
            if self.base is None:
                stated = self.read_json("sentence_bert_config.json") or {}
                changes = stated.get("config_kwargs") or stated.get("config_args") or {}
                return _runnable_config(self.name, self.commit, changes)
            return adapters.config_of(self.base.config, self.name, self.commit)

    def tokenizer(self, as_saved: bool = False) -> Any:
        """It cuts texts on the right, unless it is wanted `as_saved`."""
        if self.base and self.read_json("tokenizer_config.json") is None:
            return self.base.tokenizer(as_saved)
        with explained(self.id):
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                self.name,
                revision=self.commit,
                trust_remote_code=False,
                **({"config": self.config} if self.base else {}),
            )
        if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
            raise InputError(
                f"The model {self.id!r} has no tokenizer files. Save its tokenizer beside it."
            )
        tokenizer.truncation_side = tokenizer.truncation_side if as_saved else "right"
        return tokenizer

    def weights(
        self, auto: Any, dtype: torch.dtype = torch.float32, config: Any = None, **options: Any
    ) -> tuple[Any, dict[str, Any]]:
        """The model of that class, with transformers' account of the weights that it lacks."""
        config = copy.deepcopy(config or self.config)
        options |= LOADING_OPTIONS | {"dtype": dtype, "config": config, "output_loading_info": True}
        with _unmapped_and_quiet():
            if self.base is None:
                return auto.from_pretrained(self.name, revision=self.commit, **options)
            trained_as = adapters.model_class(self.config)
            base, info = self.base.weights(
                trained_as, dtype, self.config, ignore_mismatched_sizes=True
            )
            merged = adapters.merged_weights(base, info, self.name, self.commit)
            with torch.device("meta"):
                wanted = type(auto.from_config(config)) if hasattr(auto, "from_config") else auto
            return wanted.from_pretrained(None, state_dict=merged, **options)


@contextlib.contextmanager
def explained(model_id: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # the loaders of configs, tokenizers and weights share no type
        raise InputError(
            f"Cannot load the model {model_id!r}: {' '.join(str(error).split())[:300]} "
            "Check that it is a whole transformers text model, and the network if it is not cached."
        ) from error


@contextlib.contextmanager
def _unmapped_and_quiet() -> Iterator[None]:
    """A mapped file would stay in memory whole, beside the weights that are converted from it.

    transformers reads tensor by tensor on Windows, but has no option for it. It would also list
    the unused heads as a warning.
    """

    def unmapped(*arguments: Any, **options: Any) -> Any:
        return safetensors.safe_open(*arguments, **options | {"backend": "pread"})

    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        with mock.patch("transformers.modeling_utils.safe_open", unmapped):
            yield
    finally:
        transformers.logging.set_verbosity(verbosity)


def _runnable_config(name: str, commit: str | None, changes: Mapping[str, Any]) -> Any:
    """Refuses what transformers would run as a stock class, with plausible but wrong vectors."""
    config = transformers.AutoConfig.from_pretrained(name, revision=commit, trust_remote_code=False)
    config.update({key: value for key, value in changes.items() if key != "trust_remote_code"})
    remote = getattr(config, "auto_map", None) or {}
    paths = {
        path.rpartition("--")[2] for key, path in remote.items() if key.startswith("AutoModel")
    }
    # A model that has since joined transformers often keeps its map, to the same module and class.
    stock = f"modeling_{config.model_type.replace('-', '_')}."
    if foreign := sorted(p for p in paths if not hasattr(transformers, p.removeprefix(stock))):
        raise InputError(
            f"The model {name!r} has its own code ({foreign[0]}), which layershift does not run. "
            "Choose another model, or pass its vectors to `layershift.analyse`."
        )
    positions = getattr(config, "position_embedding_type", None)
    if positions in _UNREAD_POSITIONS and not hasattr(type(config)(), "position_embedding_type"):
        raise InputError(
            f"The model {name!r} has {positions} position embeddings, which transformers no longer "
            f"computes for {config.model_type}. Choose another model."
        )
    return config
