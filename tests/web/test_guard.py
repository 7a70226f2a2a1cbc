import socket

import pytest

from monitor.web.guard import COOKIE

TOKEN = "a-long-enough-token"
THEME = {"name": "cost", "query": "price"}


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:9", "[::1]:8000"])
def test_loopback_names_are_answered(client, host):
    assert client.get("/api/datasets", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "host", ["a.example", "localhost.example", "127.0.0.1.example", "a@localhost", "[", ""]
)
@pytest.mark.parametrize("path", ["/", "/api/datasets", "/static/base.css", "/health"])
def test_other_host_names_are_refused(client, host, path):
    assert client.get(path, headers={"Host": host}).status_code == 400


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://a.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:9999"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Origin": "http://localhost"},
    ],
)
def test_another_site_cannot_write(client, store, headers):
    assert client.post("/api/themes", json=THEME, headers=headers).status_code == 403
    assert client.post("/api/uploads?name=a.csv", content=b"text", headers=headers).status_code == 403
    assert len(store.table("themes")) == 0


@pytest.mark.parametrize("headers", [{}, {"Origin": "http://localhost"}, {"Sec-Fetch-Site": "same-origin"}])
def test_own_pages_and_programs_can_write(client, store, headers):
    assert client.post("/api/themes", json=THEME, headers=headers).status_code == 204
    assert store.table("themes").get("cost") == "price"


def test_with_a_token_every_route_needs_it(new_client, store):
    client = new_client(token=TOKEN)
    routes = [(method, path) for path, own in client.app.openapi()["paths"].items() for method in own]
    for method, path in [*routes, *(("get", path) for path in ("/", "/parts/report", "/openapi.json"))]:
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Cookie": f"{COOKIE}={TOKEN}"}):
            refused = client.request(method, path, headers=headers)
            assert refused.status_code == 401 and store.dataset not in refused.text
    assert client.get("/health").json() == {"ok": True}
    own = {"Authorization": f"Bearer {TOKEN}", "Host": "dashboard.example"}
    assert client.get("/api/status", headers=own).status_code == 200


def test_a_session_does_not_hold_the_token(new_client, store):
    client = new_client(token=TOKEN)
    cookie = client.post("/api/session", headers={"Authorization": f"Bearer {TOKEN}"}).headers["set-cookie"]
    assert TOKEN not in cookie and "HttpOnly" in cookie
    assert client.get("/api/status").status_code == 200


def test_pages_are_not_cached_framed_or_fed_from_elsewhere(client):
    headers = client.get("/").headers
    assert headers["cache-control"] == "no-store"
    assert "default-src 'self'" in headers["content-security-policy"]
    assert "frame-ancestors 'none'" in headers["content-security-policy"]


def test_serve_refuses_another_address_without_a_good_token(monitor):
    assert "MONITOR_TOKEN" in monitor("serve", "--host", "0.0.0.0", "--port", 0, check=False).stderr
    assert "16 or more" in monitor("serve", "--port", 0, env={"MONITOR_TOKEN": "short"}, check=False).stderr


def test_serve_names_a_port_that_is_taken(monitor):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = monitor("serve", "--port", taken.getsockname()[1], check=False)
    assert done.returncode == 1 and "another --port" in done.stderr
