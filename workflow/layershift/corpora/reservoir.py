"""Bounded-memory summaries of a stream of hashed texts."""

import heapq
from collections import Counter, defaultdict

from layershift.corpora.records import Text


class Reservoir:
    """The groups of smallest rank that hold `capacity` texts, at most `per_group` from each."""

    def __init__(self, capacity: int, per_group: int) -> None:
        self._capacity, self._per_group = capacity, per_group
        self._groups: dict[int, dict[int, Text]] = {}
        self._heap: list[int] = []  # negated ranks: the group to leave next is on top
        self._size = 0

    def wants(self, group: int) -> bool:
        return self._size < self._capacity or group <= -self._heap[0]

    def add(self, group: int, rank: int, text: Text) -> None:
        if group not in self._groups:
            self._groups[group] = {}
            heapq.heappush(self._heap, -group)
        members = self._groups[group]
        self._size -= len(members)
        known = members.get(rank, text)
        members[rank] = min(known, text, key=_place)
        if len(members) > self._per_group:
            del members[max(members)]
        self._size += len(members)
        while self._size - len(self._groups[-self._heap[0]]) >= self._capacity:
            self._size -= len(self._groups.pop(-heapq.heappop(self._heap)))

    def groups(self) -> list[list[Text]]:
        """The groups and their texts in order of rank, each text only where it first occurs."""
        seen: set[int] = set()
        groups = []
        for _, members in sorted(self._groups.items()):
            groups.append([members[rank] for rank in sorted(members) if rank not in seen])
            seen.update(members)
        return groups


def _place(text: Text) -> tuple[str, int, str]:
    """Of a text's copies the earliest is kept, whichever file is read first."""
    file, _, line = text.source.rpartition(":")
    return file, int(line), text.text


class RepeatCounter:
    """Counts repeats: exactly up to `limit` distinct texts, from a random share of them beyond."""

    def __init__(self, limit: int = 1 << 19) -> None:
        self._limit = limit
        self._counts: Counter[int] = Counter()
        self._stride = 1

    def add(self, rank: int) -> bool:
        """Count a text, and say whether it is known to have been here before."""
        if rank % self._stride:
            return False
        self._counts[rank] += 1
        repeated = self._counts[rank] > 1
        if len(self._counts) > self._limit:
            self._stride *= 2
            self._counts = Counter({r: n for r, n in self._counts.items() if not r % self._stride})
        return repeated

    @property
    def is_exact(self) -> bool:
        return self._stride == 1

    @property
    def repeats(self) -> int:
        return (self._counts.total() - len(self._counts)) * self._stride


class CopyCounter:
    """The copies of each text in each slice. Beyond `limit` texts, the rarest are forgotten."""

    def __init__(self, limit: int = 1 << 19) -> None:
        self._limit, self._size = limit, 0
        self.by_slice: dict[str, Counter[int]] = defaultdict(Counter)

    def add(self, name: str, key: int) -> None:
        counts = self.by_slice[name]
        self._size += key not in counts
        counts[key] += 1
        if self._size > self._limit:
            self._forget()

    def _forget(self) -> None:
        every = sorted(n for counts in self.by_slice.values() for n in counts.values())
        median = every[len(every) // 2]
        for name, counts in self.by_slice.items():
            self.by_slice[name] = Counter({key: n for key, n in counts.items() if n > median})
        self._size = sum(map(len, self.by_slice.values()))
