"""Read and write the spellings of an instant.

A format is a short string: `iso|T|3|Z` (separator, fraction digits, zone), `epoch|1000|int`, `date` or `http`.
"""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from reapipe.jsontext import NUMBERS, Json

CLOCK_TOLERANCE = 5.0
"""The seconds by which an application's clock may differ from a recorded time and still mean the same moment."""

_ISO = re.compile(r"(\d{4}-\d\d-\d\d)(?:([T ])(\d\d:\d\d(?::\d\d)?)(?:\.(\d+))?(Z| UTC| ?[+-]\d\d(?::?\d\d)?)?)?", re.A)
_HTTP = re.compile(r"[A-Z][a-z]{2}, (\d\d) ([A-Z][a-z]{2}) (\d{4}) (\d\d:\d\d:\d\d) GMT", re.A)
_EPOCH_TEXT = re.compile(r"\d{10}(?:\d{3}){0,3}", re.A)
_UNITS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800, "month": 2592000, "year": 31536000}
_AGE = re.compile(rf"(?:just )?now|(?:(?P<count>\d{{1,4}})|an?|a few) (?P<unit>{'|'.join(_UNITS)})s? ago")
_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EARLIEST, _LATEST = 1e9, 4.2e9


class Clock(NamedTuple):
    seconds: float
    format: str

    @property
    def resolution(self) -> float:
        kind, *details = self.format.split("|")
        if kind == "date":
            return 86400
        whole = kind == "http" or (details[1] == "0" if kind == "iso" else details[0] == "1" and details[1] != "float")
        return 1 if whole else 0.001


def read_clock(value: Json) -> Clock | None:
    """The instant that a value spells. A number counts when it falls between the years 2001 and 2103."""
    if type(value) is str:
        return _read_text(value) if 10 <= len(value) <= 40 else None
    if type(value) in NUMBERS:
        return _read_epoch(value, "int" if type(value) is int else "float")
    return None


def read_age(value: Json) -> float | None:
    """The seconds that a phrase such as `3 days ago` or `just now` stands for."""
    if type(value) is not str or not (match := _AGE.fullmatch(value.lower())):
        return None
    return int(match["count"] or 1) * _UNITS[match["unit"]] if match["unit"] else 0


def is_recent(value: Json) -> bool:
    """Whether a value is such a phrase, for a time that may lie within one recording."""
    return type(value) is str and value.endswith(("ago", "ow")) and (age := read_age(value)) is not None and age < 3600


@lru_cache(maxsize=256)
def write_clock(seconds: float, format: str) -> Json:
    kind, *details = format.split("|")
    if kind == "epoch":
        scaled = round(seconds * 1e6) * int(details[0])
        return {"int": scaled // 10**6, "str": str(scaled // 10**6), "float": scaled / 1e6}[details[1]]
    moment = _EPOCH + timedelta(seconds=seconds + (_offset(details[2]) if kind == "iso" else 0))
    if kind == "date":
        return moment.date().isoformat()
    if kind == "http":
        return f"{_DAYS[moment.weekday()]}, {moment:%d} {_MONTHS[moment.month - 1]} {moment:%Y %H:%M:%S} GMT"
    separator, digits, zone = details
    fraction = f".{moment.microsecond:06}000"[: int(digits) + 1] if digits != "0" else ""
    return f"{moment.date().isoformat()}{separator}{moment:%H:%M:%S}{fraction}{zone}"


def _read_epoch(value: float, spelling: str) -> Clock | None:
    for unit in (1, 10**3, 10**6, 10**9):
        if _EARLIEST * unit <= value < _LATEST * unit:
            return Clock(value / unit, f"epoch|{unit}|{spelling}")
    return None


@lru_cache(maxsize=4096)
def _read_text(value: str) -> Clock | None:
    try:
        if match := _ISO.fullmatch(value):
            day, separator, time, fraction, zone = match.groups("")
            seconds = _seconds(f"{day}T{time or '00:00'}") + float(f"0.{fraction}") - _offset(zone)
            return Clock(seconds, f"iso|{separator}|{min(len(fraction), 9)}|{zone}" if time else "date")
        if match := _HTTP.fullmatch(value):
            return Clock(_seconds(f"{match[3]}-{_MONTHS.index(match[2]) + 1:02}-{match[1]}T{match[4]}"), "http")
    except ValueError:
        return None
    return _read_epoch(int(value), "str") if _EPOCH_TEXT.fullmatch(value) else None


def _seconds(moment: str) -> float:
    return (datetime.fromisoformat(moment).replace(tzinfo=UTC) - _EPOCH).total_seconds()


def _offset(zone: str) -> int:
    digits = re.sub(r"\D", "", zone).ljust(4, "0")
    return (-1 if "-" in zone else 1) * (int(digits[:2]) * 3600 + int(digits[2:]) * 60)
