"""A zip of pictures, read within limits. Its names are only compared, and never used as paths."""

import io
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import chardet

from serendip.datasets.matching import parts_of
from serendip.datasets.resizing import UnusablePictureError
from serendip.errors import SerendipError, TooLargeError
from serendip.tabular.options import Source

MAX_FILES = 100_000
MAX_FILE_BYTES = 64 * 2**20
MAX_UNPACKED_BYTES = 16 * 2**30
_MAX_DIRECTORY_BYTES = 48 * 2**20
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_TOO_MANY = f"The zip holds more than {MAX_FILES:,} files. Add them in several zips."


class _BoundedFile(io.FileIO):
    """zipfile takes an archive's whole directory in one read, before its entries can be counted."""

    def read(self, size: int | None = -1) -> bytes:
        if (size or 0) > _MAX_DIRECTORY_BYTES:
            raise TooLargeError(_TOO_MANY)
        return super().read(size)


class Archive:
    def __init__(self, archive: ZipFile, source: Source) -> None:
        entries = [entry for entry in archive.infolist() if not _is_clutter(entry)]
        if len(entries) > MAX_FILES:
            raise TooLargeError(_TOO_MANY)
        if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
            raise TooLargeError(f"{source} unpacks to more than {MAX_UNPACKED_BYTES // 2**30} GB.")
        if any(entry.flag_bits & _ENCRYPTED for entry in entries):
            raise SerendipError(f"{source} has a password. Zip the pictures without one.")
        self._archive = archive
        self._entries = sorted(entries, key=lambda entry: (-entry.file_size, entry.filename))
        self.names = _names(self._entries)
        """The largest file first."""

    def read(self, position: int) -> bytes:
        entry, content = self._entries[position], io.BytesIO()
        if entry.file_size > MAX_FILE_BYTES:
            raise UnusablePictureError(f"of more than {MAX_FILE_BYTES // 2**20} MB")
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile cannot bound the others' output
            raise UnusablePictureError("packed by a method other than Deflate")
        try:
            with self._archive.open(entry) as member:
                shutil.copyfileobj(member, content)
        except (BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError):
            raise UnusablePictureError("whose place in the zip is damaged") from None
        return content.getvalue()


@contextmanager
def open_archive(source: Source) -> Iterator[Archive]:
    with _BoundedFile(source.path) as file:
        try:
            archive = ZipFile(file)
        except (BadZipFile, NotImplementedError, ValueError, OSError):
            raise SerendipError(f"{source} is not a zip archive, or is damaged.") from None
        yield Archive(archive, source)


def _is_clutter(entry: ZipInfo) -> bool:
    name = parts_of(entry.filename)[-1]
    return not name or name.startswith(".") or name in ("thumbs.db", "desktop.ini")


def _names(entries: list[ZipInfo]) -> list[str]:
    """Windows and macOS write names in their own encoding without saying so; zipfile takes it for cp437."""
    raw = {
        entry.filename: entry.filename.encode("cp437", "replace")
        for entry in entries
        if not entry.flag_bits & _UTF8_NAME and not entry.filename.isascii()
    }
    encoding = chardet.detect(b" ".join(raw.values()))["encoding"] or "cp437"
    names = {name: data.decode(encoding, "replace") for name, data in raw.items()}
    return [names.get(entry.filename, entry.filename) for entry in entries]
