"""Lines of text, each of bounded length."""

import re
from collections.abc import Iterator

from monitor.sources import limits

NOT_UTF8 = "the record is not in UTF-8; give the file's encoding, as in --encoding cp1252"
_UNDECODED = re.compile("[\udc80-\udcff]")
_HALF_AN_EMOJI = re.compile("\udced[\udca0-\udcbf][\udc80-\udcbf]|\udcf0\udc9f[\udc80-\udcbf]?")


class Oversized(str):
    """The start of a line that is past the limit."""


def whole_lines(pieces: Iterator[str]) -> Iterator[str]:
    """`pieces` are lines, cut one character past the limit."""
    for line in pieces:
        if len(line) <= limits.RECORD_SIZE:
            yield line
            continue
        yield Oversized(line[: 2**16])
        while line and not line.endswith(("\n", "\r")):
            line = next(pieces, "")


def has_stray_bytes(text: str) -> bool:
    try:
        text.encode()  # far quicker than a search
    except UnicodeEncodeError:
        return _UNDECODED.search(_HALF_AN_EMOJI.sub("", text)) is not None
    return False
