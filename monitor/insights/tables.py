"""Each view's record as flat rows, for CSV."""

from typing import NamedTuple

from monitor.records import Json

_SHARE = ("share", "low", "high")


class Table(NamedTuple):
    columns: tuple[str, ...]
    rows: list[Json]


def concerns_table(record: Json) -> Table:
    window = {"from": record["from"], "to": record["to"]}
    rows = [
        entry | window | {"example": entry["example"] and entry["example"]["text"]}
        for entry in record["concerns"] + record["themes"]
    ]
    return Table(("concern", "posts", *_SHARE, "change", "verdict", "share_of", *window, "example"), rows)


def trend_table(record: Json) -> Table:
    """One row for each period and series."""
    columns = ("period", "from", "to", "kind", "name", "posts", "of", *_SHARE, "gap", "partial")
    rows = (
        period | series | series["points"][at] | {"of": period[series["share_of"]]}
        for at, period in enumerate(record["periods"])
        for series in record["series"]
    )
    return Table(columns, [{name: row[name] for name in columns} for row in rows])


def posts_table(record: Json) -> Table:
    rows = [
        post | {"evidence": "; ".join(part for part, marked in post["parts"] if marked)}
        for post in record["results"]
    ]
    return Table(
        ("id", "created_at", "stance", "concerns", "posts", "reposts", "authors", "text", "evidence"), rows
    )


def narratives_table(record: Json) -> Table:
    sizes = ("posts", "previous_posts", "authors", *_SHARE, "change")
    columns = ("concern", "name", "verdict", *sizes, "first_seen", "search", "example")
    return Table(columns, list(map(_with_example, record["narratives"])))


def summaries_table(record: Json) -> Table:
    rows = [{"concern": one["concern"]} | post for one in record["summaries"] for post in one["typical"]]
    return Table(("concern", "id", "created_at", "text"), rows)


def alerts_table(record: Json) -> Table:
    figures = ("usual_share", "share", "posts", "authors")
    columns = ("id", "at", "kind", "name", "concern", *figures, "text", "search", "example")
    return Table(columns, list(map(_with_example, record["alerts"])))


def _with_example(entry: Json) -> Json:
    return entry | {"example": entry["typical"][0]["text"] if entry["typical"] else None}
