"""Any failure as one sentence that is safe to log."""

import traceback
from pathlib import Path

from monitor.errors import MonitorError
from monitor.store.connection import FAILURES, reason


def explain(error: BaseException) -> str:
    """An unknown error's own words are left out, since they may quote a post."""
    if isinstance(error, MonitorError):
        return str(error)
    if isinstance(error, FAILURES):
        return f"Redis failed: {reason(error)}."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}."
    frames = traceback.extract_tb(error.__traceback__)
    where = f" in {Path(frames[-1].filename).name}, line {frames[-1].lineno}" if frames else ""
    return f"{type(error).__name__}{where}."
