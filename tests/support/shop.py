"""A small generated shop, dense enough for every arm."""

import csv
import random
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import func, select

from serendip.accounts.actor import OPERATOR
from serendip.datasets.dataset import load_dataset
from serendip.datasets.importing import import_dataset
from serendip.datasets.models import ensure_model
from serendip.datasets.tables import items, stores
from serendip.design.arms import ModelSettings
from serendip.tabular.options import Source

CATEGORIES = {
    "Kitchen": ("Teapot", "Skillet", "Knife", "茶杯"),
    "Outdoors": ("Tent", "Lantern", "Backpack", "Compass"),
    "Office": ("Notebook", "Pen", "Lamp", "台历"),
    "Sound": ("Speaker", "Radio", "Guitar", "Drum"),
}
STYLES = ("Classic", "Nordic", "Café", "Compact", "Deluxe", "Travel")
_KINDS = [(domain, category) for domain, categories in CATEGORIES.items() for category in categories]

ITEMS = [f"i{number:03}" for number in range(len(_KINDS) * len(STYLES))]
USERS = [f"u{number:03}" for number in range(120)]


def catalog_rows():
    for number, item_id in enumerate(ITEMS):
        (domain, category), style = _KINDS[number // len(STYLES)], STYLES[number % len(STYLES)]
        yield {
            "item_id": item_id,
            "name": f"{style} {category}",
            "category": category,
            "domain": domain,
            "description": f"A {style.lower()} favourite from our {domain.lower()} range.",
            "price": f"{5 + number * 1.25:.2f}",
            "currency": "USD",
            "url": f"https://shop.example/items/{item_id}",
        }


def click_rows():
    rng = random.Random(1)
    for user_id in USERS:
        time = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(hours=rng.randrange(500))
        for kind in rng.sample(range(len(_KINDS)), 5):
            for style in rng.choices(range(len(STYLES)), (6, 5, 4, 3, 3, 2), k=4):
                time += timedelta(seconds=rng.randrange(20, 4000))
                item_id = ITEMS[kind * len(STYLES) + style]
                yield {"user_id": user_id, "item_id": item_id, "timestamp": f"{time:%Y-%m-%dT%H:%M:%SZ}"}


def write_csv(path, rows):
    rows = list(rows)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_shop(folder):
    """The paths of the catalogue and the click log."""
    return write_csv(folder / "catalog.csv", catalog_rows()), write_csv(folder / "clicks.csv", click_rows())


def small_dataset(site, name="shop", *, actor=OPERATOR, pictures=False, build=True):
    with tempfile.TemporaryDirectory() as folder:
        catalog, clicks = write_shop(Path(folder))
        dataset = import_dataset(site, actor, name, Source(clicks), Source(catalog))
    if pictures:
        _add_pictures(site, dataset)
    if build:
        ensure_model(site, dataset.id, ModelSettings())
    return load_dataset(site, dataset.id)


def stored(site):
    """Stores, items and files, whether or not a dataset names them."""
    with site.db.read() as connection:
        rows = [connection.scalar(select(func.count()).select_from(table)) for table in (stores, items)]
    folders = [site.folder(name) for name in ("datasets", "models", "pictures")]
    return (*rows, sum(path.is_file() for folder in folders for path in folder.rglob("*")))


def _add_pictures(site, dataset):
    from PIL import Image

    from serendip.datasets.pictures import attach_pictures, store_picture

    colours = ("#d9a066", "#6aa58a", "#7b93c9", "#c97b8e")
    names = [store_picture(site, dataset, Image.new("RGB", (320, 320), colour)) for colour in colours]
    attach_pictures(site, OPERATOR, dataset, {item: names[n % len(names)] for n, item in enumerate(ITEMS)})
