"""What the declarations of the stages that store a model's vectors share."""

from typing import Any, ClassVar

from layershift.config import EncoderOptions, added_later
from layershift.stages.costs import Cost
from layershift.stages.plan import Plan
from layershift.stages.stage import Change, Stage

PREVIOUS = "parts/_previous"  # where a stale file waits for the job that replaces it


class Encoding(Stage):
    """The second wildcard names the texts: a domain or a dataset.

    `models_in_use` and `texts_in_use` are all such names in the study. A file under another name is
    left from before a renaming, and a job may take its vectors. So it may from the `related` files,
    which are of the same source. With more than `shard_size` new texts, it saves them as it goes.
    """

    untracked: ClassVar[tuple[str, ...]] = (
        "device",
        "models_in_use",
        "texts_in_use",
        "related",
        "shard_size",
    )
    directory: ClassVar[str]  # which holds <model>/<texts>.h5
    version = 2
    # Version 2 also stores more of pre-norm models, and reads a sentence-transformers model's own
    # pooling and prompt. No setting tells those models, so runtime/earlier_releases.py finds them.
    changes = {
        2: Change(
            "under bfloat16, all weights are now loaded in that type",
            lambda settings: settings.encoder.precision == "bfloat16",
        )
    }

    model: str
    encoder: EncoderOptions
    pooling: list[str] = []
    layers: list[int] | None = added_later(None)
    store_text: bool
    device: str
    models_in_use: list[str] = []
    texts_in_use: list[str] = []
    related: list[str] = []
    shard_size: int = 10_000

    @staticmethod
    def of_model(plan: Plan, model: str) -> dict[str, Any]:
        study = plan.study
        return {
            "model": model,
            "encoder": study.encoder_options(plan.models[model]),
            "layers": study.layers_of(plan.models[model]),
            "store_text": study.embed.store_text,
            "device": study.embed.device,
            "shard_size": study.embed.shard_size,
            "models_in_use": [other.name for other in study.all_models],
        }

    @property
    def texts(self) -> str:
        return self.names[self.wildcards[1]]

    @property
    def file(self) -> str:
        return f"{self.directory}/{self.model}/{self.texts}.h5"

    @property
    def files(self) -> list[str]:
        """Those that the job writes."""
        return [self.file]

    def vector_bytes(self, plan: Plan) -> int:
        """Of one text or token at all layers that are kept."""
        shape = plan.shape(self.model)
        return 4 * shape.hidden * len(self.layers) if self.layers else shape.vector_bytes

    def inference(self, plan: Plan, tokens: float) -> Cost:
        return plan.shape(self.model).inference(tokens, self.device, self.encoder.precision)

    def tracked(self) -> dict[str, Any]:
        return super().tracked() | {"pooling": sorted(set(self.pooling))}


def files_of_vectors(plan: Plan) -> list[str]:
    jobs = (job for job in plan.all_jobs() if isinstance(job, Encoding))
    return sorted({name for job in jobs for name in job.files})
