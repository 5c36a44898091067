"""The bytes of a file, out of gzip or zip if need be, and what they are by their first few."""

import gzip
import io
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any

from serendip.errors import SerendipError
from serendip.tabular import limits
from serendip.tabular.options import Question, Source, UnclearFileError, choices

_SAMPLE_BYTES = 4 * limits.MIB
_SIGNATURES = {
    b"PK\x03\x04": "xlsx",
    b"\xd0\xcf\x11\xe0": "xls",
    b"PAR1": "parquet",
    b"$FL2": "spss",
    b"$FL3": "spss",
}
_TABLE_SUFFIXES = {".csv", ".tsv", ".dat", ".data", ".inter", ".item", ".xlsx", ".xls", ".parquet", ".sav"}
_TABLE_SUFFIXES |= {".zsav", ".jsonl", ".ndjson"}
# zipfile raises the last two for a garbled version or file name.
ARCHIVE_FAULTS = (
    EOFError,
    gzip.BadGzipFile,
    zipfile.BadZipFile,
    zlib.error,
    NotImplementedError,
    UnicodeDecodeError,
)


class _Watched(io.RawIOBase):
    """Tells a watcher how many bytes have been read."""

    def __init__(self, stream: IO[bytes] | gzip.GzipFile, watch: Callable[[int], None]) -> None:
        self._stream, self._watch, self._count = stream, watch, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self._count += len(data)
        self._watch(self._count)
        return len(data)


class Payload:
    def __init__(self, source: Source, max_bytes: int, cleanup: ExitStack) -> None:
        if not source.path.is_file():
            raise SerendipError(f"{source} is not a file.")
        self.source, self.max_bytes, self.cleanup = source, max_bytes, cleanup
        self.size = source.path.stat().st_size
        self.share = 0.0
        limits.check_size(source, self.size, max_bytes)
        with source.path.open("rb") as file:
            start = file.read(4)
        self._gzipped = start.startswith(b"\x1f\x8b")
        self.members = _tables_in_zip(source) if start == b"PK\x03\x04" else ()
        self.member = self._chosen_member()

    def _chosen_member(self) -> str | None:
        if len(self.members) < 2:
            return next(iter(self.members), None)
        wanted = self.source.options.sheet
        named = [name for name in self.members if wanted in (name, PurePosixPath(name).name)]
        if len(named) == 1:
            return named[0]
        text = "The archive holds several tables. Which one is meant?"
        raise UnclearFileError(self.source, [Question(key="sheet", text=text, choices=choices(self.members))])

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        with ExitStack() as stack:
            file = stack.enter_context(self.source.path.open("rb"))
            stream: IO[bytes] | gzip.GzipFile = file
            start, size = 0, self.size
            if self._gzipped:
                stream = stack.enter_context(gzip.GzipFile(fileobj=file))
            elif self.member:
                archive = stack.enter_context(zipfile.ZipFile(file))
                entry = archive.getinfo(self.member)
                start, size = entry.header_offset, entry.compress_size
                limits.check_unpacked(self.source, entry.file_size, size, self.max_bytes)
                stream = stack.enter_context(archive.open(entry))

            def watch(unpacked: int) -> None:
                packed = file.tell() - start
                self.share = min(packed / max(size, 1), 1)
                limits.check_unpacked(self.source, unpacked, packed, self.max_bytes)

            yield io.BufferedReader(_Watched(stream, watch), limits.MIB)

    @cached_property
    def sample(self) -> bytes:
        with self.open() as stream:
            return stream.read(_SAMPLE_BYTES)

    @property
    def format(self) -> str:
        return _SIGNATURES.get(self.sample[:4], "text")

    def as_file(self) -> Path:
        """For the formats that are not read from start to end."""
        if not (self._gzipped or self.member):
            return self.source.path
        path = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory()), "unpacked")
        with self.open() as stream, path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        return path


def zip_entries(source: Source, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    entries = archive.infolist()
    limits.check(source, len(entries), limits.MAX_ZIP_MEMBERS, "files in an archive")
    for entry in entries:
        if entry.header_offset < 0:
            raise zipfile.BadZipFile("bytes are missing from it")
        if entry.flag_bits & 1:
            raise SerendipError(f"{source} is protected by a password. Unpack it first.")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise SerendipError(f"{source} is packed by a method other than deflate. Unpack it first.")
    return entries


def _tables_in_zip(source: Source) -> tuple[str, ...]:
    """Empty for a workbook, which is a zip archive too."""
    with zipfile.ZipFile(source.path) as archive:
        names = [entry.filename for entry in zip_entries(source, archive) if not entry.is_dir()]
    if "xl/workbook.xml" in names:
        return ()
    if "mimetype" in names or "[Content_Types].xml" in names:
        raise SerendipError(f"{source} is an office document other than xlsx. Save the table as xlsx or CSV.")
    names = [name for name in names if not PurePosixPath(name).name.startswith(".")]
    tables = [name for name in names if PurePosixPath(name).suffix.lower() in _TABLE_SUFFIXES]
    if not names:
        raise SerendipError(f"{source} is an archive with no table in it.")
    return tuple(tables or names)
