"""The one reader of dates as catalogues and people write them, and the range that a scan is limited to."""

import calendar
import datetime
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from foliolens.errors import UsageError

# English, French, German, Dutch, Spanish, Italian and Portuguese, without accents. Any start of a name
# that has three letters and fits one month stands for it.
_MONTH_NAMES = (
    "january janvier januar janner januari enero gennaio janeiro",
    "february fevrier februar februari febrero febbraio fevereiro",
    "march mars marz maerz maart mrt marzo marco",
    "april avril abril aprile",
    "may mai mei mayo maggio maio",
    "june juin juni junio giugno junho",
    "july juillet juli julio luglio julho",
    "august aout augustus agosto",
    "september septembre septiembre settembre setembro",
    "october octobre oktober octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december decembre dezember diciembre dicembre dezembro",
)
_ROMAN_MONTHS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_LONGEST_DATE_CHARACTERS = 80

_TIME = re.compile(r"(?:t|,?\s+)\d{1,2}:\d\d.*")
_WEEKDAY = re.compile(
    r"^(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b"
    r"|^(?:lun|mar|mercre|jeu|vendre|same)di\b|^(?:dimanche|mittwoch|(?:mon|diens|donners|frei|sams|sonn)tag)\b"
)
_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th|er|d)\b|\b(?:the|of|le|den|de|del)\b")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)")
# Wherever dates are written with dots, as in the BnF's METS, the day comes first.
_DOTTED = re.compile(r"\d+\. ?\d+\. ?\d{4}")
_DECADE = re.compile(r"^(\d{3})(?:0'?s|[-ux])$")
_SHORT_END = re.compile(r"^(\d\d)(\d\d)[-\u2013](\d\d)$")
_BETWEEN_ENDS = re.compile(r"\s+(?:to|-)\s+|\s*[\u2013\u2014]\s*|(?<=\d{4})-(?=\d{4}$)|/(?=\d{4}(?:-|$))")


@dataclass(frozen=True)
class Span:
    """The days that a written date may mean, from `first` to `last`, both as `1859-02-21`."""

    first: str
    last: str


def iso_date(text: str) -> str:
    """What is certain of a written date, as `1867-01-01`, `1867-01` or `1867`; empty where nothing is.

    `1 January 1867`, `Jan. 1, 1867`, `18670101`, `1867-1-1` and `21/2/1867` give the day. `1/2/1867` gives
    only `1867`, since day and month could be either way round. A span of several years gives nothing.
    """
    spans = read_date(text)
    if not spans:
        return ""
    first, last = spans[0].first, spans[-1].last
    return next((first[:length] for length in (10, 7, 4) if first[:length] == last[:length]), "")


@lru_cache(maxsize=4096)
def read_date(text: str) -> tuple[Span, ...]:
    """The readings of a written date, earliest first: none, one, or two where it is ambiguous."""
    if len(text) > _LONGEST_DATE_CHARACTERS:
        return ()
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(c))
    plain = plain.strip(" '[].")
    if spans := _readings(plain):
        return spans
    plain = _SHORT_END.sub(r"\1\2-\1\3", _DECADE.sub(r"\g<1>0-\g<1>9", plain))
    ends = [_readings(end) for end in _BETWEEN_ENDS.split(plain)]
    if len(ends) == 2 and all(ends) and ends[0][0].first <= ends[1][-1].last:
        return (Span(ends[0][0].first, ends[1][-1].last),)
    return ()


def _readings(text: str) -> tuple[Span, ...]:
    text = _FILLER.sub(" ", _WEEKDAY.sub("", _TIME.sub("", text)))
    compact = _COMPACT.fullmatch(text.removesuffix(".0"))
    words = (
        list(compact.groups()) if compact else re.findall(r"[0-9]+|[^\W0-9_]+|\?", text.removesuffix(".0"))
    )
    years = [at for at, word in enumerate(words) if len(word) == 4 and word.isdecimal()]
    if len(years) != 1 or len(words) > 3:
        return ()
    year = int(words.pop(years[0]))
    if len(words) < 2:
        orders = [words]
    else:
        is_year_first = years[0] == 0 and all(map(str.isdecimal, words))
        orders = [words] if is_year_first else [words, words[::-1]]
    spans = {span for order in orders if (span := _span(year, *order))}
    if len(spans) > 1 and _DOTTED.fullmatch(text):
        spans &= {_span(year, *words[::-1])}
    return tuple(sorted(spans, key=lambda span: span.first))


def _span(year: int, month: str = "0", day: str = "0") -> Span | None:
    """Catalogues write a month or day that is not known as 0."""
    try:
        month_number, day_number = _month_number(month), int(day)
        first = datetime.date(year, month_number or (0 if day_number else 1), day_number or 1)
    except (ValueError, OverflowError):
        return None
    last_month = month_number or 12
    last = datetime.date(year, last_month, day_number or calendar.monthrange(year, last_month)[1])
    return Span(str(first), str(last))


def _month_number(word: str) -> int:
    if word in _ROMAN_MONTHS:
        return _ROMAN_MONTHS.index(word) + 1
    fitting = [number for number, names in enumerate(_MONTH_NAMES, 1) if f" {word}" in f" {names}"]
    return fitting[0] if len(fitting) == 1 and len(word) >= 3 else int(word)


@dataclass(frozen=True)
class DateRange:
    """Both ends are included. Each is a day such as `1859-02-21`, or empty where the range is open."""

    first: str = ""
    last: str = ""

    @staticmethod
    def parse(start: str | int | datetime.date | None, end: str | int | datetime.date | None) -> "DateRange":
        """From the ends as a user wrote them. A year or a month stands for all its days."""
        dates = DateRange(_end(str(start)).first if start else "", _end(str(end)).last if end else "")
        if dates.is_empty:
            raise UsageError(f"the date range ends ({end}) before it starts ({start})")
        return dates

    @property
    def is_limited(self) -> bool:
        return bool(self.first or self.last)

    @property
    def is_empty(self) -> bool:
        return bool(self.last) and self.first > self.last

    def within(self, start: str | None, end: str | None) -> "DateRange":
        """The days that are in both ranges, which may be none."""
        other = DateRange.parse(start, end)
        return DateRange(max(self.first, other.first), min(self.last or other.last, other.last or self.last))

    def holds(self, date: str) -> bool:
        """False only where every reading of a written date lies outside: nothing is left out on a guess."""
        if not self.is_limited or not (spans := read_date(date)):
            return True
        return any(self.first <= span.last and span.first <= (self.last or span.first) for span in spans)


def _end(text: str) -> Span:
    spans = read_date(text)
    if len(spans) > 1:
        raise UsageError(f"the date '{text}' could be {spans[0].first} or {spans[1].first}; write it so")
    if not spans:
        raise UsageError(f"'{text}' is not a date; write 1859, 1859-02 or 1859-02-21")
    return spans[0]


def title_and_year(record: Mapping[str, str]) -> tuple[str, str]:
    """What pages are counted by. Either is blank where a page's record does not give it."""
    return record.get("title", ""), iso_date(record.get("date", ""))[:4]
