"""Every query, timed from process start, on datasets that exist.

python -m benchmarks.synthetic --home DIR --dataset 10k --posts 10000
python -m benchmarks.synthetic --home DIR --dataset 1m --posts 1000000
python -m benchmarks.commands --home DIR 10k 1m
"""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from monitor.cli.output import console, table

_COMMANDS = (
    "score",
    "status",
    "top-concerns",
    "top-concerns --window all",
    "top-concerns --country US",
    "top-concerns --count authors",
    "trend --window 4w",
    "posts --concern rushed",
    "posts --search pfizer",
    "posts --questions",
    "narratives",
    "alerts",
    "users",
    "users user7",
    "hesitancy --by week",
    "graph",
    "export posts --window 7d -o {folder}/posts.parquet",
    "report -o {folder}/report.html",
    "classify hello",
)


def _seconds(arguments: list[str]) -> float:
    began = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "monitor", *arguments], capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(f"{' '.join(arguments)}: {done.stderr}")
    return time.perf_counter() - began


@click.command(help=__doc__)
@click.argument("datasets", nargs=-1, required=True)
@click.option("--home", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--rounds", default=3, show_default=True)
def main(datasets: tuple[str, ...], home: Path, rounds: int) -> None:
    shown = table("Seconds", *(f">{name}: {which}" for name in datasets for which in ("first", "again")))
    for command in _COMMANDS:
        cells = []
        for dataset in datasets:
            with TemporaryDirectory() as folder:
                words = [*command.format(folder=folder).split(), "--home", str(home), "--dataset", dataset]
                first, *later = (_seconds(words) for _ in range(max(rounds, 2)))
            cells += [f"{first:.2f}", f"{median(later):.2f}"]
        shown.add_row(command.replace("{folder}/", ""), *cells)
    console().print(shown)


if __name__ == "__main__":
    main()
