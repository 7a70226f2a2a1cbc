"""CSV and its relatives."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from monitor.sources import limits
from monitor.sources.checks import rejected
from monitor.sources.columns import layout_of
from monitor.sources.containers import Part
from monitor.sources.containers.lines import NOT_UTF8, Oversized, has_stray_bytes
from monitor.sources.containers.tables import HEAD_ROWS, data_rows, find_header, header_of
from monitor.sources.options import ReadOptions

_SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}
_HEAD_SIZE = 2**20
_UNBALANCED = "the row has a quotation mark that is never closed"

csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_SIZE))


def part(name: str, lines: Iterator[str], skipped: int, options: ReadOptions) -> Part:
    head: list[str] = []
    while len(head) < HEAD_ROWS and sum(map(len, head)) < _HEAD_SIZE and (line := next(lines, "")):
        head.append(line)
    tables = {sign: [_cells(line[: 2**16], sign) for line in head] for sign in _SEPARATORS}
    found = {sign: find_header(rows, options.columns) for sign, rows in tables.items()}
    sign = max(found, key=lambda sign: found[sign][0])
    position = found[sign][1]
    header = header_of(tables[sign][position])
    if options.text_only and name.endswith(".txt") and not (position == 0 and _names_text(header, options)):
        texts = ((f"{name}, line {n}", line) for n, line in enumerate(chain(head, lines), skipped + 1))
        return Part(name, "plain text", data_rows(("",), map(_plain_row, texts)), ("text",))
    below = _Lines(chain(islice(head, position + 1, None), lines), skipped + position + 1)
    rows = _rows(name, below, sign, len(header))
    return Part(name, f"a table separated by {_SEPARATORS[sign]}", data_rows(header, rows), header)


def _names_text(header: tuple[str, ...], options: ReadOptions) -> bool:
    return "text" in layout_of(header, options.columns)


def _plain_row(item: tuple[str, str]) -> tuple[str, Any]:
    where, line = item
    reason = limits.TOO_LARGE if isinstance(line, Oversized) else has_stray_bytes(line) and NOT_UTF8
    return where, rejected(reason, line, where) if reason else [line.strip()]


def _cells(line: str, sign: str) -> list[str]:
    return next(csv.reader([line.rstrip("\r\n")], delimiter=sign, skipinitialspace=True), [])


class _Lines:
    """Feeds the parser, and takes back the lines that an unclosed quotation mark swallowed."""

    def __init__(self, lines: Iterator[str], number: int) -> None:
        self.number = number  # of the last line given out
        self.taken: list[str] = []  # since the row began
        self._lines = lines
        self._again: deque[str] = deque()
        self._size = self._returned = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else next(self._lines)
        self.number += 1
        self._size = len(line) + (self._size if self.taken else 0)
        self.taken.append(line)
        if self._size > limits.RECORD_SIZE or type(line) is Oversized:
            raise csv.Error
        return line

    def keep_first(self) -> bool:
        """False once so much has been read again that time would grow faster than the file."""
        rest = self.taken[1:]
        self._returned += len(rest)
        if self._returned > 20 * self.number:
            return False
        self._again.extendleft(reversed(rest))
        self.number -= len(rest)
        return True


def _rows(name: str, lines: _Lines, sign: str, width: int) -> Iterator[tuple[str, Any]]:
    reader = csv.reader(lines, delimiter=sign, strict=True, skipinitialspace=width > 1)
    while True:
        where = f"{name}, line {lines.number + 1}"
        lines.taken.clear()
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield where, _badly_quoted(lines, sign, width, where)
            continue
        if len(lines.taken) > 1 and width > 1 and any(row[width:]):  # two stray marks, some rows apart
            yield where, _badly_quoted(lines, sign, width, where)
        elif any(map(has_stray_bytes, lines.taken)):
            yield where, rejected(NOT_UTF8, row, where)
        else:
            yield where, [sign.join(row)] if width == 1 else row


def _badly_quoted(lines: _Lines, sign: str, width: int, where: str) -> Any:
    """Many writers do not escape quotation marks. A line that has the right cells anyway is a row."""
    first = lines.taken[0]
    if isinstance(first, Oversized):
        return rejected(limits.TOO_LARGE, first, where)
    if lines.keep_first() and not has_stray_bytes(first):
        line = first.rstrip("\r\n")
        escaped = next(csv.reader([line], delimiter=sign, escapechar="\\"), []) if '\\"' in line else []
        for row in (escaped, line.split(sign) if width > 1 else [line], _cells(line, sign)):
            if len(row) == width and (line.count('"') % 2 == 0 or sign == "\t" or row is escaped):
                return row
    return rejected(_UNBALANCED, first, where)
