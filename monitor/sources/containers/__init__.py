"""Files taken apart into rows and JSON values, before anything is known about posts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from monitor.errors import MonitorError


@dataclass
class Part:
    """A table or a run of JSON values: a file, a member of an archive or a sheet of a workbook."""

    name: str
    container: str  # in words, as in "CSV, separated by semicolons"
    # Each with its place: a row's cells if there is a header, else a JSON value; or a Rejected.
    items: Iterator[tuple[str, Any]]
    header: tuple[str, ...] | None = None


class Unreadable(MonitorError):
    """One file cannot be read, or not to its end. Its neighbours still can."""
