"""Who may ask: the Host header, the token, and writes from other sites."""

import hashlib
import hmac
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from monitor.web.templating import render

COOKIE = "monitor_session"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'none';"
        " form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def session(token: str) -> str:
    """What a browser keeps in place of the token."""
    return hmac.new(token.encode(), b"session", hashlib.sha256).hexdigest()


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        static = scope["path"].startswith("/static/")

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                cache = {"Cache-Control": "no-cache" if static else "no-store"}
                MutableHeaders(scope=message).update(_HEADERS | cache)
            await send(message)

        refusal = self._refusal(Request(scope), public=static or scope["path"] == "/health")
        await (refusal or self._app)(scope, receive, send_guarded)

    def _refusal(self, request: Request, public: bool) -> Response | None:
        host = request.headers.get("host", "")
        # A site that points its own name at this machine gets no cookie, so with a token any name is safe.
        if not self._token and not is_loopback(_hostname(host)):
            advice = "Open it as localhost, or set MONITOR_TOKEN to use another name."
            return PlainTextResponse(f"This dashboard does not answer to that host name. {advice}", 400)
        if request.method not in ("GET", "HEAD") and _from_elsewhere(request, host):
            return JSONResponse({"detail": "Another site may not change anything here."}, 403)
        if not self._token or public or _signed_in(request, self._token):
            return None
        if request.scope["path"].startswith("/api/"):
            detail = "The token is missing or wrong."
            return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
        return render("pages/sign_in.html", 401)


def _hostname(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _from_elsewhere(request: Request, host: str) -> bool:
    """Browsers send one of these headers with every write; other programs carry no one's cookies."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != host


def _signed_in(request: Request, token: str) -> bool:
    offered = (
        (request.headers.get("authorization", ""), f"Bearer {token}"),
        (request.cookies.get(COOKIE, ""), session(token)),
    )
    return any(hmac.compare_digest(given.encode(), wanted.encode()) for given, wanted in offered)
