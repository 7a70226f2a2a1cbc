"""Records from one table or one run of JSON values."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from monitor.records import Post, Record, Rejected
from monitor.sources.columns import listed
from monitor.sources.containers import Part, Unreadable
from monitor.sources.dates import AmbiguousDate, Dates
from monitor.sources.messages import (
    NOT_A_POST,
    NOT_AN_OBJECT,
    NOT_JSON,
    MessageReader,
    flattened,
)
from monitor.sources.options import ReadOptions
from monitor.sources.rows import RowReader, content_id

_MOST_HELD = 200_000  # rows that wait for a later one to show what kind of file this is
_FORMS = "posts of Twitter, Bluesky or Mastodon, or objects with a text and a date"


class PartReader:
    def __init__(self, part: Part, options: ReadOptions) -> None:
        self.part = part
        self.dates = Dates(options.zone, options.date_order)
        self.rows = RowReader(options.columns, self.dates, options.text_only)
        self.messages = MessageReader(self.rows, waits_for_date_order=True)
        self.keys = part.header or ()  # the header, or the keys of the first JSON object
        self._options = options
        self._rounded: dict[str, int] = {}

    def records(self) -> Iterator[Record]:
        if self.part.header is None:
            return self._unless_all_unknown(self._in_date_order(None))
        self._check_header(self.part.header)
        self.messages.form = "rows"
        return self._in_date_order(partial(self._row, self.rows.columns(self.part.header)))

    def _check_header(self, header: tuple[str, ...]) -> None:
        layout, found = self.rows.columns(header).layout, f"{self.part.name} has {listed(header)}"
        for field, column in self._options.columns.items():
            if column and field not in layout:
                raise Unreadable(f"{found}, but no {column!r}. Correct --column {field}=...")
        if "text" not in layout:
            raise Unreadable(
                f"{found}. Expected a header with a column such as text, tweet or content; "
                "name another with --column text=NAME."
            )
        if not self._options.text_only and not layout.keys() & {"created_at", "id", "url"}:
            raise Unreadable(
                f"{found}. Expected a column of dates, such as created_at or date, or of tweet ids; "
                "name another with --column created_at=NAME."
            )

    def _row(self, columns: Any, cells: list[Any]) -> Post:
        post = self.rows.post(columns, cells)
        # A spreadsheet keeps 15 digits of a number and writes zeros for the rest.
        if post.id.endswith("000") and len(post.id) > 15 and post.id.isdecimal():
            content = hash((post.author, post.created_at, post.text[:60]))
            if self._rounded.setdefault(post.id, content) != content and not post.edited_at:
                post.id = content_id(post)
        return post

    def _in_date_order(self, read: Any) -> Iterator[Record]:
        """Rows dated like 03/04/2021 wait until another shows whether the day or the month comes first."""
        waiting: list[tuple[str, Any]] = []
        column = ""
        for where, item in self.part.items:
            if isinstance(item, Rejected):
                yield item
                continue
            if not self.keys and isinstance(item, dict):
                self.keys = tuple(flattened(item))
            try:
                records = self.messages.records(item, where, read)
            except AmbiguousDate as error:
                column = column or error.column
                waiting.append((where, item))
                if len(waiting) > _MOST_HELD:
                    break
                continue
            if waiting and self.dates.order:
                for place, earlier in waiting:
                    yield from self.messages.records(earlier, place, read)
                waiting.clear()
            yield from records
        if waiting:
            raise Unreadable(
                f"{waiting[0][0]}: in the column {column!r}, dates like 03/04/2021 could have the day or "
                "the month first, and no row settles it. Add --date-order dmy or --date-order mdy."
            )

    def _unless_all_unknown(self, records: Iterator[Record]) -> Iterator[Record]:
        """A file of some other JSON gets one message, instead of a rejection for each line."""
        unknown = []
        for record in records:
            unknown.append(record)
            is_unknown = isinstance(record, Rejected) and record.reason in (
                NOT_A_POST,
                NOT_JSON,
                NOT_AN_OBJECT,
            )
            if not is_unknown or len(unknown) > _MOST_HELD:
                yield from unknown
                yield from records
                return
        if unknown and self.keys:
            raise Unreadable(
                f"{self.part.name} has JSON objects with {listed(self.keys, 'keys')}. Expected {_FORMS}; "
                "name their keys with --column text=KEY --column created_at=KEY."
            )
        if unknown:
            raise Unreadable(f"{self.part.name} holds no valid JSON object. Expected {_FORMS}.")
