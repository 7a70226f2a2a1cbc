"""A query applied to one dataset: its exact window, and the rows and cells that it selects."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import cached_property

import numpy as np

from monitor.insights.facets import Facets, joined
from monitor.insights.query import Query
from monitor.store import Store
from monitor.store.rows import Rows, chosen_rows
from monitor.times import HOUR, SECOND, now

_EARLIEST = 0  # no post is older


class View:
    """The window `(from, to]` is held as `start <= time < stop`, the form that the store takes.

    The previous window is `previous <= time < start`; it is empty if the window is all of time.
    """

    def __init__(self, store: Store, query: Query) -> None:
        self.store, self.query, self.zone = store, query, query.zone()
        self.facets = Facets(store, query)
        self.span = store.counters.span()
        oldest, newest = self.span or (now(), now())
        end, length = query.end(), query.length()
        self.stop = (newest if end is None else end) + 1
        self.start = max(self.stop - length, _EARLIEST) if length else min(oldest, self.stop)
        self.previous = max(self.start - (length or 0), _EARLIEST)

    @cached_property
    def hours(self) -> np.ndarray:
        """The hours since the epoch in which the dataset has a post."""
        return np.array(self.store.facts.hours(), np.int64)

    def cells(self, edges: Sequence[int]) -> Rows:
        cells = self.store.counters.cells(edges, faceted=bool(set(self.facets.columns) - {"source"}))
        return self.facets.keep(cells)

    def scan(self, start: int, stop: int) -> Iterator[Rows]:
        return map(self.facets.keep, self.store.facts.scan(start, stop))

    def rows(self, start: int, stop: int, columns: Sequence[str] = ()) -> Rows:
        wanted = list(dict.fromkeys([*columns, *self.facets.columns])) if columns else []
        return self.facets.keep(self.store.facts.rows(start, stop, wanted))

    def rows_where(self, start: int, stop: int, chosen: Callable[[Rows], np.ndarray]) -> Rows:
        return joined(chosen_rows(rows, chosen(rows)) for rows in self.scan(start, stop))

    def latest_rows(self, start: int, stop: int) -> Iterator[Rows]:
        """The rows from `stop` backwards, in ever longer stretches, for a reader who may soon have enough."""
        hours = self.hours[(self.hours * HOUR > start - HOUR) & (self.hours * HOUR < stop)][::-1].tolist()
        at = 0
        while stretch := hours[at : 2 * at + 1]:
            at += len(stretch)
            rows = joined(self.store.facts.scan_hours(stretch))
            yield self.facets.keep(chosen_rows(rows, (rows["time"] >= start) & (rows["time"] < stop)))

    def local(self, instant: int) -> datetime:
        return datetime.fromtimestamp(instant // SECOND, self.zone)

    def spoken(self, instant: int, clock: bool = True) -> str:
        """As in `28 Mar 2021 18:00`, in the user's time zone."""
        moment = self.local(instant)
        return f"{moment.day} {moment:%b %Y}" + (f" {moment:%H:%M}" if clock else "")
