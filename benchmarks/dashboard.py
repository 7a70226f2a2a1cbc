"""How soon the dashboard's pages are ready in Chromium, on a dataset that `benchmarks.synthetic` filled.

    python -m benchmarks.dashboard --home DIR --dataset 1m

Each round starts a new server and a new browser profile, so nothing is cached. A page is ready when its
figures are on screen and its scripts have run. It is complete when its slower parts have arrived too.
"""

import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median

import click
import psutil
from playwright.sync_api import Page, sync_playwright

from monitor.cli.options import store_options
from monitor.settings import Settings
from monitor.store import open_store

_PAGES = ("/", "/trends", "/posts", "/people", "/report")
_READY = "performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd / 1000"


@contextmanager
def _server(settings: Settings) -> Iterator[tuple[str, psutil.Process]]:
    place = ["--home", str(settings.home), "--dataset", settings.dataset]
    place += ["--redis", settings.redis] if settings.redis else []
    command = [sys.executable, "-m", "monitor", "serve", "--port", "0", *place]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        try:
            address = next(word for word in server.stderr.readline().split() if word.startswith("http"))
            yield address.rstrip("/"), psutil.Process(server.pid)
        finally:
            server.terminate()


def _timed(page: Page, url: str, server: psutil.Process) -> tuple[float, float, float]:
    began, used = time.perf_counter(), sum(server.cpu_times()[:2])
    answer = page.goto(url)
    assert answer and answer.ok, url
    page.locator("[aria-busy]").first.wait_for(state="detached", timeout=600_000)
    complete = time.perf_counter() - began
    assert not page.locator(".problem:visible").count(), url
    return page.evaluate(_READY), complete, sum(server.cpu_times()[:2]) - used


@click.command()
@click.option("--rounds", default=3, show_default=True)
@click.option("--page", "paths", multiple=True, default=_PAGES, help="Only this page, as in /trends.")
@store_options
def measure(settings: Settings, rounds: int, paths: tuple[str, ...]) -> None:
    store, timings = open_store(settings), defaultdict(list)
    click.echo(
        f"{store.counters.everything()['count'].sum():,} posts; the median of {rounds} rounds, in seconds"
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(rounds):
            with _server(settings) as (address, server), browser.new_context() as context:
                page = context.new_page()
                context.request.get(f"{address}/health")
                for path in paths:
                    timings[path].append(_timed(page, address + path, server))
                memory = server.memory_info().rss
    click.echo(f"{'page':20} {'ready':>7} {'complete':>9} {'server CPU':>11}")
    for path, found in timings.items():
        ready, complete, used = map(median, zip(*found, strict=True))
        click.echo(f"{path:20} {ready:7.2f} {complete:9.2f} {used:11.2f}")
    click.echo(f"The server ended with {memory / 2**20:,.0f} MB.")


if __name__ == "__main__":
    measure()
