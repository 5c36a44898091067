"""The demo's shop: its products, and shoppers who have tastes and browse from one category to the next."""

import random
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

import pyarrow as pa

from serendip.demo import GENERATED
from serendip.demo.catalog import COLOURS, Product
from serendip.tabular.shop import Shop

SHOPPERS = 3000
_DAYS = 60

# What someone with each interest looks at, in the usual order. Most cross from one domain to another.
_INTERESTS = (
    ("Tea and coffee", "Tableware", "Cookware", "Outdoor living"),
    ("Furniture", "Lighting", "Decoration", "Plants"),
    ("Camping", "Hiking", "Footwear", "Cameras"),
    ("Plants", "Garden tools", "Outdoor living", "Footwear"),
    ("Clothing", "Footwear", "Accessories", "Wheels"),
    ("Writing", "Desk", "Lighting", "Tea and coffee"),
    ("Toys", "Outdoor play", "Art supplies", "Instruments"),
    ("Gadgets", "Audio", "Instruments", "Desk"),
    ("Wheels", "Gadgets", "Hiking", "Clothing"),
    ("Cameras", "Art supplies", "Writing", "Decoration"),
    ("Cookware", "Tableware", "Audio", "Furniture"),
    ("Outdoor play", "Camping", "Accessories", "Garden tools"),
)


def generate_shop(products: list[Product], end: datetime) -> Shop:
    rng = random.Random(1)
    appeal = [rng.lognormvariate(0, 0.5) for _ in products]
    shelves = defaultdict(list)
    for row, product in enumerate(products):
        shelves[product.category].append(row)
    users, rows, times = [], [], []
    for user in range(SHOPPERS):
        colours = rng.sample(list(COLOURS), 3)
        for time, category in _browse(rng, list(shelves), end):
            odds = [appeal[row] * (5 if products[row].colour in colours else 1) for row in shelves[category]]
            users.append(user)
            rows += rng.choices(shelves[category], odds)
            times.append(time)
    catalog = _catalog(products)
    user_ids = pa.array([f"shopper-{user + 1:04}" for user in range(SHOPPERS)])
    clicks = {
        "user_id": pa.DictionaryArray.from_arrays(pa.array(users, pa.int32()), user_ids),
        "item_id": pa.DictionaryArray.from_arrays(pa.array(rows, pa.int32()), catalog["item_id"].chunk(0)),
        "timestamp": pa.array(times, pa.timestamp("us", "UTC")),
    }
    return Shop(catalog, pa.table(clicks), {}, (GENERATED,))


def _browse(rng: random.Random, categories: list[str], end: datetime) -> Iterator[tuple[datetime, str]]:
    """One shopper's clicks, as the time and the category of each."""
    interests = rng.sample(_INTERESTS, 2)
    for _ in range(rng.randint(2, 5)):
        time = end - timedelta(seconds=rng.randrange(3 * 3600, _DAYS * 86_400))
        route = rng.choices(interests, (3, 1))[0]
        first = rng.randrange(len(route) - 1)
        detour = rng.sample(categories, rng.random() < 0.3)
        for category in (*route[first : first + rng.randint(2, 3)], *detour):
            for _ in range(rng.randint(1, 3)):
                time += timedelta(seconds=rng.randrange(10, 240))
                yield time, category


def _catalog(products: list[Product]) -> pa.Table:
    fields = ("item_id", "name", "category", "domain", "description", "price")
    columns = {field: [getattr(product, field) for product in products] for field in fields}
    absent = pa.nulls(len(products), pa.string())
    return pa.table(columns | {"currency": ["USD"] * len(products), "image_url": absent, "url": absent})
