"""Records a second for each reader, and the cost of input that is made to be slow.

    python -m benchmarks.readers [FILE...]

A FILE in JSON or JSON Lines is repeated until it is large enough to time. All times are CPU time.
"""

import csv
import gzip
import io
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from time import process_time

import orjson
import pyarrow
import xlsxwriter
from pyarrow import parquet

from monitor.clean import mask
from monitor.errors import MonitorError
from monitor.paths import REPLAY
from monitor.sources import decode, limits, read
from monitor.sources.language import detect
from monitor.sources.vaccines import vaccines_named
from monitor.times import iso

ROWS = 30_000
REPEATED_SIZE = 30 * 2**20
SLOW_TEXTS = [
    "<",
    "<a ",
    '<a b="',
    "&",
    "&amp;",
    "@",
    "@a.",
    "a.",
    "a@",
    "RT @a: ",
    "http://",
    "www.",
    "#",
    "é",
    " ",
]
SLOW_FILES = {
    "open braces": (b"[", b"{"),
    "open brackets": (b"[", b"["),
    "escapes": (b'[{"text":"', b"\\\\"),
    "one endless line": (b'{"text":"', b"a"),
    "a page of empty posts": (b'{"posts":[', b"{},"),
    "quotes that never close": (b"date,text\n", b'x","\n'),
    "separators": (b"", b","),
}


def best(work: Callable[[], int]) -> tuple[float, int]:
    runs = []
    for _ in range(3):
        began = process_time()
        count = work()
        runs.append((process_time() - began, count))
    return min(runs)


def made_files() -> Iterator[tuple[str, bytes]]:
    sample = [orjson.loads(line) for line in (REPLAY / "sample.jsonl").read_bytes().splitlines()]
    rows = [
        {"id": str(1_380_000_000_000_000_001 + 2 * n), "created_at": iso(1_617_000_000_000 + 9_000 * n)}
        | {
            name: sample[n % len(sample)].get(name)
            for name in ("text", "author", "repost_of", "lang", "country")
        }
        for n in range(ROWS)
    ]
    lines = b"\n".join(map(orjson.dumps, rows))
    yield from (
        ("posts.jsonl", lines),
        ("posts.jsonl.gz", gzip.compress(lines)),
        ("posts.json", orjson.dumps(rows)),
    )
    table = io.StringIO()
    csv.writer(table).writerows([rows[0], *(row.values() for row in rows)])
    yield from (("posts.csv", table.getvalue().encode()), ("utf-16.csv", table.getvalue().encode("utf-16")))
    parquet.write_table(pyarrow.Table.from_pylist(rows), content := io.BytesIO())
    yield "posts.parquet", content.getvalue()
    with xlsxwriter.Workbook(content := io.BytesIO(), {"strings_to_urls": False}) as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate([rows[0], *(row.values() for row in rows)]):
            sheet.write_row(number, 0, list(cells))
    yield "posts.xlsx", content.getvalue()


def given_files() -> Iterator[tuple[str, bytes]]:
    for path in map(Path, sys.argv[1:]):
        content = path.read_bytes()
        repeats = max(1, REPEATED_SIZE // len(content)) if ".json" in path.suffix else 1
        yield path.name, (content + b"\n") * repeats if repeats > 1 else content


def count_records(path: Path) -> int:
    count = 0
    with suppress(MonitorError):
        for _ in read(str(path)):
            count += 1
    return count


def main(path: Path) -> None:
    for name, content in [*made_files(), *given_files()]:
        path.write_bytes(content)
        seconds, count = best(lambda: count_records(path))
        print(f"{name:28}{count / seconds:10,.0f} records/s{len(content) / count:10,.0f} bytes each")
        if name == "posts.jsonl":
            messages = content.splitlines()
            seconds, count = best(lambda: sum(len(decode(raw, "")) for raw in messages))  # noqa: B023
            print(f"{'the same, from the topic':28}{count / seconds:10,.0f} records/s")

    for name, (start, unit) in SLOW_FILES.items():
        times = []
        for size in (2**22, 2**24):
            path.write_bytes(start + unit * (size // len(unit) - 16) + b"{}]}")
            began = process_time()
            count_records(path)
            times.append(process_time() - began)
        print(f"{name:28}{times[0]:6.2f} s for 4 MB{times[1]:8.2f} s for 16 MB")

    def clean(text: str) -> int:
        return len(detect(masked := mask(text))) + vaccines_named(masked)

    texts = {unit: unit * (limits.TEXT_LENGTH // len(unit)) for unit in SLOW_TEXTS}
    seconds, unit = max((best(lambda: clean(text))[0], unit) for unit, text in texts.items())  # noqa: B023
    print(f"slowest text to clean: {unit!r} repeated, {seconds * 1000:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder) / "input")
