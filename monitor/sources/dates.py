"""Dates as platforms, vendors and spreadsheets write them."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import lru_cache

from monitor.errors import BadRecord, MonitorError
from monitor.times import DAY, SECOND, millis

DATE_ORDERS = ("dmy", "mdy")
EARLIEST = 631_152_000_000  # 1990: anything before it is a zero or a misread number

_TWITTER_EPOCH = 1_288_834_974_657
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_NOT_A_DATE = "the date is not in a known form, such as 2021-03-04T10:15:00Z"
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d\d?)?")
_NUMERIC_DAY = re.compile(r"(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_CLOCK = re.compile(
    r"T?(\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)?\s*(?:([AaPp])\.? ?[Mm]\b\.?)?"
    r"\s*((?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?\b|Z\b|[A-Z]{2,4}T\b|UTC\b|[A-Z][A-Za-z. ]+ Time\b)?(?: \(.*\))?"
)
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?")
# Only names with one meaning: IST, CST and BST each stand for several zones.
_ZONE_HOURS = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9,
    "AEST": 10, "AEDT": 11, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip


class AmbiguousDate(BadRecord):
    """A date such as 03/04/2021, with nothing yet to say which number is the day."""

    column = ""


class Dates:
    """Reads the dates of one file, and learns from them whether the day or the month comes first."""

    def __init__(self, zone: tzinfo | None = None, order: str | None = None) -> None:
        self.zone = zone  # of times that name none; UTC if not given
        self.order = order

    def parse(self, value: object, offset: str | None = None, about: int | None = None) -> int:
        """`offset` is the row's own zone, and `about` its time by another witness, if it has them."""
        try:
            if isinstance(value, str):
                return self._from_text(value.strip(), offset, about)
            if isinstance(value, datetime):
                return self._instant(value, offset)
            if isinstance(value, date):
                return self._instant(datetime(value.year, value.month, value.day), offset)
            if isinstance(value, int | float):
                return self._from_number(value, offset)
        except (ValueError, OverflowError):
            pass
        raise BadRecord(_NOT_A_DATE)

    def _from_text(self, text: str, offset: str | None, about: int | None) -> int:
        if len(text) > 80:
            raise ValueError
        if _NUMBER.fullmatch(text):
            if "e" in text.lower() and len(text) < 13:
                raise BadRecord("a spreadsheet has rounded the date, as in 1.61485E+12; export it again")
            return self._from_number(float(text.replace(",", ".")), offset)
        try:
            return self._instant(datetime.fromisoformat(text), offset)
        except ValueError:
            pass
        if not (clock := _CLOCK.search(text)):
            return self._instant(self._day(text, about), offset)
        day = self._day(f"{text[: clock.start()]} {text[clock.end() :]}", about)
        hour, minute, second, fraction, half, zone_name = clock.groups()
        hours = int(hour) % 12 + 12 * (half in "Pp") if half else int(hour)
        micros = int(float("0." + fraction[1:7]) * 1e6) if fraction else 0
        zone = _zone(zone_name)
        if zone_name and not (zone or _zone(offset) or self.zone):
            if about:
                return about
            raise BadRecord("the date's time zone has an unclear name; give the zone with --source-tz")
        moment = datetime(day.year, day.month, day.day, hours, int(minute), int(second or 0), micros, zone)
        return self._instant(moment, offset)

    def _from_number(self, number: float, offset: str | None) -> int:
        if 30_000 < number < 80_000:  # a spreadsheet's count of days
            return self._instant(_SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400)), offset)
        for least, most, form in ((199e5, 210e5, "%Y%m%d"), (199e11, 210e11, "%Y%m%d%H%M%S")):
            if least < number < most:
                return self._instant(datetime.strptime(str(int(number)), form), offset)
        for per_second in (1, 1e3, 1e6, 1e9):
            if EARLIEST / SECOND <= number / per_second < 1e11:
                return round(number / per_second * SECOND)
        raise ValueError

    def _day(self, text: str, about: int | None) -> datetime:
        text = text.strip(" ,·-")
        if not (numeric := _NUMERIC_DAY.fullmatch(text)):
            return _spelt_day(text)
        first, second, year = int(numeric[1]), int(numeric[3]), int(numeric[4])
        year += 2000 if year < 100 else 0
        if self.order is None and first != second:
            self.order = _order(first, second, year, numeric[2], about)
        day, month = (second, first) if self.order == "mdy" else (first, second)
        if month > 12 >= day:
            raise BadRecord("the date has its day and month in the other order than the rest of the file")
        return datetime(year, month, day)

    def _instant(self, moment: datetime, offset: str | None) -> int:
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=_zone(offset) or self.zone or UTC)
        return millis(moment)


def platform_time(value: object) -> int:
    """A time from a platform's own JSON, which is in UTC unless it says otherwise."""
    if value is None:
        raise BadRecord("the post has no date")
    if isinstance(value, str) and value.endswith("Z"):  # nearly all are, so it is worth a short cut
        try:
            return millis(datetime.fromisoformat(value))
        except ValueError:
            pass
    return Dates().parse(value)


def time_zone(name: str) -> tzinfo:
    """A zone as a user names it: `Europe/London`, `UTC` or `+05:30`."""
    from zoneinfo import ZoneInfo

    try:
        return _zone(name.upper()) or ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise MonitorError(
            f"{name!r} is not a time zone. Give one such as Europe/London or +05:30."
        ) from None


def tweet_time(tweet_id: str) -> int | None:
    """The time inside a tweet's id, unless a spreadsheet has rounded it away."""
    if 15 <= len(tweet_id) <= 19 and tweet_id.isdecimal() and not tweet_id.endswith("0" * 9):
        return (int(tweet_id) >> 22) + _TWITTER_EPOCH
    return None


def _order(first: int, second: int, year: int, separator: str, about: int | None) -> str:
    if first > 31 or second > 31 or min(first, second) not in range(1, 13):
        raise ValueError
    if second > 12:
        return "mdy"
    if first > 12 or separator == ".":  # no country writes month.day.year
        return "dmy"
    for order, month, day in (("dmy", second, first), ("mdy", first, second)):
        if about and abs(millis(datetime(year, month, day, 12, tzinfo=UTC)) - about) < 2 * DAY:
            return order
    raise AmbiguousDate("the date could have its day or its month first; write it as 2021-03-04")


@lru_cache(maxsize=4096)
def _spelt_day(text: str) -> datetime:
    """A day with its month in words or its year first."""
    from dateutil import parser

    if not re.search(r"[A-Za-z]{3}|^\d{4}", text):
        raise ValueError
    # The parser fills in what is missing, which shows as a difference between two defaults.
    one, other = (parser.parse(text, default=datetime(2000 + n, n, n), ignoretz=True) for n in (1, 3))
    if one != other or one.hour or one.minute:
        raise ValueError
    return one


@lru_cache(maxsize=256)
def _zone(name: str | None) -> tzinfo | None:
    if name in _ZONE_HOURS:
        return timezone(timedelta(hours=_ZONE_HOURS[name]))
    if name and (offset := _OFFSET.fullmatch(name)):
        length = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-length if offset[1] == "-" else length)
    return None
