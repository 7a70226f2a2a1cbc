"""Text files: JSON or a delimited table, whatever their names say."""

import io
import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import TextIO

from monitor.sources import limits
from monitor.sources.containers import Part, Unreadable, delimited, jsons
from monitor.sources.containers.archives import Member
from monitor.sources.containers.lines import whole_lines
from monitor.sources.options import ReadOptions

_ARRAY = re.compile(r"\s*\[\s*(?:[{\[\]]|$)")
_JSON_NAME = re.compile(r"\.(?:nd)?jsonl?(?:\.\w+)?$", re.IGNORECASE)
_BINARY = re.compile(r"[\x00-\x08]")


def parts(member: Member, options: ReadOptions) -> Iterator[Part]:
    encoding = options.encoding or json.detect_encoding(member.head)
    # Bytes that are not UTF-8 stay recognisable, so that their record alone is refused.
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    text = io.TextIOWrapper(member.stream, encoding, errors, newline="")
    skipped = 0
    while (first := _line(text)).isspace() or first.startswith(("```", "//")):
        skipped += 1
    if not first:
        return
    head = [first.removeprefix("\ufeff")]
    if len(_BINARY.findall(first[:200])) > 3:
        raise Unreadable(f"{member.name} holds binary data. Expected JSON, CSV, TSV, xlsx or Parquet.")
    form = _form(member.name, head, text)
    if form == "documents":
        yield Part(member.name, "JSON", jsons.documents(member.name, "".join(head), text))
        return
    lines = whole_lines(chain(head, iter(lambda: _line(text), "")))
    if form == "lines":
        yield Part(member.name, "JSON Lines", jsons.lines(member.name, lines, skipped + 1))
    else:
        yield delimited.part(member.name, lines, skipped, options)


def _line(text: TextIO) -> str:
    return text.readline(limits.RECORD_SIZE + 1)


def _form(name: str, head: list[str], text: TextIO) -> str:
    """Reads a second line into `head` only if it must: on a pipe it may be long in coming."""
    first = head[0].strip()
    if _ARRAY.match(first) and (not first.endswith("]") or len(first) >= limits.RECORD_SIZE):
        return "documents"
    if first.startswith("{"):
        try:
            return "lines" if json.JSONDecoder().raw_decode(first)[1] == len(first) else "documents"
        except (ValueError, RecursionError):
            pass
    if second := _line(text):
        head.append(second)
    if _ARRAY.match(first) and not second.startswith("{"):
        return "documents"
    if first.startswith("{"):
        indented = first == "{" or second.lstrip(" \t").startswith('"')
        return "documents" if indented else "lines"
    return "lines" if second.startswith('{"') or _JSON_NAME.search(name) else "table"
