import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from monitor.errors import MonitorError
from monitor.sources import ReadOptions, datasets, read
from tests.sources.forms import FIRST, TIME

CONTENT = b"id,text\n"


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """The served copy of the one file in a manifest."""
    checksum = hashlib.sha256(CONTENT).hexdigest()
    entry = f'["set/a.csv"]\nrepository = "o/r"\ncommit = "c"\npath = "a.csv"\nsha256 = "{checksum}"'
    (tmp_path / "set.toml").write_text(entry)
    (tmp_path / "o/r/c").mkdir(parents=True)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(datasets, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(datasets, "REPLAY", tmp_path)
        monkeypatch.setattr(datasets, "user_cache_path", lambda _: tmp_path / "cache")
        yield tmp_path / "o/r/c/a.csv"
        server.shutdown()


def test_a_file_is_downloaded_once_and_again_if_its_copy_is_damaged(upstream):
    upstream.write_bytes(CONTENT)
    datasets.dataset_file("set/a.csv", None).write_bytes(b"damaged")
    assert datasets.dataset_file("set/a.csv", None).read_bytes() == CONTENT
    upstream.unlink()
    assert datasets.dataset_file("set/a.csv", None).read_bytes() == CONTENT


def test_a_failed_or_wrong_download_says_what_to_do(upstream, tmp_path):
    with pytest.raises(MonitorError, match=r"Cannot download .* --data"):
        datasets.dataset_file("set/a.csv", None)
    upstream.write_bytes(b"other")
    with pytest.raises(MonitorError, match="checksum"):
        datasets.dataset_file("set/a.csv", None)
    assert not (tmp_path / "cache").exists()


def test_caves_from_a_folder_is_dated_by_its_ids(tmp_path):
    options = ReadOptions(split="test", data=tmp_path)
    with pytest.raises(MonitorError, match="the folder that holds caves/"):
        list(read("caves", options))
    (folder := tmp_path / "caves/labelled_tweets/csv_labels").mkdir(parents=True)
    (folder / "test.csv").write_text(f"ID,text,labels\n{FIRST}t,No jab,none\n")
    post, _ = read("caves", options)
    assert (post.id, post.created_at, post.source) == (FIRST, TIME, "caves-test")
