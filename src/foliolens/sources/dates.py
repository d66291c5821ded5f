"""The range of dates that a scan is limited to."""

import datetime
import re
from dataclasses import dataclass

from foliolens.errors import UsageError

_ISO_DATE = re.compile(r"\d{4}(?:-(?:0[1-9]|1[0-2])(?:-\d\d)?)?")


def iso_date(text: str) -> str:
    """A year, month or day in ISO form, without any time that follows it; empty for other text."""
    match = re.fullmatch(rf"({_ISO_DATE.pattern})([T ]\d\d:.*)?", text)
    return match[1] if match else ""


@dataclass(frozen=True)
class DateRange:
    """Both ends are ISO dates, are included, and are empty where open."""

    first: str = ""
    last: str = ""

    @staticmethod
    def parse(start: str | int | datetime.date | None, end: str | int | datetime.date | None) -> "DateRange":
        """A year or a month stands for all its days."""
        dates = DateRange(_days(str(start))[0] if start else "", _days(str(end))[1] if end else "")
        if dates.last and dates.first > dates.last:
            raise UsageError(f"the date range ends ({end}) before it starts ({start})")
        return dates

    def within(self, start: str | None, end: str | None) -> "DateRange":
        """The days in both ranges. It ends before it starts where there are none."""
        other = DateRange.parse(start, end)
        return DateRange(max(self.first, other.first), min(self.last or other.last, other.last or self.last))

    def holds(self, date: str) -> bool:
        """True also where the page has no ISO date: nothing is left out on a guess."""
        if not (self.first or self.last) or not (date := iso_date(date)):
            return True
        return self.first[: len(date)] <= date <= (self.last or "9999-12-31")[: len(date)]


def _days(text: str) -> tuple[str, str]:
    import calendar

    try:
        if not _ISO_DATE.fullmatch(text):
            raise ValueError(text)
        year, *rest = map(int, text.split("-"))
        first_month, last_month = (rest[0], rest[0]) if rest else (1, 12)
        first_day, last_day = rest[1:] * 2 or (1, calendar.monthrange(year, last_month)[1])
        return str(datetime.date(year, first_month, first_day)), str(
            datetime.date(year, last_month, last_day)
        )
    except ValueError as error:
        raise UsageError(f"'{text}' is not a date; write 1859, 1859-02 or 1859-02-21") from error
