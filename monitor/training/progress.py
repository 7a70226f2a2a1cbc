"""Progress on stderr: a bar on a terminal, a line a minute in a log."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Sequence[T], title: str) -> Iterable[T]:
    return tqdm(items, title, mininterval=0.2 if sys.stderr.isatty() else 60, maxinterval=60)


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
