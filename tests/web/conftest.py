import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from fastapi.testclient import TestClient

from monitor.web.app import create_app
from monitor.web.site import Site


@pytest.fixture
def new_client(settings, tmp_path):
    def make(**given):
        app = create_app(Site(settings, tmp_path / "responses.md", **given))
        return TestClient(app, base_url="http://localhost")

    return make


@pytest.fixture
def client(new_client):
    with new_client() as client:
        yield client


@pytest.fixture(scope="session")
def serving():
    """Runs the real command on a free port, and gives its address."""

    @contextmanager
    def run(settings, *arguments, env=None):
        place = ["--home", str(settings.home), "--dataset", settings.dataset, "--port", "0"]
        command = [sys.executable, "-m", "monitor", "serve", *place, *arguments]
        with subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env=os.environ | (env or {})
        ) as server:
            try:
                line = server.stderr.readline()
                assert "http://127.0.0.1:" in line, line
                yield next(word for word in line.split() if word.startswith("http")).rstrip("/")
            finally:
                server.terminate()
            assert server.stderr.read() == ""

    return run


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Install chromium to run this test.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """Fails the test on a script error, a pop-up, a breach of the content policy or an outside request."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        own = ("http://127.0.0.1:", "file:")
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        yield page
    assert faults == []
