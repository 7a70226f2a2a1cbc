"""A briefing as one self-contained file."""

from pathlib import Path

from monitor.records import Json
from monitor.web.templating import fill

_STYLE = Path(__file__).parent / "static" / "report.css"


def as_html(briefing: Json) -> bytes:
    return fill("report/file.html", record=briefing, style=_STYLE.read_text(encoding="utf-8")).encode()


def as_docx(briefing: Json) -> bytes:
    from monitor.web.word import WordReport

    return WordReport(briefing).bytes()


WRITERS = {"html": as_html, "docx": as_docx}
