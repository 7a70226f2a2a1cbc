"""Where a table's header is, and which rows below it hold data."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from monitor.records import Rejected
from monitor.sources.checks import rejected
from monitor.sources.columns import layout_of

HEAD_ROWS = 50  # the header is among these, below any title
_MOST_COLUMNS = 16_384


def find_header(rows: Sequence[Sequence[Any]], chosen: Mapping[str, str]) -> tuple[tuple[int, ...], int]:
    """How much the likeliest header looks like one, and its position."""
    ranks = [_rank(row[:_MOST_COLUMNS], chosen) for row in rows] or [(0, 0, 0)]
    return max(ranks), ranks.index(max(ranks))


def _rank(row: Sequence[Any], chosen: Mapping[str, str]) -> tuple[int, ...]:
    layout = layout_of(row, chosen)
    names = sum(isinstance(cell, str) and 0 < len(cell.strip()) < 60 for cell in row)
    # A row of data can hold one name by chance, as a column of types holds "tweet".
    plausible = not any(str(cell)[:1].isdecimal() for cell in row) or len(layout) > 1
    return (len(layout) * plausible, names * plausible, names)


def header_of(row: Sequence[Any]) -> tuple[str, ...]:
    return tuple(str(cell).strip() for cell in row[:_MOST_COLUMNS])


def data_rows(header: tuple[str, ...], rows: Iterator[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Rows as wide as the header, without empty ones and repeats of the header."""
    width, names = len(header), list(header)
    for where, row in rows:
        if isinstance(row, Rejected):
            yield where, row
        elif len(row) > width and any(row[width:]):
            reason = "the row has more cells than the header; a text with a separator in it needs quotes"
            yield where, rejected(reason, row, where)
        elif any(cell and not (isinstance(cell, str) and cell.isspace()) for cell in row) and row != names:
            yield where, row if len(row) == width else (row + [None] * width)[:width]
