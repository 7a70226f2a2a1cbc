"""The form in which a post's text is stored, shown and classified."""

import html
import re
from html.entities import html5

USER = "@user"
LINK = "[link]"
EMAIL = "[email]"

# Only tags that platforms send: "<sarcasm>" and "a<b and c>d" are the author's words.
_INLINE_TAGS = "a|b|i|u|s|em|strong|span|code|del|sub|sup|small|font|abbr|wbr"
_BLOCK_TAGS = "p|br|hr|div|li|ul|ol|pre|blockquote|h[1-6]|img|table|tr|td|th|html|body|script|style|iframe"
_ATTRIBUTES = r"""(?:\s++[\w:-]++=(?:"[^"<>]*+"|'[^'<>]*+'|[^\s<>]++))*+\s*+/?"""
_TAG = re.compile(rf"</?(?:({_INLINE_TAGS})|{_BLOCK_TAGS}){_ATTRIBUTES}>", re.IGNORECASE)
# The semicolon is required: html.unescape alone turns "vax&notsafe" into "vax¬safe".
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")
# Controls, lone surrogates, invisible spaces and direction overrides. Joiners stay: emoji need them.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
    "\ud800-\udfff\ufeff]"
)
_DOMAIN = r"(?:[A-Za-z0-9-]++\.)+[A-Za-z]{2,}+"
# Twitter users leave out the space after a full stop ("@bob.They lie"), so a domain must be lower case.
_NAME = rf"(?:\w[\w.-]{{0,63}}@{_DOMAIN}|(?:[a-z0-9-]++\.)+[a-z]{{2,}}+(?!\w)|[A-Za-z0-9_]++)"
_REPOST = re.compile(rf"RT ?@({_NAME}) ?: ?")
_REPOSTS = re.compile(rf"(?:RT ?@{_NAME} ?: ?)++")
_BARE_DOMAIN = r"(?:[a-z0-9-]++\.)++(?:com|org|net|gov|edu|info|app|social|news|io|co|ly|me|be|tv|uk|gl|tt)"
_URL = re.compile(
    rf"(?:https?://|pic\.twitter\.com/|(?<![\w.@-])(?:www\.(?=\w)|{_BARE_DOMAIN}/(?=[\w@])))\S*",
    re.IGNORECASE,
)
_ADDRESS = re.compile(rf"(?<![\w.+@＠-])[\w.+-]*\w@{_DOMAIN}")
# An "@" among a word's first letters is spelling ("v@ccine"), not a mention.
_HANDLES = re.compile(rf"[@＠](?:(?<![A-Za-z0-9_].)|(?<=\w{{3}}.)){_NAME}(?:@{_NAME})*+")
_PLACEHOLDER = re.compile(r"@user\b|\[link\]|\[email\]")
_LETTER = re.compile(r"[^\W\d_]")
_MOST_ROUNDS = 6


def mask(text: str) -> str:
    """Plain text on one line, without markup, handles, addresses, links or a repost prefix."""
    # Each step can uncover work for another, as "&lt;p&gt;" does, so repeat until nothing changes.
    for _ in range(_MOST_ROUNDS):
        masked = _mask_once(text)
        if masked == text:
            return text
        text = masked
    # Only nesting made on purpose gets here. Without these characters, no step has anything to match.
    return " ".join(re.sub("[&<@＠:/.]", " ", _mask_once(text)).split())


def has_words(masked: str) -> bool:
    """False for a text of placeholders, emoji, digits and punctuation alone."""
    return _LETTER.search(_PLACEHOLDER.sub("", masked)) is not None


def reposted_handle(text: str) -> str | None:
    """The name in an `RT @name:` prefix."""
    match = _REPOST.match(_plain(text))
    return match[1] if match else None


def _mask_once(text: str) -> str:
    text = _plain(text)
    if prefix := _REPOSTS.match(text):
        text = text[prefix.end() :]
    if "/" in text or "www." in text.lower():
        text = _URL.sub(LINK, text)
    if "@" in text or "＠" in text:
        text = _HANDLES.sub(USER, _ADDRESS.sub(EMAIL, text))
    return text


def _plain(text: str) -> str:
    if not text.isprintable():
        text = _INVISIBLE.sub("", text)
    if "<" in text:
        text = _TAG.sub(lambda tag: "" if tag[1] else " ", text)
    if "&" in text:
        text = _ENTITY.sub(_character, text)
    return " ".join(text.split())


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    return html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, f"&{name}")
