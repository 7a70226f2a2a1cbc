"""Pieces of pages that take longer to work out."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from starlette.responses import Response

from monitor.insights.alerts import alerts
from monitor.insights.corrections import with_corrections
from monitor.insights.hesitancy import QUICKLY_SCORED, hesitancy
from monitor.insights.narratives import narratives
from monitor.insights.network import Network
from monitor.insights.posts import posts
from monitor.insights.themes import themes
from monitor.insights.top_concerns import top_concerns
from monitor.insights.trend import trend
from monitor.insights.view import View
from monitor.records import Json
from monitor.web.asking import Concerns, Period, TheSite, TheView, TheWanted
from monitor.web.links import Links
from monitor.web.templating import render

router = APIRouter(prefix="/parts", include_in_schema=False)
_POSTS = 8


class Part:
    def __init__(self, request: Request, site: TheSite, view: TheView) -> None:
        self.view, self.recent = view, site.recent
        self._links = Links(request, view.store.dataset)

    def shows(self, name: str, record: Json, **values: Any) -> Response:
        return render(f"parts/{name}.html", view=self.view, links=self._links, record=record, **values)


ThePart = Annotated[Part, Depends()]


@router.get("/news")
def news(part: ThePart) -> Response:
    record = part.recent.answer(narratives, part.view, (), 1)
    return part.shows("news", record, concerns=top_concerns(part.view)["concerns"])


@router.get("/alerts")
def alert_list(part: ThePart) -> Response:
    return part.shows("alerts", part.recent.answer(alerts, part.view))


@router.get("/themes")
def theme_list(part: ThePart) -> Response:
    return part.shows("themes", part.recent.answer(top_concerns, part.view, tuple(themes(part.view.store))))


@router.get("/volume")
def volume(part: ThePart) -> Response:
    return part.shows("volume", trend(part.view))


@router.get("/narratives")
def narrative_list(part: ThePart, concern: Concerns) -> Response:
    return part.shows("narratives", part.recent.answer(narratives, part.view, tuple(concern), 1))


@router.get("/posts")
def post_list(part: ThePart, wanted: TheWanted) -> Response:
    record = posts(part.view, wanted, limit=_POSTS)
    return part.shows("posts", record | {"results": with_corrections(part.view.store, record["results"])})


@router.get("/hesitancy")
def hesitancy_chart(part: ThePart, by: Period = None) -> Response:
    record = part.recent.answer(hesitancy, part.view, by, QUICKLY_SCORED)
    return part.shows("hesitancy", record, most_scored=QUICKLY_SCORED)


@router.get("/communities")
def community_map(part: ThePart) -> Response:
    return part.shows("communities", part.recent.answer(communities, part.view))


@router.get("/report")
def report(site: TheSite, view: TheView) -> Response:
    return render("report/briefing.html", record=site.briefing(view))


def communities(view: View) -> Json:
    return Network(view).record()
