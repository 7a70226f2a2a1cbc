"""Parquet files: a flat one as a table, a nested one as JSON values."""

from collections.abc import Iterator
from typing import Any

import pyarrow as arrow
from pyarrow.parquet import ParquetFile

from monitor.sources.containers import Part, Unreadable
from monitor.sources.containers.archives import Member
from monitor.sources.options import Progress

_BATCH = 256


def parts(member: Member, progress: Progress) -> Iterator[Part]:
    try:
        file = ParquetFile(member.stream)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        member.count(sum(group.total_byte_size for group in groups))
        nested = any(arrow.types.is_struct(column.type) for column in file.schema_arrow)
    except arrow.ArrowException as error:
        raise _damaged(member) from error
    header = None if nested else tuple(file.schema_arrow.names)
    yield Part(member.name, "Parquet", _items(member, file, nested, progress), header)


def _items(member: Member, file: ParquetFile, nested: bool, progress: Progress) -> Iterator[tuple[str, Any]]:
    number = 0
    try:
        for batch in file.iter_batches(_BATCH, use_threads=False):
            member.count(batch.nbytes)  # a value that is stored once can fill every row
            progress.file_share = number / file.metadata.num_rows
            for row in zip(*map(_values, batch.columns), strict=True):
                number += 1
                item = dict(zip(batch.schema.names, row, strict=True)) if nested else row
                yield f"{member.name}, row {number}", item
    except (arrow.ArrowException, ValueError, OverflowError) as error:
        raise _damaged(member) from error


def _values(column: arrow.Array) -> list[Any]:
    if arrow.types.is_timestamp(column.type):  # Python's times have no nanoseconds
        column = column.cast(arrow.timestamp("us", column.type.tz), safe=False)
    return column.to_pylist()


def _damaged(member: Member) -> Unreadable:
    return Unreadable(f"{member.name} is not a whole Parquet file. Copy or export it again.")
