"""Countries, from codes, names and the places that people write in their profiles."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

_LONGEST = 100
_FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}")
_SEPARATOR = re.compile(r"[,/|;•·()]| - ")
_NOT_A_NAME = re.compile(r"[^\w\s'-]")
# In a profile these are as often an American state, a shirt or a first name.
_UNCLEAR = frozenset(["georgia", "jersey", "chad"])
_ALSO_WORDS = frozenset(["ME", "HI", "OK", "OH", "OR", "IN", "ON"])


class _Gazetteer(NamedTuple):
    codes: dict[str, str]  # ISO 3166, two letters or three
    names: dict[str, str]  # countries, their states and their largest cities
    states: dict[str, str]  # the "TX" of "Paris, TX"


def country_code(country: object) -> str | None:
    """`GB` for `GB`, `GBR`, `uk` or `United Kingdom`."""
    return _country(country[:_LONGEST]) if country and isinstance(country, str) else None


def country_of_place(place: object) -> str | None:
    """The country of a place such as `Austin, TX` or `Leeds, England`; None unless that is clear."""
    return _locate(place[:_LONGEST]) if place and isinstance(place, str) else None


@lru_cache(maxsize=1024)
def _country(country: str) -> str | None:
    known = _gazetteer()
    return known.codes.get(_fold(country).upper()) or known.names.get(_fold(country))


@lru_cache(maxsize=2**16)
def _locate(place: str) -> str | None:
    known = _gazetteer()
    parts = [part for part in map(_fold, _SEPARATOR.split(place)) if part]
    named = [country for part in parts if part not in _UNCLEAR and (country := known.names.get(part))]
    last = parts[-1].upper() if len(parts) > 1 else ""
    # "Berlin, DE" is not in Delaware, nor "love, me" in Maine.
    if last in known.states and last not in named and (last not in _ALSO_WORDS or last in place):
        return known.states[last] if last != "WA" or parts[0] != "perth" else "AU"
    if named:
        return named[-1]  # people write the larger place last: "London, Ontario"
    if parts and len(words := parts[-1].split()) > 1:
        for ending in (" ".join(words[-2:]), words[-1]):
            # "South America" and "somewhere near us" name no country.
            if ending in known.names and ending not in {*_UNCLEAR, "america", "us", "korea"}:
                return known.names[ending]
    flags = {"".join(chr(ord(half) - 0x1F1E6 + ord("A")) for half in flag) for flag in _FLAG.findall(place)}
    return known.codes.get(flags.pop()) if len(flags) == 1 else None


def _fold(name: str) -> str:
    if not name.isascii():
        name = unicodedata.normalize("NFKD", name)
    return " ".join(_NOT_A_NAME.sub("", name.casefold()).split())


@cache
def _gazetteer() -> _Gazetteer:
    known = _Gazetteer({}, {}, {})
    for line in Path(__file__).with_name("places.tsv").read_text(encoding="utf-8").splitlines():
        code, long_code, names, *states = line.split("\t")
        known.codes.update({code: code, long_code: code})
        known.names.update(dict.fromkeys(map(_fold, names.split("|")), code))
        known.states.update(dict.fromkeys(states[0].split("|") if states else (), code))
    return known
