"""Turns a catalogue and a click log into a dataset, whole or not at all."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from sqlalchemy import Connection

from serendip.accounts import audit
from serendip.accounts.actor import Actor
from serendip.datasets.addresses import origin_of, web_address
from serendip.datasets.dataset import Contents, Dataset, check_dataset_name, name_taken, own_namesake
from serendip.datasets.search import write_index
from serendip.datasets.store import BATCH, Store, new_store, touch
from serendip.datasets.tables import datasets, items
from serendip.infra.files import whole_file
from serendip.infra.schema import now
from serendip.infra.site import Site
from serendip.progress import Progress, portion, silent
from serendip.tabular.arrays import from_numpy, to_numpy, whole
from serendip.tabular.options import Source
from serendip.tabular.shop import Shop, read_shop

_ROW_GROUP = 2**22  # each repeats all the ids, and is one part of a build on a cluster
_LISTED_DOMAINS = 200
_LISTED_ORIGINS = 20
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def import_dataset(
    site: Site,
    actor: Actor,
    name: str,
    clicks: Source,
    catalog: Source | None = None,
    progress: Progress = silent,
) -> Dataset:
    """The same data under the same name again gives the dataset that is there."""
    actor.require_beyond_study("write")
    check_dataset_name(name)
    own_namesake(site, actor, name)
    shop = read_shop(clicks, catalog, portion(progress, 0, 0.6))
    return store_shop(site, actor, name, shop, portion(progress, 0.6, 1))


def store_shop(site: Site, actor: Actor, name: str, shop: Shop, progress: Progress = silent) -> Dataset:
    with new_store(site) as store:
        progress(0, "Storing the clicks")
        content_hash = _write_tables(store, shop)
        if own_namesake(site, actor, name) is None:
            _add(site, actor, name, store, shop, content_hash, portion(progress, 0.4, 1))
    dataset = own_namesake(site, actor, name)
    if dataset is None or dataset.content_hash != content_hash:
        raise name_taken(name)
    return dataset


def _write_tables(store: Store, shop: Shop) -> str:
    """Returns the hash of their content."""
    digest = hashlib.sha256()
    for table, path in ((shop.catalog.combine_chunks(), store.catalog), (shop.clicks, store.clicks)):
        ids = [field.name for field in table.schema if pa.types.is_dictionary(field.type)]
        with whole_file(path) as partial:
            pq.write_table(
                table,
                partial,
                use_dictionary=ids,
                write_statistics=False,
                compression="zstd",
                row_group_size=_ROW_GROUP,
            )
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _add(
    site: Site, actor: Actor, name: str, store: Store, shop: Shop, content_hash: str, progress: Progress
) -> None:
    clicks_of_item = np.bincount(to_numpy(whole(shop.clicks["item_id"]).indices), minlength=len(shop.catalog))
    ranked = shop.catalog.take(from_numpy(np.argsort(-clicks_of_item, kind="stable")))
    write_index(store.search_index, _store_items(site, store, ranked, progress))
    contents = _describe(shop, int(np.count_nonzero(clicks_of_item)))
    statement = site.db.upsert(datasets).values(
        id=store.id,
        name=name,
        account_id=actor.account_id,
        content_hash=content_hash,
        contents=contents.model_dump(mode="json"),
        pictures=0,
        created_at=now(),
    )
    with site.db.write() as connection:
        touch(connection, store)
        # Another import may have taken the name meanwhile.
        if connection.execute(statement.on_conflict_do_nothing().returning(datasets.c.id)).first():
            detail = f"{name}: {contents.items:,} items, {contents.clicks:,} clicks"
            audit.record(connection, actor, "dataset.import", detail)


def _store_items(site: Site, store: Store, ranked: pa.Table, progress: Progress) -> Iterator[str]:
    """Yields the text by which each item is found."""
    for start in range(0, len(ranked), BATCH):
        progress(start / len(ranked), "Storing the items")
        batch = ranked.slice(start, BATCH)
        columns = {name: _values(batch[name]) for name in batch.column_names}
        columns |= {name: list(map(web_address, columns[name])) for name in ("url", "image_url")}
        columns |= {"dataset_id": [store.id] * len(batch), "place": list(range(start, start + len(batch)))}
        with site.db.write() as connection:
            touch(connection, store)
            _insert_items(site, connection, columns)
        for name, category, domain in zip(
            columns["name"], columns["category"], columns["domain"], strict=True
        ):
            yield f"{name} {category} {domain or ''}"


def _values(column: pa.ChunkedArray) -> list[Any]:
    return [None] * len(column) if column.null_count == len(column) else column.to_pylist()


def _insert_items(site: Site, connection: Connection, columns: dict[str, list[Any]]) -> None:
    """Straight to the driver: SQLAlchemy's work on each row would double the time."""
    marks = ", ".join(["?" if site.db.is_sqlite else "%s"] * len(columns))
    statement = f"INSERT INTO {items.name} ({', '.join(columns)}) VALUES ({marks})"
    connection.exec_driver_sql(statement, list(zip(*columns.values(), strict=True)))


def _describe(shop: Shop, clicked_items: int) -> Contents:
    catalog, times = shop.catalog, to_numpy(shop.clicks["timestamp"].cast(pa.int64()))
    domains = _values(catalog["domain"])
    origins = Counter(filter(None, map(origin_of, pc.drop_null(catalog["image_url"]).to_pylist())))
    return Contents(
        items=len(catalog),
        clicked_items=clicked_items,
        categories=len(set(zip(domains, catalog["category"].to_pylist(), strict=True))),
        users=len(whole(shop.clicks["user_id"]).dictionary),
        clicks=len(shop.clicks),
        first_time=_EPOCH + timedelta(microseconds=int(times.min())),
        last_time=_EPOCH + timedelta(microseconds=int(times.max())),
        domains=dict(Counter(filter(None, domains)).most_common(_LISTED_DOMAINS)),
        picture_origins=dict(origins.most_common(_LISTED_ORIGINS)),
        left_out=shop.left_out,
        remarks=shop.summary,
    )
