"""What the declarations of the stages that store a model's vectors share."""

from typing import Any, ClassVar

from layershift.config import EncoderOptions
from layershift.stages.plan import Plan
from layershift.stages.stage import Stage

PREVIOUS = "parts/_previous"  # where a stale file waits for the job that replaces it


class Encoding(Stage):
    """The second wildcard names the texts: a domain or a dataset.

    `models_in_use` and `texts_in_use` are all such names in the study. A file under another name is
    left from before a renaming, and a job may take its vectors.
    """

    untracked = ("device", "models_in_use", "texts_in_use")
    directory: ClassVar[str]  # which holds <model>/<texts>.h5

    model: str
    encoder: EncoderOptions
    pooling: list[str] = []
    store_text: bool
    device: str
    models_in_use: list[str] = []
    texts_in_use: list[str] = []

    @staticmethod
    def of_model(plan: Plan, model: str) -> dict[str, Any]:
        study = plan.study
        return {
            "model": model,
            "encoder": study.encoder_options(plan.models[model]),
            "store_text": study.embed.store_text,
            "device": study.embed.device,
            "models_in_use": [other.name for other in study.all_models],
        }

    @property
    def texts(self) -> str:
        return self.names[self.wildcards[1]]

    @property
    def file(self) -> str:
        return f"{self.directory}/{self.model}/{self.texts}.h5"

    def tracked(self) -> dict[str, Any]:
        return super().tracked() | {"pooling": sorted(set(self.pooling))}
