"""The full fault run: real Kafka, real Redis and two workers. Needs Java and Maven.

python -m benchmarks.faults
"""

import tempfile
from itertools import cycle, islice
from pathlib import Path

import click

from tests.stream import faults, workload


@click.command()
@click.option("--posts", default=100_000, show_default=True)
@click.option("--faults", "count", default=50, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--keep", type=Path, metavar="DIR", help="A new folder in which to leave the logs and data.")
def main(posts: int, count: int, seed: int, keep: Path | None) -> None:
    """Check that a run with faults ends in the same state as one without."""
    with tempfile.TemporaryDirectory() as scratch:
        plan = list(islice(cycle(faults.FAULTS), count))
        calm, troubled = faults.run(keep or Path(scratch), posts, plan, seed, "30s", click.echo)
    for name, part in calm.items():
        click.echo(f"{name:>15}: {len(part):>8,} without faults, {len(troubled[name]):>8,} with them")
    if odd := workload.differences(calm, troubled):
        raise click.ClickException(f"The runs differ: {odd}")
    click.echo(f"After {count} faults, every part is equal.")


if __name__ == "__main__":
    main()
