"""`monitor train hesitancy` and `monitor evaluate hesitancy`."""

import runpy
from pathlib import Path

import click

from monitor.cli.options import format_option, option, store_options
from monitor.cli.output import console, note, show, table
from monitor.errors import MonitorError, needs_extra
from monitor.records import Json
from monitor.settings import Settings
from monitor.store import open_store

_FIGURES = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1", "auc": "AUC"}
_GROUNDS = ("spanish", "basque", "dataset")


@click.command("hesitancy")
@click.option(
    "--labels",
    metavar="stance|sentiment|FILE.csv",
    help="A file has the columns user and hesitant.  [default: stance; sentiment for the paper recipe]",
)
@click.option(
    "--recipe",
    type=click.Choice(["default", "paper"]),
    default="default",
    help="paper measures the study's set-up (frozen bert-base, folds over time) and keeps no model.",
)
@click.option("--encoder", metavar="DIR|HUB_NAME", help="For the paper recipe, in place of bert-base.")
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="Save to this file, not in the dataset."
)
@format_option
@store_options
def train_hesitancy(
    settings: Settings,
    output_format: str,
    labels: str | None,
    recipe: str,
    encoder: str | None,
    out: Path | None,
) -> None:
    """Train the fused model on the dataset's users. The dataset's next scoring round uses it."""
    if recipe == "paper" and out:
        raise MonitorError(
            "The paper recipe keeps no model, as no post is stored with its encoder. Drop --out."
        )
    if recipe != "paper" and encoder:
        raise MonitorError("The model reads the embeddings that are stored. --encoder needs --recipe paper.")
    if out and not out.parent.is_dir():
        raise MonitorError(f"There is no folder {out.parent}. Create it, or change --out.")
    store = open_store(settings)
    with needs_extra("torch", "Training"):
        from monitor.hesitancy.methods import adopt
        from monitor.training.hesitancy.paper import reproduce
        from monitor.training.hesitancy.train import train

        if recipe == "paper":
            _show(output_format, [reproduce(store, labels or "sentiment", encoder)])
            return
    model = train(store, labels or "stance")
    if out:
        out.write_bytes(model.dump())
    else:
        adopt(store, model.dump())
    _show(output_format, [model.about])
    note(
        f"Saved. Use it with `monitor score --hesitancy-model {out}`."
        if out
        else "Saved in the dataset. Run `monitor score`; to undo, add --hesitancy-model bundled."
    )


@click.command("hesitancy")
@click.option(
    "--on",
    "grounds",
    multiple=True,
    type=click.Choice(_GROUNDS),
    help="VaxxStance in one language, or posts hidden from the model in your dataset.  [default: all]",
)
@option("--data", type=click.Path(file_okay=False, path_type=Path), help="A folder that holds vaxxstance/.")
@click.option("--seeds", type=click.IntRange(1, 100), default=3, show_default=True)
@click.option(
    "--rivals",
    type=click.Path(exists=True, dir_okay=False),
    metavar="FILE.py",
    help="Run this file and add its RIVALS, as in benchmarks/hesitancy_rivals.py.",
)
@format_option
@store_options
def evaluate_hesitancy(
    settings: Settings,
    output_format: str,
    grounds: tuple[str, ...],
    data: Path | None,
    seeds: int,
    rivals: str | None,
) -> None:
    """Measure the fused model on users that it never saw: first on human labels, then on your dataset."""
    with needs_extra("torch", "Evaluating the hesitancy model"):
        from monitor.training.hesitancy.contest import contest
        from monitor.training.hesitancy.train import measure
    with needs_extra("benchmarks", "Running the rivals"):
        others = runpy.run_path(rivals).get("RIVALS") if rivals else {}
    if not isinstance(others, dict):
        raise MonitorError(f"{rivals} defines no RIVALS. See benchmarks/hesitancy_rivals.py.")
    reports = []
    for ground in grounds or _GROUNDS:
        try:
            own = ground == "dataset"
            reports.append(
                measure(open_store(settings), "stance") if own else contest(ground, data, seeds, others)
            )
        except MonitorError as error:
            if not reports:
                raise
            note(f"Not measured on {'your dataset' if own else ground.title()}: {error}")
    _show(output_format, reports)


def _show(output_format: str, reports: list[Json]) -> None:
    rows = ({"data": report["data"]} | model for report in reports for model in report["models"])
    show(output_format, {"results": reports}, rows, lambda: _draw(reports))


def _draw(reports: list[Json]) -> None:
    out = console()
    for report in reports:
        out.print(
            f"{report['data']}: {report['users']:,} users, {report['hesitant']:,} hesitant", style="bold"
        )
        out.print(f"Labels: {report['labels']}\nEncoder {report['encoder']}; {report['method']}\n")
        listing = table("Model", *(f">{title}" for title in _FIGURES.values()), ">±", ">Calibration error")
        for model in report["models"]:
            listing.add_row(
                model["model"], *(f"{model[name]:.3f}" for name in (*_FIGURES, "auc_sd", "calibration_error"))
            )
        out.print(listing, "", sep="\n")
