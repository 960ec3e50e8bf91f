"""Which objectives each step takes."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

# Each objective's validation losses so far, the first from before training.
History = Mapping[str, Sequence[float]]

_EXPLORATION = 0.2


def sequential(history: History, progress: float, rng: np.random.Generator) -> list[str]:
    return [list(history)[int(progress * len(history))]]


def striped(history: History, progress: float, rng: np.random.Generator) -> list[str]:
    return list(history)


def dynamic(history: History, progress: float, rng: np.random.Generator) -> list[str]:
    return [list(history)[rng.choice(len(history), p=chances(history))]]


def chances(history: History) -> np.ndarray:
    """A fifth of the chance is shared equally, and the rest in proportion to each one's need.

    The need is the larger of how far the loss stands above its best, and how far it last fell.
    Both are shares of its first loss, which makes objectives on different scales comparable.
    """
    needs = np.array(
        [
            max(losses[-1] - min(losses), losses[-2:][0] - losses[-1]) / max(losses[0], 1e-12)
            for losses in history.values()
        ]
    )
    even = np.full(len(needs), 1 / len(needs))
    return _EXPLORATION * even + (1 - _EXPLORATION) * (needs / needs.sum() if needs.any() else even)


SCHEDULES: dict[str, Callable[[History, float, np.random.Generator], list[str]]] = {
    "sequential": sequential,
    "striped": striped,
    "dynamic": dynamic,
}
