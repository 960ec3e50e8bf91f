"""Which period is the newest, whether it is over, and since when a verdict has held."""

import datetime
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from layershift.corpora.reading import Slice
from layershift.verdicts.classifier import ClassifierVerdict

_UNITS = {1: "day", 7: "week", 31: "month", 92: "quarter", 366: "year"}  # by their most days
_DAY = datetime.timedelta(1)


@dataclass(frozen=True)
class Timeline:
    """The slices of one source that are periods, from the oldest on, with the skipped ones."""

    slices: Sequence[Slice]

    @property
    def periods(self) -> list[Slice]:
        """Those that have enough texts."""
        return [each for each in self.slices if each.size]

    @property
    def newest(self) -> Slice:
        return self.periods[-1]

    @property
    def too_thin(self) -> Sequence[Slice]:
        """Those after the newest, which have too few texts to judge."""
        return self.slices[self.slices.index(self.newest) + 1 :]

    @property
    def unit(self) -> str:
        """Such as `week`."""
        days = (day_of(self.newest.end) - day_of(self.newest.start)).days + 1
        return next((unit for most, unit in _UNITS.items() if days <= most), "period")

    @property
    def is_unfinished(self) -> bool:
        """Whether the texts end before the newest period does."""
        has_next = any(adjoin(self.newest, later) for later in self.too_thin)
        return self.newest.last_day < self.newest.end and not has_next

    def since(self, verdicts: Mapping[str, object]) -> Slice:
        """The period from which on each has had the newest one's verdict. Those are by domain."""
        judged = [each for each in reversed(self.periods) if each.domain in verdicts]
        _, run = next(itertools.groupby(judged, lambda each: verdicts[each.domain]))
        return list(run)[-1]

    def since_of_classifier(self, verdicts: Mapping[str, ClassifierVerdict]) -> Slice:
        """A loss is the same verdict whether labels or the estimate show it, and so is none."""
        return self.since({d: (v.loss.is_worse, v.loss.is_sure) for d, v in verdicts.items()})


def timelines_of(slices: Mapping[str, Sequence[Slice]]) -> list[Timeline]:
    """A source that is both compared and assessed under one name gives one."""
    dated = {name.split(".")[-1]: [s for s in own if s.start] for name, own in slices.items()}
    return [Timeline(own) for own in dated.values() if any(each.size for each in own)]


def adjoin(earlier: Slice, later: Slice) -> bool:
    return day_of(earlier.end) + _DAY == day_of(later.start)


day_of = datetime.date.fromisoformat
