"""From one date as an export spells it to the day that it names."""

import datetime
import functools
import re
import unicodedata

from dateutil import parser

_AFTER_THE_DATE = re.compile(r"(.*\d{4}.*?)[:T ]\d\d?:\d\d.*")
_CLOCK = re.compile(r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?")
_CLOCK_WITH_POINTS = re.compile(r"(?<=\d\d[ T])(\d\d?)\.(\d\d)(\.\d\d)?(?= |$)")
_QUARTER_OR_WEEK = re.compile(r"(\d{4})[ -]?(?:Q([1-4])|W(\d\d?))", re.IGNORECASE)
_YEAR_LAST = re.compile(r"^([QW]\d\d?)[ /-](\d{4})$", re.IGNORECASE)
_MONTH_AND_YEAR = re.compile(r"[A-Za-z]{3,9}-\d\d")  # as Excel shows a month
_NUMBER = re.compile(r"(\d+)(?:\.\d+)?")
_EXCEL_ZERO, _UNIX_ZERO = datetime.date(1899, 12, 30), datetime.date(1970, 1, 1)
_SECONDS_PER_DAY = 86_400
_FIRST_YEAR, _LAST_YEAR = 1000, 2100
# What a cell leaves out comes from one of these. They lie in different periods of every kind.
_DEFAULTS = (datetime.datetime(2000, 1, 1), datetime.datetime(2004, 12, 28))


def with_ascii_digits(cell: str) -> str:
    """
    >>> with_ascii_digits("２０２４／０３"), with_ascii_digits("٢٠٢٤")
    ('2024/03', '2024')
    """
    if cell.isascii():
        return cell
    return re.sub(r"\d", lambda digit: str(int(digit[0])), unicodedata.normalize("NFKC", cell))


def without_time(cell: str) -> str:
    """So that each day is parsed only once."""
    if re.match(r"\d+[./-]\d+[./-]\d+[ T]", cell):
        cell = _CLOCK_WITH_POINTS.sub(r"\1:\2", cell)
    return _CLOCK.sub("12:00", _AFTER_THE_DATE.sub(r"\1", cell), count=1)


def days_by_format(cell: str, pattern: str) -> list[datetime.date]:
    """As `days_of`, by a format for `strptime` that may leave out the time of day."""
    try:
        day = datetime.datetime.strptime(cell, pattern).date()
    except ValueError:
        day = datetime.datetime.strptime(re.sub(r",?[ T]\d\d?[:.]\d\d.*", "", cell), pattern).date()
    if re.search("%[dejxc]", pattern):
        return [day]
    return [day, day.replace(day=28, month=day.month if re.search("%[mbB]", pattern) else 12)]


def next_year() -> int:
    """The last that a year of two digits may mean."""
    return datetime.date.today().year + 1


@functools.lru_cache(maxsize=1 << 16)
def days_of(cell: str, day_first: bool) -> list[datetime.date]:
    """The day that a cell names, or two far apart within its week, month or the like.

    The date is taken as written, in its own time zone. What is no date raises a ValueError.

    >>> [str(days_of(cell, False)[0]) for cell in ("1711929599000", "45382", "Mar-24", "Q2 2024")]
    ['2024-03-31', '2024-03-31', '2024-03-01', '2024-06-01']
    """
    cell = _YEAR_LAST.sub(r"\2\1", cell)
    if _MONTH_AND_YEAR.fullmatch(cell):
        if (year := datetime.datetime.strptime(cell[-2:], "%y").year) > next_year():
            raise ValueError(cell)
        cell = f"{cell[:-3]} {year}"
    if found := _QUARTER_OR_WEEK.fullmatch(cell):
        year, quarter, week = (int(part or 0) for part in found.groups())
        if quarter:
            return [datetime.date(year, 3 * quarter - back, 1) for back in (0, 2)]
        return [datetime.date.fromisocalendar(year, week, weekday) for weekday in (1, 7)]
    if number := _NUMBER.fullmatch(cell):
        digits = number[1]
        if len(digits) == 5:
            return [_EXCEL_ZERO + datetime.timedelta(int(digits))]
        if len(digits) == 10 and digits.startswith("20"):  # to the hour; as Unix time, after 2032
            return days_of(digits[:8], day_first)
        if len(digits) in (9, 10, 13, 16, 19):  # seconds, or their thousandths and so on
            return [_UNIX_ZERO + datetime.timedelta(int(digits[:10]) // _SECONDS_PER_DAY)]
        cell = cell.removesuffix(".0")
        cell = re.sub(r"^(\d{4})\.?(\d\d)$", r"\1-\2", cell)
    cell = re.sub(r"(?<=\d)[年月년월] ?(?=\d)", "-", cell)
    cell = re.sub(r"[年月日년월일]|(,| at)$", " ", cell)
    days = [
        parser.parse(cell, default=d, dayfirst=day_first, ignoretz=True).date() for d in _DEFAULTS
    ]
    # Where a year of two digits came first, the day was taken for it.
    latest = _LAST_YEAR if str(days[0].year) in cell else next_year()
    if not _FIRST_YEAR <= days[0].year <= latest:
        raise ValueError(cell)
    return days
