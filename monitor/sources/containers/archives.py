"""Folders, compressed files and archives, opened down to the files inside."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

from monitor.errors import MonitorError
from monitor.sources import limits
from monitor.sources.containers import Unreadable
from monitor.sources.options import Progress

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

STDIN = Path("-")
_BUFFER = 2**16
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": zstd.open,
}
_DAMAGE = (OSError, EOFError, UnicodeError, zlib.error, lzma.LZMAError, zstd.ZstdError, tarfile.TarError)
# What else lies in a folder of data.
_NOT_DATA = re.compile(
    r"(^|/)(\.[^./]|__MACOSX/|~\$|(readme|licen[cs]e|thumbs\.db|desktop\.ini|_success)[^/]*$)"
    r"|\.(md|pdf|docx?|pptx?|html?|png|jpe?g|gif|webp|svg|mp[34]|py|ipynb|r|sh|ya?ml|toml|log|crc)$",
    re.IGNORECASE,
)


@dataclass
class Member:
    """A file that holds data, and no further files."""

    name: str
    kind: str  # "text", "workbook" or "parquet"
    stream: IO[bytes]  # seekable unless it is text
    head: bytes
    count: Callable[[int], None]  # to be told how many bytes it unpacks to


def files_in(path: Path) -> list[Path]:
    if path == STDIN or (path.exists() and not path.is_dir()):
        return [path]
    if not path.exists():
        raise MonitorError(f"There is no file or folder {path}. Give a path, sample, caves, or - for a pipe.")
    found = (file for file in path.rglob("*") if not _NOT_DATA.search(file.relative_to(path).as_posix()))
    if not (files := sorted(filter(Path.is_file, found))):
        raise MonitorError(f"{path} holds no data files. Expected JSON, CSV, TSV, xlsx or Parquet.")
    return files


def members(path: Path, progress: Progress) -> Iterator[Member]:
    name = "standard input" if path == STDIN else str(path)
    with reading(name):
        if path == STDIN:
            yield from _Unpacker(name, progress).file(getattr(sys.stdin.buffer, "raw", sys.stdin.buffer))
        else:
            with path.open("rb", buffering=0) as file:
                yield from _Unpacker(name, progress).file(file)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Name the file when its bytes turn out to be unusable."""
    try:
        yield
    except (*_DAMAGE, zipfile.BadZipFile, NotImplementedError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise Unreadable(f"Cannot read {name}: {error.strerror}.") from error
        raise Unreadable(f"{name} is damaged or cut short. Copy or export it again.") from error


class _Counted(io.RawIOBase):
    def __init__(self, stream: IO[bytes], count: Callable[[int], None], seekable: bool = False) -> None:
        self._stream, self._count, self._seekable = stream, count, seekable
        # A single read returns what a pipe has now, and what a damaged file has before the damage.
        self._read = getattr(stream, "read1", stream.read)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._seekable

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        self._count(len(data))
        return len(data)


class _Unpacker:
    """Opens one file, and stops it from expanding without bound."""

    def __init__(self, name: str, progress: Progress) -> None:
        self._name, self._progress = name, progress
        self._packed = self._unpacked = 0

    def file(self, file: IO[bytes]) -> Iterator[Member]:
        return self._members(self._name, _Counted(file, self._count_packed, file.seekable()), 0)

    def _count_packed(self, size: int) -> None:
        self._packed += size
        self._progress.file_share = self._packed / max(self._progress.file_size, 1)

    def _count_whole(self, size: int) -> None:
        """For a format that says its sizes before any of it is read."""
        self._packed = max(self._packed, self._progress.file_size)
        self._count_unpacked(size)

    def _count_unpacked(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > max(limits.EXPANSION_FLOOR, limits.EXPANSION * self._packed):
            raise Unreadable(
                f"{self._name} unpacks to over {limits.EXPANSION} times its size, which posts do not. "
                "If you trust it, unpack it and replay the result."
            )

    def _inside(self, name: str, stream: IO[bytes], depth: int) -> Iterator[Member]:
        if depth == limits.ARCHIVE_DEPTH:
            raise Unreadable(f"{self._name} is packed over {depth} times. Unpack it and replay the result.")
        return self._members(name, _Counted(stream, self._count_unpacked), depth + 1)

    def _members(self, name: str, raw: _Counted, depth: int) -> Iterator[Member]:
        stream = io.BufferedReader(raw, _BUFFER)
        head = stream.peek(512)[:512]
        for magic, decompress in _COMPRESSIONS.items():
            if re.match(magic, head):
                yield from self._inside(name, decompress(stream), depth)
                return
        if head[257:263] in (b"ustar\0", b"ustar "):
            with tarfile.open(fileobj=stream, mode="r|") as archive:
                for entry in archive:
                    if entry.isfile() and not _NOT_DATA.search(entry.name):
                        inner = archive.extractfile(entry) or io.BytesIO()
                        yield from self._inside(f"{name}/{_printable(entry.name)}", inner, depth)
        elif head.startswith((b"PK\3\4", b"PK\5\6", b"PAR1", b"\xd0\xcf\x11\xe0")):
            with _seekable(stream) as whole:
                if head.startswith(b"PK"):
                    yield from self._zip(name, whole, depth)
                else:
                    kind = "parquet" if head.startswith(b"PAR1") else "workbook"
                    yield Member(name, kind, whole, head, self._count_whole)
        else:
            yield Member(name, "text", stream, head, self._count_unpacked)

    def _zip(self, name: str, whole: IO[bytes], depth: int) -> Iterator[Member]:
        with zipfile.ZipFile(whole) as archive:
            if "xl/workbook.xml" in archive.namelist():
                yield Member(name, "workbook", whole, b"PK", self._count_whole)
                return
            if {"mimetype", "[Content_Types].xml", "Index/Document.iwa"} & set(archive.namelist()):
                raise Unreadable(f"{name} is an office document, but not xlsx. Save it as xlsx or CSV.")
            for entry in archive.infolist():
                if entry.flag_bits & 1:
                    raise Unreadable(f"{name} has a password. Unpack it and replay the result.")
                if not entry.is_dir() and not _NOT_DATA.search(entry.filename):
                    with archive.open(entry) as inner:
                        yield from self._inside(f"{name}/{_printable(entry.filename)}", inner, depth)


@contextmanager
def _seekable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    if stream.seekable():
        yield stream
    else:
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield copy


def _printable(name: str) -> str:
    return "".join(filter(str.isprintable, PurePath(name).as_posix()))[-200:]
