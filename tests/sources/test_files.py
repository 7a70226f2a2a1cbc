import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from collections import Counter

import pytest

from monitor.errors import MonitorError
from monitor.records import Coverage, Post
from monitor.sources import Progress, read
from monitor.sources.containers import jsons
from monitor.sources.containers.archives import zstd
from monitor.times import DAY, WEEK, iso
from tests.sources.forms import TIME, json_lines, outcomes, plain, read_file

MESSAGES = [plain("1", 'a "{" \\ é'), plain("2", "💉}")]
LINES = json_lines(*MESSAGES)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(data):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        entry = tarfile.TarInfo("./posts/a.jsonl.gz")
        entry.size = len(data)
        archive.addfile(entry, io.BytesIO(data))
    return content.getvalue()


CONTAINERS = {
    "lines": LINES,
    "keep-alives": b"\r\n" + LINES.replace(b"\n", b"\r\n\r\n"),
    "utf-16": LINES.decode().encode("utf-16"),
    "array": json.dumps(MESSAGES),
    "indented": json.dumps(MESSAGES, indent=2, ensure_ascii=False).encode("utf-8-sig"),
    "indented objects": "\n".join(json.dumps(message, indent=1) for message in MESSAGES),
    "unseparated": LINES.replace(b"\n", b""),
    "page": json.dumps({"posts": MESSAGES}, indent=1),
    "gzip": gzip.compress(LINES),
    "bzip2": bz2.compress(LINES),
    "xz": lzma.compress(LINES),
    "zstd": zstd.compress(LINES),
    "zip": zipped({"README.txt": "About", "__MACOSX/._a": "\0", "a.jsonl": LINES}),
    "tar": tarred(gzip.compress(LINES)),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_container_is_known_by_its_content(tmp_path, container):
    posts = read_file(tmp_path, CONTAINERS[container], "export.dat")
    assert [(post.id, post.text) for post in posts] == [(m["id"], m["text"]) for m in MESSAGES]


@pytest.mark.parametrize("chunk", range(1, 12))
def test_an_array_reads_the_same_wherever_its_chunks_end(tmp_path, monkeypatch, chunk):
    monkeypatch.setattr(jsons, "_CHUNK", chunk)
    assert read_file(tmp_path, json.dumps(MESSAGES, indent=1)) == read_file(tmp_path, LINES)


@pytest.mark.parametrize(
    "bad", [b'{"id": "3", "text": "cut sho', b"{oops}", b"oops", b"[1]", b'{"text": "\xe9"}']
)
@pytest.mark.parametrize("at", range(3))
def test_a_bad_line_is_rejected_and_the_rest_kept(tmp_path, bad, at):
    records = read_file(tmp_path, json_lines(*MESSAGES[:at], bad, *MESSAGES[at:]), "a.jsonl")
    assert records.pop(at).where.endswith(f"line {at + 1}")
    assert outcomes(records) == ["1", "2"]


def test_a_bad_element_is_rejected_and_the_rest_kept(tmp_path):
    content = b"[" + LINES.replace(b"\n", b', {"a": oops}, 7,\n', 1) + b', {"id": "cut'
    assert outcomes(read_file(tmp_path, content))[::3] == ["1", "2"]
    assert len(read_file(tmp_path, content)) == 5


def test_a_file_ends_with_its_span_and_a_limit_notice_is_a_gap(tmp_path):
    later = plain("2", created_at=iso(TIME + DAY))
    (tmp_path / "a.jsonl").write_bytes(json_lines(later, {"limit": {"track": 5}}, plain()))
    spans = [record for record in read(str(tmp_path / "a.jsonl")) if isinstance(record, Coverage)]
    assert spans == [
        Coverage("a.jsonl", TIME + DAY, TIME + DAY, gap=True),
        Coverage("a.jsonl", TIME, TIME + DAY),
    ]


def test_a_folder_gives_all_it_can_before_naming_what_it_cannot(tmp_path):
    (tmp_path / "a.csv").write_text("size,colour\n")
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(LINES)[:-6])
    (tmp_path / "c.jsonl").write_bytes(json_lines(plain("3")))
    (tmp_path / ".DS_Store").write_bytes(b"\0\1")
    found, progress = [], Progress()
    with pytest.raises(MonitorError, match=r"a\.csv has the columns size, colour.*could not be read: 1\."):
        found.extend(read(str(tmp_path), progress=progress))
    assert [(post.id, post.source) for post in found if isinstance(post, Post)] == [
        (id, tmp_path.name) for id in "123"
    ]
    assert progress.fraction == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\x89PNG\0\0\0\1\2\3\4" + bytes(99), "binary data"),
        (b'{"size": 1, "colour": 2}\n', "the keys size, colour. Expected posts of Twitter"),
        (b"PK\3\4 and no more", "damaged or cut short"),
        (b"PAR1 and no more", "not a whole Parquet file"),
        (zipped({"xl/workbook.xml": "<"}), "Save it again as xlsx"),
        (zipped({"mimetype": "spreadsheet"}), "Save it as xlsx or CSV"),
    ],
)
def test_an_unreadable_file_says_what_it_is(tmp_path, content, message):
    with pytest.raises(MonitorError, match=message):
        read_file(tmp_path, content)


def test_the_sample_is_made_up_and_has_something_for_every_view():
    *posts, span = read("sample")
    reposts = [post for post in posts if post.repost_of]
    assert all(post.author.startswith("sample_") for post in posts)
    assert {post.original_id for post in reposts} <= {post.id for post in posts}
    assert len(posts) > 400 and len(reposts) > 200 and span.end - span.start > 5 * WEEK
    assert sum(count >= 3 for count in Counter(post.author for post in posts).values()) > 50
    assert all(post.created_at > span.end - WEEK for post in posts if "Exampleton" in post.text)
