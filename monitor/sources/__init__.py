"""Files, datasets, topics and live feeds, each turned into records."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from monitor.sources.files import describe, read, read_table
    from monitor.sources.options import Progress, ReadOptions
    from monitor.sources.topic import decode

__all__ = ["Progress", "ReadOptions", "decode", "describe", "read", "read_table"]
_MODULES = {"decode": "topic", "Progress": "options", "ReadOptions": "options"}


def __getattr__(name: str) -> Any:
    """Import on first use: a query needs the names of the vaccines, and none of the readers."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'files')}"), name)
