"""What a sentence-transformers model says of itself: its pooling, its prompts and its modules."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import huggingface_hub

from layershift.encoding.checkpoint import Checkpoint

_MODULES, _SETTINGS = "modules.json", "config_sentence_transformers.json"

# By each mode's name in sentence-transformers: its flag in older models, and its name here.
_MODES = {
    "mean": ("pooling_mode_mean_tokens", "mean"),
    "cls": ("pooling_mode_cls_token", "cls"),
    "lasttoken": ("pooling_mode_lasttoken", "last"),
    "max": ("pooling_mode_max_tokens", "max"),
    "weightedmean": ("pooling_mode_weightedmean_tokens", "weighted_mean"),
    "mean_sqrt_len_tokens": ("pooling_mode_mean_sqrt_len_tokens", "mean_sqrt_length"),
}


@dataclass(frozen=True)
class SentenceModel:
    checkpoint: Checkpoint
    folders: list[str]  # of the modules after the transformer
    pooling: str
    prompts: Mapping[str, str]
    default_prompt: str

    @classmethod
    def of(cls, model: Checkpoint) -> Self | None:
        if (checkpoint := model.with_file(_MODULES)) is None:
            return None
        modules, settings = checkpoint.read_json(_MODULES), checkpoint.read_json(_SETTINGS) or {}
        poolings = [m["path"] for m in modules if m["type"].endswith(".Pooling")]
        pooling = checkpoint.read_json(f"{poolings[0]}/config.json") if poolings else None
        prompts = {name: text or "" for name, text in (settings.get("prompts") or {}).items()}
        return cls(
            checkpoint,
            [module["path"] for module in modules if module["path"]],
            _pooling(pooling or {}),
            prompts,
            prompts.get(settings.get("default_prompt_name", ""), ""),
        )

    def files(self) -> dict[Path, Path]:
        """Each file that sentence-transformers adds to a model, by its place in the model."""
        patterns = [_MODULES, _SETTINGS, "sentence_*_config.json"]
        patterns += [f"{folder}/*" for folder in self.folders]
        root = self.checkpoint.folder or Path(
            huggingface_hub.snapshot_download(
                self.checkpoint.id, revision=self.checkpoint.commit, allow_patterns=patterns
            )
        )
        found = (path for pattern in patterns for path in root.glob(pattern) if path.is_file())
        places = (path.relative_to(root) for path in found)
        return {place: root / place for place in places if ".." not in place.parts}

    def copy_to(self, folder: Path) -> None:
        """So that a model that was trained from this one keeps its pooling, Dense and Normalize."""
        for place, source in self.files().items():
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / place)


def _pooling(config: Mapping[str, Any]) -> str:
    """Where a model joins several, the first of them in `_MODES`."""
    stated = config.get("pooling_mode") or [
        m for m, (flag, _) in _MODES.items() if config.get(flag)
    ]
    modes = [stated] if isinstance(stated, str) else stated
    name = next((name for mode, (_, name) in _MODES.items() if mode in modes), "mean")
    skips_prompt = name == "mean" and not config.get("include_prompt", True)
    return "mean_without_prompt" if skips_prompt else name
