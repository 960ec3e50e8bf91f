"""What every stage declares. Cluster jobs import the declarations, so they load nothing heavy."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel

from layershift.config import Section
from layershift.corpora.reading import Reading
from layershift.stages.costs import Cost
from layershift.tables import Table

if TYPE_CHECKING:
    from layershift.stages.plan import Plan


class Change(NamedTuple):
    """Why a stage's version went up, and from its settings whether a job's result changes."""

    reason: str
    affects: Callable[[Any], bool] = lambda settings: True


class Stage(Section):
    """A subclass is a stage, and an instance holds the settings of one of its jobs."""

    wildcards: ClassVar[tuple[str, ...]] = ()  # the fields that tell its jobs apart
    untracked: ClassVar[tuple[str, ...]] = ()  # the fields that have no bearing on its results
    reads_sources: ClassVar[bool] = False  # whether its settings hold a `Reading`
    is_light: ClassVar[bool] = False  # if so, its jobs start at once and wait for no import
    tables: ClassVar[tuple[Table, ...]] = ()
    folder: ClassVar[str] = ""  # under parts/, where a job writes its share of the tables

    # A stage without a version goes stale with its code.
    version: ClassVar[int | None] = None
    changes: ClassVar[Mapping[int, Change]] = {}
    covers: ClassVar[tuple[str, ...]] = ()  # modules that other stages track by this version too

    @classmethod
    def jobs(cls, plan: "Plan") -> Iterable[Self]:
        """The settings of each job that a study has of this stage."""
        raise NotImplementedError

    def cost(self, plan: "Plan", input_bytes: int) -> Cost:
        """`input_bytes` is 0 until the inputs are there."""
        return Cost()

    def fills(self) -> Iterable[Table]:
        """The tables that this job has a share in."""
        return self.tables

    def tracked(self) -> dict[str, Any]:
        """The settings, defaults included, whose change makes the job stale."""
        return self.model_dump(mode="json", exclude={*self.wildcards, *self.untracked})

    @classmethod
    def stage_name(cls) -> str:
        return cls.__module__.rpartition(".")[2]

    @property
    def names(self) -> dict[str, str]:
        return {key: str(getattr(self, key)) for key in self.wildcards}

    @property
    def corpora(self) -> list[str]:
        """The catalogue entries that the job reads."""
        return list(dict.fromkeys(name for reading in self.readings for name in reading.corpora))

    @property
    def readings(self) -> list[Reading]:
        return list(_readings(self))

    @property
    def job_version(self) -> int:
        """The last version that changed this job's result."""
        later = range(2, (self.version or 1) + 1)
        return max((n for n in later if self._change(n).affects(self)), default=1)

    def changes_since(self, version: int) -> str:
        """Why a result of that version is out of date."""
        later = map(self._change, range(version + 1, self.job_version + 1))
        reasons = [change.reason for change in later if change.affects(self)]
        return "; ".join(reasons) or "another version of layershift made it"

    def _change(self, version: int) -> Change:
        return self.changes.get(version, Change("layershift now computes it differently"))


def _readings(value: object) -> Iterator[Reading]:
    if isinstance(value, Reading):
        yield value
    elif isinstance(value, BaseModel | dict):
        yield from _readings(list(dict(value).values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _readings(item)
