"""The user's filters: words and countries."""

import re
from collections import OrderedDict
from collections.abc import Callable, Sequence

from monitor.clean import mask
from monitor.errors import MonitorError
from monitor.records import Filtered, Post, Record
from monitor.sources.places import country_code

VACCINE_LIST = "vaccines"  # the term that stands for the ready list
# Parts of words, so that hashtags and inflections match. "Jab" and "shot" alone are mostly sport and news.
_VACCINE_STEMS = (
    "vaccin", "vacin", "vacun", "vaksin", "vakcin", "vax", "vacc", "immuniz", "immunis", "inoculat",
    "mrna", "jabbed", "the jab", "covid jab", "flu jab", "covid shot", "flu shot", "flushot",
    "clot shot", "clotshot", "booster shot", "booster jab", "covid booster", "mmr jab", "mmr shot",
    "measles shot", "measles jab", "pfizer", "biontech", "zeneca", "comirnaty", "spikevax", "covishield",
    "sinovac", "sinopharm", "sputnik v", "gardasil", "vaers", "impfung", "impfstoff", "impfpflicht",
    "geimpft", "szczepi", "txerto", "вакцин", "привив", "щеплен", "εμβόλι",
    "لقاح", "تطعيم", "واکسن", "חיסון", "वैक्सीन",
    "टीकाकरण", "টিকা", "วัคซีน", "vắc xin", "疫苗", "ワクチン",
    "백신",
)  # fmt: skip
_REMEMBERED = 500_000
_FILTERED = Filtered()


class Filter:
    """Lets through the posts that match, their reposts and edits, and every record that is not a post."""

    def __init__(self, match: Sequence[str] = (), countries: Sequence[str] = ()) -> None:
        self._matches = _matcher(_terms(match)) if match else None
        self._countries = {_country(name) for name in _terms(countries)}
        self._kept: OrderedDict[int, None] = OrderedDict()

    def __call__(self, record: Record) -> Record | Filtered:
        if not isinstance(record, Post):
            return record
        if self._countries and record.country not in self._countries:
            return _FILTERED
        if self._matches is None:
            return record
        # A repost may be cut short or have no text, and an edit may have lost the word.
        if not (self.has_kept(record.original_id or record.id) or self._matches(mask(record.text))):
            return _FILTERED
        self.remember(record.original_id or record.id)
        return record

    def has_kept(self, post_id: str) -> bool:
        return hash(post_id) in self._kept

    def remember(self, post_id: str) -> None:
        self._kept[hash(post_id)] = None
        self._kept.move_to_end(hash(post_id))
        if len(self._kept) > _REMEMBERED:
            self._kept.popitem(last=False)


def _terms(options: Sequence[str]) -> list[str]:
    return [term for option in options for part in option.split(",") if (term := " ".join(part.split()))]


def _country(name: str) -> str:
    if code := country_code(name):
        return code
    raise MonitorError(f"--country {name!r} is not a known country. Give a name or a code, such as GB.")


def _matcher(terms: list[str]) -> Callable[[str], bool]:
    if not terms or not all(term.strip("*#") for term in terms):
        raise MonitorError(f"--match needs words or hashtags, or {VACCINE_LIST} for the ready list.")
    ready = VACCINE_LIST in terms
    own = [_pattern(term.casefold()) for term in terms if term != VACCINE_LIST]
    words = re.compile("|".join(own)) if own else None

    def matches(text: str) -> bool:
        folded = text.casefold()
        # In lower case, "moderna" is an everyday word of several languages.
        if ready and (any(stem in folded for stem in _VACCINE_STEMS) or "Moderna" in text):
            return True
        return bool(words and words.search(folded))

    return matches


def _pattern(term: str) -> str:
    """A whole word or its plural, unless it ends in * or is in a script that has no spaces."""
    word = re.escape(term.strip("*"))
    if max(term) >= "\u0e00":
        return word
    before = "" if term[0] in "*#" else r"(?<!\w)"
    return before + word + ("" if term.endswith("*") else r"s?(?!\w)")
