"""Instants and lengths of time, as milliseconds."""

import re
import time
from datetime import datetime, timedelta

from monitor.errors import MonitorError

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY

_UNITS = {"s": SECOND, "m": MINUTE, "h": HOUR, "d": DAY, "w": WEEK}
_EPOCH = datetime(1970, 1, 1)


def now() -> int:
    return time.time_ns() // 1_000_000


def millis(moment: datetime) -> int:
    return round(moment.timestamp() * SECOND)


def iso(instant: int) -> str:
    moment = _EPOCH + timedelta(milliseconds=int(instant))
    return moment.isoformat(timespec="milliseconds" if instant % SECOND else "seconds") + "Z"


def parse_length(text: str) -> int:
    """Read a length such as `30s`, `15m`, `24h`, `7d` or `4w`."""
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([smhdw])", text.strip().lower())
    if not match or not (length := round(float(match[1]) * _UNITS[match[2]])):
        raise MonitorError(
            f"{text!r} is not a length of time. Give a number and a unit, as in 24h, 7d or 4w."
        )
    return length
