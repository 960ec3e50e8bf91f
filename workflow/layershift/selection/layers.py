"""One layer of a model as the features of a scorer."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from layershift.errors import InputError


class LayerReader:
    """Without a `layer`, the one two thirds up. The layers above it are not run."""

    def __init__(self, model: str, layer: int | None, pooling: str, **options: Any) -> None:
        from layershift.encoding.encoder import Encoder  # the other scorers do without torch

        self._encoder = Encoder(model, **options)
        [self._pooling], depth = self._encoder.resolve_poolings([pooling]), self._encoder.layers
        layer = round(2 * depth / 3) if layer is None else layer
        if not -depth - 1 <= layer <= depth:
            raise InputError(f"{model} has layers 0 to {depth}, not {layer}. Choose one of those.")
        self.layer = layer % (depth + 1)
        if (self.layer, self._pooling) == (0, "cls"):
            raise InputError("At layer 0 all texts have one cls vector. Choose another layer.")

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        ids = self._encoder.tokenise(texts).ids
        vectors = self._encoder.pool(ids, [self._pooling], up_to=self.layer)[self._pooling]
        return vectors[-1].astype(np.float64)
