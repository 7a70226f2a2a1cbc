"""CSV that a spreadsheet opens safely."""

import csv
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import IO, Any

import orjson

from monitor.records import Json


def cell(value: Any) -> Any:
    """A value as one cell. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        value = " ".join(value)
    elif isinstance(value, list | tuple | dict):
        value = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + value
    return value


def write_csv(file: IO[str], rows: Iterable[Json], columns: Sequence[str] = ()) -> None:
    """The columns default to the first row's."""
    rows = iter(rows)
    first = next(rows, None)
    columns = columns or list(first or ())
    writer = csv.writer(file)
    if columns:
        writer.writerow(map(cell, columns))
    if first is not None:
        writer.writerows([cell(row.get(name)) for name in columns] for row in chain([first], rows))
