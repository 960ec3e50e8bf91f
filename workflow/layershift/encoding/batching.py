"""Cutting token sequences into batches of similar length, and sharing them among cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch

TokenIds = Sequence[int]


def batches_by_length(sequences: Sequence[TokenIds], budget: int) -> Iterator[list[int]]:
    """The indices of each batch, longest first. Even padded, a batch stays within the budget.

    >>> list(batches_by_length([[1], [1, 2, 3], [1, 2], [1]], budget=4))
    [[1], [2, 0], [3]]
    """
    order = sorted(range(len(sequences)), key=lambda index: -len(sequences[index]))
    start = 0
    while start < len(order):
        size = max(1, budget // len(sequences[order[start]]))
        yield order[start : start + size]
        start += size


def run_side_by_side(work: Callable[[list[int]], None], batches: Sequence[list[int]]) -> None:
    """Give each of torch's threads whole batches, so that no core ever waits for another."""
    threads = torch.get_num_threads()
    workers = max(1, min(threads, len(batches)))
    pool = ThreadPoolExecutor(workers, initializer=_use_threads, initargs=(threads // workers,))
    try:
        list(pool.map(work, batches))
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)


def _use_threads(count: int) -> None:
    torch.get_num_threads()  # torch sets up a new thread on first use, which would undo the count
    torch.set_num_threads(count)
