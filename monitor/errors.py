"""Errors that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class MonitorError(Exception):
    """One line that names the cause and the fix. Shown without a traceback."""


class BadRecord(MonitorError):
    """One record cannot be used. The message is its reason, and never quotes the record."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import of an optional dependency into its install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MonitorError(
            f"{purpose} needs {error.name}. In a clone of the project, run: pip install '.[{extra}]'"
        ) from error
