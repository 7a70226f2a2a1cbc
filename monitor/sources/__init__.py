"""Files, datasets, topics and live feeds, each turned into records."""

from monitor.sources.messages import decode

__all__ = ["decode"]
