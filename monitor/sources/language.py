"""A post's language: the platform's tag, or detected from its text."""

import re
import unicodedata
from functools import cache, lru_cache

from monitor.clean import EMAIL, LINK, USER

# Common in English and rare elsewhere, which "a", "in", "is", "was" and "will" are not.
_ENGLISH = frozenset(
    """the and of to that this with you your they their them have has had are not it it's its from what who
    why how when which would should could been being were there about after because but can can't don't
    doesn't didn't isn't won't i'm get got getting just know more now our out people than then these those
    think be my she his if or does did any only still take going vaccinated vaccines""".split()  # noqa: SIM905
)
_COMMON = {
    language: frozenset(words.split())
    for language, words in {
        "es": "el la los las de del que en y por para con una un se su al es más ya yo mi lo le "
        "vacuna vacunas dosis",
        "pt": "o os da dos de que em não uma um com para por é já eu na mais você vacina vacinas",
        "fr": "le la les des du de et est une un que qui pour pas je il au en sur avec contre vaccin vaccins",
        "de": "der die das und ist nicht ich ein eine mit für auf zu von sich auch gegen impfung geimpft",
        "it": "il la di che è non per una un con sono della del gli anche più ho vaccino vaccini",
        "nl": "de het een en niet ik dat van voor zijn op te ook maar vaccin prik",
        "id": "yang dan di ini itu tidak sudah untuk dengan saya aku ada nak tak vaksin",
    }.items()
}
_WORD = re.compile(r"(?<!['’])\b[^\W\d]+")
_PLAINLY_ENGLISH = 3  # distinct words from that list
_OPENING = 160
_NOT_PROSE = re.compile("|".join([*map(re.escape, (USER, LINK, EMAIL)), r"#\w+"]))
# Twitter's tags for posts of only media, hashtags, mentions and the like, and tables' empty cells.
_UNKNOWN = frozenset(
    ["und", "un", "zxx", "art", "mul", "mis", "qam", "qct", "qht", "qme", "qst", "xx", "na", "nan"]
)
_SAME_AS = {
    "in": "id", "iw": "he", "ji": "yi", "jw": "jv", "fil": "tl", "nb": "no", "eng": "en", "spa": "es",
    "fra": "fr", "fre": "fr", "deu": "de", "ger": "de", "por": "pt", "ita": "it", "nld": "nl", "hin": "hi",
    "ara": "ar", "rus": "ru", "zho": "zh", "jpn": "ja",
    "sco": "en",  # detectors take informal English for Scots
}  # fmt: skip


def detect(masked_text: str) -> str:
    """The ISO 639 code of a text's language, or "" if that is not clear."""
    opening = masked_text[:_OPENING].lower()
    english_words = len(_ENGLISH.intersection(opening.split()))
    mostly_latin = opening.isascii() or len(opening.encode(errors="ignore")) < 1.3 * len(opening)
    if english_words >= _PLAINLY_ENGLISH and mostly_latin:
        return "en"

    import pycld2

    prose = _NOT_PROSE.sub(" ", masked_text[:2000])
    if not prose.isprintable():
        prose = "".join(filter(str.isprintable, prose))  # the library refuses the rest
    reliable, _, guesses = pycld2.detect(prose, isPlainText=True)
    if not reliable and not english_words and _has_words(prose, 6):
        reliable, _, guesses = pycld2.detect(prose, isPlainText=True, bestEffort=True)
    found = (_code(guesses[0][1]) or "") if reliable and _has_words(prose, 3) else ""
    return (found in ("", "en") and _by_common_words(prose, english_words)) or found


def _has_words(prose: str, least: int) -> bool:
    """One word is enough if it is not in the Latin script."""
    words = _WORD.findall(prose)
    return len(words) >= least or any(word[0] >= "\u0370" for word in words)


def _by_common_words(prose: str, english_words: int) -> str | None:
    """In a few words with a name or a hashtag among them, the library tends to see English."""
    words = set(_WORD.findall(prose.lower()))
    count, language = max((len(words & common), language) for language, common in _COMMON.items())
    return language if count >= english_words + 2 else None


def language_tag(tag: object) -> str | None:
    """`en` for `en`, `en-GB`, `eng` or `English`; None for a tag that names no language."""
    return _code(tag[:40]) if isinstance(tag, str) else None


@lru_cache(maxsize=1024)
def _code(tag: str) -> str | None:
    word = re.split(r"[^a-z]", unicodedata.normalize("NFKC", tag).strip(" ['\"").lower())[0]
    code = word if len(word) <= 3 else _codes_by_name().get(word, "")
    return _SAME_AS.get(code, code) if len(code) >= 2 and code not in _UNKNOWN else None


@cache
def _codes_by_name() -> dict[str, str]:
    import pycld2

    names = {name.lower(): code.split("-")[0] for name, code in pycld2.LANGUAGES}
    return names | {"filipino": "tl", "farsi": "fa", "mandarin": "zh", "unknown": ""}
