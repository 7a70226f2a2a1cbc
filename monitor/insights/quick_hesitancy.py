"""Hesitancy over time for a page or a report, where a reader is waiting."""

from monitor.insights.hesitancy import hesitancy
from monitor.insights.trend import trend
from monitor.insights.view import View
from monitor.records import Json

MOST_SCORED = 2500  # users a period, which gives a share to within 2 points


def quick_hesitancy(view: View, by: str | None = None) -> Json:
    """With the trend's note on a surge of posts: a changed collector looks just like a change of mind."""
    record = hesitancy(view, by, MOST_SCORED)
    if not any(note["kind"] == "volume" for note in record["notes"]):
        notes = trend(view, "day" if record["by"] == "day" else "week")["notes"]
        record["notes"] += [note for note in notes if note["kind"] == "volume"]
    return record
