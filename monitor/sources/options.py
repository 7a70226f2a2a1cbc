"""How a source is to be read, and how far the reading is."""

from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path


@dataclass(frozen=True)
class ReadOptions:
    columns: dict[str, str] = field(default_factory=dict)  # a field of `columns.FIELDS`, and its column
    zone: tzinfo | None = None  # of times that name none; UTC if not given
    date_order: str | None = None  # "dmy" or "mdy"; learnt from the file if not given
    encoding: str | None = None  # UTF-8, 16 or 32 if not given
    match: tuple[str, ...] = ()  # keep only posts with one of these words
    countries: tuple[str, ...] = ()  # keep only posts from these
    split: str = "all"  # of CAVES
    data: Path | None = None  # the folder that holds caves/
    source: str | None = None  # what to call the source, if not by its file's name
    text_only: bool = False  # one Post or Rejected a row, in order; only a text is required


@dataclass
class Progress:
    """Updated while a source is read. Another thread may watch it."""

    total: int = 0  # bytes; 0 if unknown, as for a pipe
    finished: int = 0  # bytes in the files that are done
    file_size: int = 0
    file_share: float = 0.0

    @property
    def fraction(self) -> float | None:
        done = self.finished + self.file_size * min(self.file_share, 1.0)
        return min(done / self.total, 1.0) if self.total else None
