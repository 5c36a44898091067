"""Gives a dataset's items their stored pictures."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from PIL.Image import Image
from pyarrow.parquet import ParquetFile
from sqlalchemy import bindparam, func, select, update

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.datasets.archive import Archive, open_archive
from serendip.datasets.dataset import Dataset
from serendip.datasets.items import picture_file
from serendip.datasets.matching import match_files
from serendip.datasets.resizing import UnusablePictureError, decode, encode
from serendip.datasets.store import store_of
from serendip.datasets.tables import datasets, items
from serendip.datasets.usage import frozen_pictures, hold_launches, is_launched
from serendip.errors import SerendipError
from serendip.infra.files import whole_file
from serendip.infra.site import Site
from serendip.progress import Progress, silent
from serendip.tabular.options import Source

_THREADS = min(4, os.cpu_count() or 1)


@dataclass(frozen=True)
class Outcome:
    items: int
    """Those that got a picture from this zip."""
    remarks: tuple[str, ...]


def import_pictures(
    site: Site, actor: Actor, dataset: Dataset, source: Source, progress: Progress = silent
) -> Outcome:
    """Items that the zip does not cover keep what they have."""
    if is_launched(site, dataset.id):
        raise frozen_pictures(dataset.name)
    pictures: dict[str, str] = {}
    with open_archive(source) as archive:
        used, unused = match_files(archive.names, _catalog(site, dataset))
        for done, (position, made) in enumerate(_convert(site, dataset, archive, list(used))):
            progress(done / len(used), "Resizing the pictures")
            if isinstance(made, UnusablePictureError):
                unused[position] = str(made)
            else:
                pictures |= dict.fromkeys(used[position], made)
    remarks = _remarks(archive.names, unused)
    if not pictures:
        advice = "Name each after its item's id, or as in the catalogue's image_url."
        raise SerendipError(" ".join((f"{source} has no picture for any item.", *remarks, advice)))
    attach_pictures(site, actor, dataset, pictures)
    return Outcome(len(pictures), remarks)


def store_picture(site: Site, dataset: Dataset, image: Image) -> str:
    """Its name, which no item has until `attach_pictures`."""
    sizes = {small: encode(image, small) for small in (False, True)}
    name = store_of(site, dataset.id).key + hashlib.sha256(sizes[False]).hexdigest()[:24]
    for small, content in sizes.items():
        with whole_file(site.folder("pictures") / picture_file(name, small)) as partial:
            partial.write_bytes(content)
    return name


def attach_pictures(site: Site, actor: Actor, dataset: Dataset, pictures: Mapping[str, str]) -> None:
    """`pictures` holds stored pictures by item id."""
    own = items.c.dataset_id == dataset.id
    change = update(items).where(own, items.c.item_id == bindparam("item")).values(picture=bindparam("file"))
    count = select(func.count(items.c.picture)).where(own).scalar_subquery()
    rows = [{"item": item_id, "file": name} for item_id, name in sorted(pictures.items())]
    with site.db.write() as connection:
        if hold_launches(connection, dataset.id):
            raise frozen_pictures(dataset.name)
        connection.execute(change, rows)
        connection.execute(update(datasets).where(datasets.c.id == dataset.id).values(pictures=count))
        audit.record(connection, actor, "dataset.add_pictures", f"{dataset.name}: {len(rows):,} items")


def _catalog(site: Site, dataset: Dataset) -> Iterator[tuple[str, str | None]]:
    with ParquetFile(store_of(site, dataset.id).catalog) as file:
        for batch in file.iter_batches(columns=["item_id", "image_url"]):
            yield from zip(batch["item_id"].to_pylist(), batch["image_url"].to_pylist(), strict=True)


def _convert(
    site: Site, dataset: Dataset, archive: Archive, positions: list[int]
) -> Iterator[tuple[int, str | UnusablePictureError]]:
    def convert(position: int) -> tuple[int, str | UnusablePictureError]:
        try:
            return position, store_picture(site, dataset, decode(archive.read(position)))
        except UnusablePictureError as error:
            return position, UnusablePictureError(str(error))  # a copy, as the traceback holds the pixels

    pool = ThreadPoolExecutor(_THREADS)
    try:
        yield from pool.map(convert, positions)
    finally:
        pool.shutdown(cancel_futures=True)


def _remarks(names: list[str], unused: Mapping[int, str]) -> tuple[str, ...]:
    by_reason = defaultdict(list)
    for position, reason in unused.items():
        by_reason[reason].append(names[position])
    return tuple(
        f"Left out 1 file {reason}: {files[0][-100:]!r}."
        if len(files) == 1
        else f"Left out {len(files):,} files {reason}, such as {min(files)[-100:]!r}."
        for reason, files in sorted(by_reason.items())
    )
