"""Results go to standard output, as a table, JSON or CSV; everything else goes to standard error."""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click
import orjson

from monitor.records import Json
from monitor.spreadsheet import write_csv

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress
    from rich.table import Table


def show(
    output_format: str,
    record: Any,
    rows: Iterable[Json],
    draw: Callable[[], None],
    columns: Sequence[str] = (),
) -> None:
    """JSON prints `record`, CSV prints `rows`, and the table is whatever `draw` prints."""
    if output_format == "json":
        click.echo(orjson.dumps(record, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY))
    elif output_format == "csv":
        write_csv(sys.stdout, rows, columns)
    else:
        draw()


def json_lines(records: Iterable[Json]) -> None:
    click.echo(
        b"".join(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records), nl=False
    )


def note(message: str) -> None:
    click.echo(message, err=True)


def console(stderr: bool = False) -> "Console":
    """Prints strings as they are, so that a post cannot add markup. Style with `rich.text.Text`."""
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 120
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def table(*columns: str) -> "Table":
    """A plain table. A column whose name starts with `>` is aligned right."""
    from rich import box
    from rich.table import Table

    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in columns:
        made.add_column(name.removeprefix(">"), justify="right" if name.startswith(">") else "left")
    return made


def progress(unit: str, shown: bool = True) -> "Progress":
    """A bar on a terminal's standard error, gone when the work ends. Tasks may have a `count` field."""
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    count = TextColumn("{task.fields[count]:,} " + unit)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), count)
    errors = console(stderr=True)
    return Progress(
        *columns,
        TimeElapsedColumn(),
        console=errors,
        transient=True,
        disable=not (shown and errors.is_terminal),
        redirect_stdout=False,
        refresh_per_second=4,
    )
