"""One layer of a model as the features of a scorer."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from layershift.errors import InputError


class LayerReader:
    """Without a `layer`, the one two thirds up."""

    def __init__(self, model: str, layer: int | None, pooling: str, **options: Any) -> None:
        from layershift.encoding.encoder import Encoder  # the other scorers do without torch

        self._encoder = Encoder(model, **options)
        [self._pooling], depth = self._encoder.resolve_poolings([pooling]), self._encoder.layers
        self._outputs = self._encoder.outputs([round(2 * depth / 3) if layer is None else layer])
        self.layer = self._outputs[0].layer
        if (self.layer, self._pooling) == (0, "cls"):
            raise InputError("At layer 0 all texts have one cls vector. Choose another layer.")

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        ids = self._encoder.tokenise(texts).ids
        vectors = self._encoder.pool(ids, [self._pooling], self._outputs)[self._pooling]
        return vectors[-1].astype(np.float64)
