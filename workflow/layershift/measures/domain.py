"""A domain as the measures take it, from a study's files or from a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import h5py
import numpy as np

from layershift import store

Row = dict[str, Any]


def _numbers(vectors: Any) -> Sequence[int]:
    return vectors.numbers if isinstance(vectors, store.Layers) else range(len(vectors))


@dataclass(frozen=True)
class Split:
    """Some rows of [layers + 1, texts, hidden]: an array, or stored layers."""

    vectors: Any
    rows: slice | np.ndarray
    groups: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def positions(self) -> np.ndarray:
        return np.arange(self.vectors.shape[1])[self.rows]

    @property
    def layers(self) -> Sequence[int]:
        return _numbers(self.vectors)

    def layer(self, layer: int) -> np.ndarray:
        return self.vectors[layer, self.rows]


@dataclass(frozen=True)
class DomainData:
    """`vectors` or `texts` may be missing. `groups` has each text's document.

    `copies` says how often the source has each text, where the sample has it only once.
    """

    vectors: Any = None
    split_rows: Sequence[slice | np.ndarray] = ()
    groups: np.ndarray | None = None
    texts: Sequence[str] = ()
    token_counts: np.ndarray | None = None
    copies: np.ndarray | None = None

    @classmethod
    def stored(cls, file: h5py.File, pooling: str, texts: Sequence[str] = ()) -> Self:
        groups = file["group"][:] if "group" in file else None
        vectors = store.Layers(file, pooling)
        return cls(vectors, store.split_rows(file), groups, texts, file["token_count"][:])

    def __len__(self) -> int:
        return len(self.texts) or (0 if self.vectors is None else self.vectors.shape[1])

    @property
    def layers(self) -> Sequence[int]:
        """The numbers of those that are there."""
        return _numbers(self.vectors)

    @property
    def splits(self) -> list[Split]:
        return [
            Split(self.vectors, rows, None if self.groups is None else self.groups[rows])
            for rows in self.split_rows
        ]
