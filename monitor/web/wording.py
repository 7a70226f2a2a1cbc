"""Errors for someone who has no terminal."""

import logging
import re
import traceback

from monitor.errors import MonitorError
from monitor.store.connection import FAILURES, reason

_CLAUSE = re.compile(r"(?<=[.;]) ")
_TYPED = re.compile(r"(?<!\S)--[a-z]|`monitor ")


def explained(error: Exception) -> str:
    if isinstance(error, MonitorError):
        return str(error)
    if isinstance(error, FAILURES):
        return f"Redis failed: {reason(error)}. Try again, or tell whoever runs the dashboard."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}. Tell whoever runs the dashboard."
    # Without the error's own message, which might quote a post.
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger(__name__).error("Unexpected %s\n%s", type(error).__name__, frames)
    return "Something went wrong. Try again, or tell whoever runs the dashboard: its log has the details."


def without_commands(message: str) -> str:
    """The cause, less the advice on what to type: the page has a control for that."""
    first, *rest = _CLAUSE.split(message)
    kept = " ".join([first, *(clause for clause in rest if not _TYPED.search(clause))])
    return re.sub(";$", ".", kept)
