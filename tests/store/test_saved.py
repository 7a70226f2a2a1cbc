"""What users stored with a released version opens whole. Never save an existing format again."""

import shutil
from pathlib import Path

import orjson
import pytest

from monitor.pipeline import Pipeline
from monitor.settings import Settings
from monitor.sources import read
from monitor.store import archive, open_store
from monitor.store.catalog import FORMAT
from tests.store.saved.contents import contents


@pytest.fixture(params=range(1, FORMAT + 1), ids="format-{}".format)
def saved(request):
    return Path(__file__).parent / "saved" / f"format-{request.param}"


def test_an_embedded_store_opens_whole_and_still_knows_its_posts(saved, tmp_path, analyser):
    store = open_store(Settings("saved", shutil.copytree(saved / "home", tmp_path / "home")))
    assert contents(store) == orjson.loads((saved / "contents.json").read_bytes())
    again = Pipeline(store, analyser).step(list(read("sample"))).tally
    assert (again.stored, again.duplicate) == (0, contents(store)["posts"])


def test_a_backup_restores_whole(saved, settings):
    store = archive.restore(settings, saved / "backup.gz")
    assert contents(store) == orjson.loads((saved / "contents.json").read_bytes())
