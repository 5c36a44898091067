"""Items as participants see them."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from sqlalchemy import bindparam, select

from serendip.datasets.addresses import origin_of
from serendip.datasets.dataset import load_dataset
from serendip.datasets.search import matching_places
from serendip.datasets.store import BATCH, store_of
from serendip.datasets.tables import items
from serendip.infra.site import Site


class Card(NamedTuple):
    item_id: str
    name: str
    category: str
    domain: str | None
    description: str | None
    price: float | None
    currency: str | None
    url: str | None
    image_url: str | None
    picture: str | None

    def image(self, origins: Collection[str] = (), small: bool = False) -> str | None:
        """What a page may load: the stored picture, else the catalogue's if the study confirmed its host."""
        if self.picture:
            return f"/pictures/{picture_file(self.picture, small)}"
        if self.image_url and origin_of(self.image_url) in map(origin_of, origins):
            return self.image_url
        return None


def picture_file(picture: str, small: bool) -> str:
    return f"{picture}-{'thumb' if small else 'card'}.webp"


_CARDS = select(*(items.c[field] for field in Card._fields)).where(items.c.dataset_id == bindparam("dataset"))
_BY_ID = _CARDS.where(items.c.item_id.in_(bindparam("keys", expanding=True)))
_BY_PLACE = _CARDS.where(items.c.place.in_(bindparam("keys", expanding=True))).order_by(items.c.place)


def cards(site: Site, dataset_id: int, item_ids: Iterable[str]) -> list[Card]:
    """In the order asked, without the ids that the catalogue lacks."""
    wanted = [item_id for item_id in item_ids if "\0" not in item_id]
    found: dict[str, Card] = {}
    with site.db.read() as connection:
        for start in range(0, len(wanted), BATCH):
            rows = connection.execute(_BY_ID, {"dataset": dataset_id, "keys": wanted[start : start + BATCH]})
            found |= {row[0]: Card(*row) for row in rows.all()}
    return [found[item_id] for item_id in wanted if item_id in found]


def search_items(
    site: Site, dataset_id: int, text: str, *, limit: int = 24, offset: int = 0, clicked_only: bool = True
) -> list[Card]:
    """By name, category and domain. An item that nobody clicked tells a model nothing as a pick."""
    places = matching_places(store_of(site, dataset_id).search_index, text)
    if clicked_only:
        places = takewhile(_clicked_items(site, dataset_id).__gt__, places)
    keys = list(islice(places, offset, offset + limit))
    with site.db.read() as connection:
        return [Card(*row) for row in connection.execute(_BY_PLACE, {"dataset": dataset_id, "keys": keys})]


def popular_items(
    site: Site, dataset_id: int, *, domain: str | None = None, limit: int = 24, offset: int = 0
) -> list[Card]:
    query = _CARDS.order_by(items.c.place).limit(limit)
    if domain is None:
        query = query.where(items.c.place >= offset)
    else:
        query = query.where(items.c.domain == domain.replace("\0", "")).offset(offset)
    with site.db.read() as connection:
        return [Card(*row) for row in connection.execute(query, {"dataset": dataset_id})]


def browse_items(site: Site, dataset_id: int, text: str, *, limit: int, offset: int) -> list[Card]:
    """For the researcher: the whole catalogue, or all of it that has these words."""
    if text.strip():
        return search_items(site, dataset_id, text, limit=limit, offset=offset, clicked_only=False)
    return popular_items(site, dataset_id, limit=limit, offset=offset)


@lru_cache(maxsize=256)
def _clicked_items(site: Site, dataset_id: int) -> int:
    return load_dataset(site, dataset_id).contents.clicked_items
