"""JSON Lines, and arrays or runs of JSON objects, read as a stream."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

import orjson

from monitor.errors import BadRecord
from monitor.sources import limits
from monitor.sources.checks import rejected
from monitor.sources.containers.lines import NOT_UTF8, Oversized, has_stray_bytes
from monitor.sources.json_values import NOT_AN_OBJECT, parse_json

_CHUNK = 2**20
_BETWEEN = re.compile(r"[\s,\[\]]*")
_STRUCTURE = re.compile(r'\\.?|["{}]|\n(?=\{)', re.DOTALL)


def lines(name: str, text: Iterator[str], first_number: int) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(text, first_number):
        where = f"{name}, line {number}"
        try:
            value = orjson.loads(line) if type(line) is str else _value(line, where)
        except orjson.JSONDecodeError:
            if line.isspace():
                continue
            value = _value(line.lstrip("\ufeff").rstrip().removesuffix(","), where)
        yield where, value


def documents(name: str, start: str, text: TextIO) -> Iterator[tuple[str, Any]]:
    """The objects of any arrays, and any objects between them."""
    buffer = _Buffer(start, text)
    number = 0
    while buffer.skip_to_value():
        number += 1
        where = f"{name}, record {number}"
        yield where, buffer.take_value(where)


def _value(written: str, where: str) -> Any:
    try:
        if isinstance(written, Oversized):
            raise BadRecord(limits.TOO_LARGE)
        value = parse_json(written)
        if has_stray_bytes(written):
            raise BadRecord(NOT_UTF8)
    except BadRecord as error:
        return rejected(error, written, where)
    return value


class _Buffer:
    def __init__(self, start: str, text: TextIO) -> None:
        self._start, self._text = io.StringIO(start, newline=""), text
        self._chunk, self._at = "", 0
        self._decoder = json.JSONDecoder(strict=False)

    def skip_to_value(self) -> bool:
        while True:
            self._at = _BETWEEN.match(self._chunk, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._chunk):
                return True
            if not self._next_chunk():
                return False

    def take_value(self, where: str) -> Any:
        chunk, start = self._chunk, self._at
        if chunk[start] != "{":
            self._at = found if (found := chunk.find("{", start)) >= 0 else len(chunk)
            return rejected(NOT_AN_OBJECT, chunk[start : self._at].rstrip("], \r\n"), where)
        while True:
            try:
                value, end = self._decoder.raw_decode(self._chunk, self._at)
            except (ValueError, RecursionError) as error:
                if _ran_out(error) and self._read_on():
                    continue
                return _value(self._take_object(), where)
            written, self._at = self._chunk[self._at : end], end
            return rejected(NOT_UTF8, written, where) if has_stray_bytes(written) else value

    def _read_on(self) -> bool:
        """Make room for a record that runs past the chunk, up to the limit."""
        held = len(self._chunk) - self._at
        more = self._read(min(max(3 * held, _CHUNK), limits.RECORD_SIZE - held))
        if more:
            self._chunk, self._at = self._chunk[self._at :] + more, 0
        return bool(more)

    def _take_object(self) -> str:
        """The text up to the matching brace, where the next record starts even if this one is bad."""
        pieces: list[str] = []
        size = depth = skip = 0
        quoted = closed = False
        while not closed:
            start, self._at = self._at, len(self._chunk)
            marks, skip = _STRUCTURE.finditer(self._chunk, start + skip), 0
            for mark in marks:
                sign = mark[0]
                if sign == '"':
                    quoted = not quoted
                elif sign == "\\":  # the chunk ends inside an escape
                    skip = 1
                elif not quoted and sign in "{}":
                    depth += 1 if sign == "{" else -1
                if closed := depth == 0 or (quoted and sign == "\n"):  # the latter was cut short
                    self._at = mark.end()
                    break
            if size <= limits.RECORD_SIZE:
                pieces.append(self._chunk[start : self._at])
                size += self._at - start
            closed = closed or not self._next_chunk()
        return Oversized(pieces[0][: 2**16]) if size > limits.RECORD_SIZE else "".join(pieces)

    def _next_chunk(self) -> bool:
        self._chunk, self._at = self._read(_CHUNK), 0
        return bool(self._chunk)

    def _read(self, size: int) -> str:
        return self._start.read(size) or self._text.read(size)


def _ran_out(error: Exception) -> bool:
    """Whether the parser stopped only because its text did."""
    if not isinstance(error, json.JSONDecodeError):
        return False
    return error.pos > len(error.doc) - 16 or error.msg.startswith("Unterminated string")
