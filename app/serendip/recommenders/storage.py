"""Frozen folders: arrays in one file that is mapped into memory, and a record that describes them."""

import glob
import hashlib
import json
import mmap
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from serendip.errors import ConflictError, NotFoundError, SerendipError
from serendip.recommenders.lists import Array

FORMAT = 1
_ARRAYS, _RECORD = "arrays.bin", "record.json"
_ALIGNMENT = 64


@contextmanager
def scratch_beside(folder: Path) -> Iterator[Path]:
    """A hidden folder on the same disk. If its process is killed, the next to finish `folder` removes it."""
    scratch = folder.with_name(f".{folder.name}.unfinished-{uuid4().hex}")
    scratch.mkdir(parents=True)
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def appearing_whole(folder: Path) -> Iterator[Path]:
    """A folder to fill, which becomes `folder` in one durable step, unless another process was first."""
    try:
        with scratch_beside(folder) as scratch:
            yield scratch
            for path in (*scratch.rglob("*"), scratch):
                _sync(path)
            scratch.rename(folder)
            _sync(folder.parent)
    except OSError:
        if not folder.is_dir():
            raise
    for leftover in folder.parent.glob(f".{glob.escape(folder.name)}.unfinished-*"):
        shutil.rmtree(leftover, ignore_errors=True)


def freeze(folder: Path, arrays: Mapping[str, Array], record: Mapping[str, Any]) -> dict[str, Any]:
    """Stores arrays for good, and returns their record with its format and content hash."""
    digest = hashlib.sha256(json.dumps(record, sort_keys=True).encode())
    for array in arrays.values():
        digest.update(array.data)
    complete = {"format": FORMAT, "hash": digest.hexdigest(), **record}
    with appearing_whole(folder) as scratch:
        write_arrays(scratch, arrays, complete)
    if not (folder / _RECORD).exists() or map_arrays(folder)[1]["hash"] != complete["hash"]:
        raise ConflictError(f"The folder '{folder.name}' already holds something else, which is kept.")
    return complete


def write_arrays(folder: Path, arrays: Mapping[str, Array], record: Mapping[str, Any]) -> None:
    layout = {}
    with (folder / _ARRAYS).open("wb") as file:
        for name, array in arrays.items():
            layout[name] = {"type": array.dtype.str, "shape": array.shape, "offset": file.tell()}
            file.write(array.data)
            file.write(bytes(_ALIGNMENT - file.tell() % _ALIGNMENT))
        described = {"format": FORMAT, **record, "bytes": file.tell(), "arrays": layout}
    (folder / _RECORD).write_text(json.dumps(described, indent=1), encoding="utf-8")


def map_arrays(folder: Path) -> tuple[dict[str, Array], dict[str, Any]]:
    try:
        record = json.loads((folder / _RECORD).read_bytes())
        with (folder / _ARRAYS).open("rb") as file:
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except FileNotFoundError:
        raise NotFoundError(f"The files of '{folder.name}' are missing.") from None
    except ValueError:
        raise SerendipError(f"The files of '{folder.name}' are damaged.") from None
    if record.get("format") != FORMAT:
        raise SerendipError(f"'{folder.name}' was built by a version of Serendip with another file format.")
    if record.pop("bytes") != len(content):
        raise SerendipError(f"The files of '{folder.name}' are damaged.")
    arrays: dict[str, Array] = {
        name: np.ndarray(place["shape"], place["type"], content, place["offset"])
        for name, place in record.pop("arrays").items()
    }
    return arrays, record


def _sync(path: Path) -> None:
    if path.is_dir() and os.name == "nt":
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
