"""The period that each text of a source is in. What one date leaves open, the others settle."""

import contextlib
import datetime
import functools
import re
import statistics
from collections.abc import Callable, Iterable

from layershift.config import SplitBy
from layershift.corpora import dates
from layershift.corpora.account import UNREADABLE_DATE, Account
from layershift.corpora.records import Text
from layershift.errors import InputError

# What databases and Excel write for no date.
_EMPTY = re.compile(r"[^1-9]*$|0001-01-01|9999-12-31|(0?1[./-]0?0|0?0[./-]0?1)[./-]1900|1900-01-00")
# The zeros of common date types, in the time zones on both sides. These may be real dates too.
_ZEROS = frozenset(
    map(
        datetime.date.fromisoformat,
        (
            *("1601-01-01", "1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1904-01-01"),
            *("1969-12-31", "1970-01-01"),
        ),
    )
)
_YEARS_AFTER_A_ZERO = 10
_MOST_UNREADABLE = 0.02
_IN_EITHER_ORDER = re.compile(r"(?<![\d:./-])(\d\d?)([./ -]|\. )(\d\d?)\2(\d{4}|\d\d)(?![\d:])")

# The names sort by time.
PERIODS: dict[str, Callable[[datetime.date], str]] = {
    "day": datetime.date.isoformat,
    "week": lambda day: f"{day:%G-W%V}",
    "month": lambda day: f"{day:%Y-%m}",
    "quarter": lambda day: f"{day.year}-Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}


@functools.cache
def _span_of(day: datetime.date, period: str) -> tuple[datetime.date, datetime.date]:
    """The first and the last day of the period that a day is in.

    >>> [str(end) for end in _span_of(datetime.date(2024, 2, 10), "month")]
    ['2024-02-01', '2024-02-29']
    """
    name, ends = PERIODS[period], []
    for step in (datetime.timedelta(-1), datetime.timedelta(1)):
        end = day
        with contextlib.suppress(OverflowError):
            while name(end + step) == name(day):
                end += step
        ends.append(end)
    return ends[0], ends[1]


class Calendar:
    """`texts` reads the source anew, and `account` is told of dates that cannot be used.

    `day_first` is the order that the source's dates have shown so far. Where they leave it open,
    `usual_day_first` settles it, unless they would lie closer together in the other order.
    """

    def __init__(
        self,
        split_by: SplitBy,
        texts: Callable[[], Iterable[Text]],
        account: Account,
        usual_day_first: bool | None = None,
    ) -> None:
        self._split_by, self._texts, self._account = split_by, texts, account
        self.day_first, self._dated, self._unreadable = usual_day_first, 0, 0
        self._first_error: InputError | None = None
        self._last_days: dict[str, datetime.date] = {}

    def period_of(self, text: Text) -> str:
        """Empty for a placeholder such as NULL or 1970-01-01, and for what is no date."""
        if not (days := self.days_of(text)):
            return ""
        name = PERIODS[str(self._split_by.period)](last := days[1])
        self._last_days[name] = max(last, self._last_days.get(name, last))
        return name

    def dates_of(self, name: str) -> list[str]:
        """A period's first and last day, and the last that a text has. No period has none."""
        last = self._last_days.get(name)
        return list(map(str, (*_span_of(last, str(self._split_by.period)), last))) if last else []

    def days_of(self, text: Text) -> tuple[datetime.date, datetime.date] | None:
        """The first and the last day that its date may mean, which are in one period."""
        if _EMPTY.match(cell := dates.with_ascii_digits(text.split_cell)):
            return None
        self._dated += 1
        period, orders = str(self._split_by.period), self._orders(text, cell)
        try:
            readings = [self._days(cell, day_first) for day_first in orders]
        except (ValueError, OverflowError):
            wanted = self._split_by.date_format or "2024-03-31, or set `date_format`"
            self._skip(text, f"is not a date, or its year is unclear. Write it as {wanted}.")
            return None
        if _ZEROS.issuperset(readings[0]) and self._is_placeholder(readings[0][0]):
            return None
        found = [set(map(PERIODS[period], days)) for days in readings]
        if len(found[0]) > 1:
            self._skip(text, f"does not say which {period} it is in.")
            return None
        if found[0] != found[-1]:
            raise self._error(
                text,
                "may have the day or the month first, and no other date there settles it. Set "
                "`day_first` under `split_by` to true or false (as flags, --day-first or "
                "--month-first).",
            )
        first, last = min(map(min, readings)), max(map(max, readings))
        return first, last if (last - first).days < 7 else _span_of(last, "month")[1]

    def check(self) -> None:
        """Call it after the last text. More than a few unreadable dates are an error."""
        if self._first_error and self._unreadable > _MOST_UNREADABLE * self._dated:
            share = f"{self._unreadable:,} of its {self._dated:,} dates cannot be used."
            raise InputError(f"{self._first_error} {share}")

    def _skip(self, text: Text, problem: str) -> None:
        self._unreadable += 1
        self._first_error = self._first_error or self._error(text, problem)
        self._account.doubt(UNREADABLE_DATE, text.source)

    def _days(self, cell: str, day_first: bool) -> list[datetime.date]:
        if self._split_by.date_format:
            return dates.days_by_format(cell, self._split_by.date_format)
        return dates.days_of(dates.without_time(cell), day_first)

    def _orders(self, text: Text, cell: str) -> list[bool]:
        """The values of `day_first` under which the cell may be read."""
        if self._split_by.date_format or not (found := _IN_EITHER_ORDER.search(cell)):
            return [False]
        if len(found[4]) == 2 and self._split_by.day_first is None and self._may_have_year_first:
            first, mark, _, last = found.groups()
            raise self._error(
                text,
                f"may be in the year {first} or in the year {last}. Set `date_format` under "
                f"`split_by` (as a flag, --date-format) to {mark.join(['%y', '%m', '%d'])} or to "
                f"{mark.join(['%d', '%m', '%y'])}.",
            )
        day_first, reason = self._order
        if _is_day_first(cell) not in (None, day_first):
            first = "month" if day_first else "day"
            raise self._error(text, f"has the {first} first, unlike {reason}. Make them agree.")
        if day_first is not None:
            self.day_first = day_first
        elif self.day_first is not None and self._closer_if_day_first not in (None, self.day_first):
            self.day_first = None  # a spreadsheet may have saved this export in the other order
        return [True, False] if self.day_first is None else [self.day_first]

    @functools.cached_property
    def _order(self) -> tuple[bool | None, str]:
        if self._split_by.day_first is not None:
            return self._split_by.day_first, "what `day_first` says"
        for text in self._texts():
            if (day_first := _is_day_first(dates.with_ascii_digits(text.split_cell))) is not None:
                return day_first, f"{text.split_cell!r} at {text.source}"
        return None, ""

    def _cells(self) -> Iterable[str]:
        return (dates.with_ascii_digits(text.split_cell) for text in self._texts())

    @functools.cached_property
    def _closer_if_day_first(self) -> bool | None:
        """Whether the dates span less time with the day first. None if it makes no difference."""
        found = filter(None, map(_IN_EITHER_ORDER.search, self._cells()))
        numbers = {tuple(map(int, each.group(1, 3, 4))) for each in found}
        spans = [
            max(days) - min(days)
            for month in (1, 0)
            if (days := [372 * each[2] + 31 * each[month] + each[1 - month] for each in numbers])
        ]
        return None if len(set(spans)) < 2 else spans[0] < spans[1]

    @functools.cached_property
    def _may_have_year_first(self) -> bool:
        """Whether the dates of three short numbers are later, and closer together, if so."""
        found = {f.group(1, 3, 4) for f in map(_IN_EITHER_ORDER.search, self._cells()) if f}
        numbers = [tuple(map(int, parts)) for parts in found if len(parts[0] + parts[2]) == 4]
        if not numbers:
            return False
        firsts, seconds, lasts = zip(*numbers, strict=True)
        latest = dates.next_year() % 100
        is_possible = max(firsts) <= latest and max(seconds) <= 12 and max(lasts) <= 31
        is_closer = max(firsts) - min(firsts) < max(lasts) - min(lasts)
        is_later = statistics.median(firsts) > statistics.median(lasts)
        return is_possible and (max(lasts) > latest or (is_closer and is_later))

    def _is_placeholder(self, zero: datetime.date) -> bool:
        return self._first_year > zero.year + _YEARS_AFTER_A_ZERO

    @functools.cached_property
    def _first_year(self) -> int:
        """Of the dates that are no zero. It is 0 if they only name years, as 1 January."""
        days: set[datetime.date] = set()
        for cell in self._cells():
            with contextlib.suppress(ValueError, OverflowError):
                days.update(() if _EMPTY.match(cell) else self._days(cell, False))
        days -= _ZEROS
        return min(days).year if any((d.month, d.day) != (1, 1) for d in days) else 0

    def _error(self, text: Text, problem: str) -> InputError:
        column = self._split_by.column
        return InputError(f"{text.source}: {text.split_cell!r} in the column {column!r} {problem}")


def _is_day_first(cell: str) -> bool | None:
    found = _IN_EITHER_ORDER.search(cell)
    first, second = (12 < int(found[n]) <= 31 if found else False for n in (1, 3))
    return None if first == second else first
