"""The items that someone with no history chooses from."""

from collections.abc import Iterable
from dataclasses import dataclass

from serendip.datasets.items import Card, search_items
from serendip.participation.answers import plain_text
from serendip.participation.survey import Survey

MAX_PICKS = 60
MAX_SHELF = 1000
MAX_QUERY = 100
_SHELF_SIZE = 18
_OFFERED = 20 * _SHELF_SIZE


@dataclass(frozen=True)
class Shelf:
    cards: list[Card]
    has_more: bool


def shelf(survey: Survey, query: str = "", number: int = 0) -> Shelf:
    """One screenful, counted from 0: of the search results, or else of items that let every arm serve."""
    start = number * _SHELF_SIZE
    if query := plain_text(query[:MAX_QUERY]):
        found = search_items(survey.site, survey.dataset_id, query, limit=_SHELF_SIZE + 1, offset=start)
        return Shelf(found[:_SHELF_SIZE], len(found) > _SHELF_SIZE)
    offered = survey.lineup.offer(min(start + _SHELF_SIZE + 1, _OFFERED))
    return Shelf(survey.cards(offered[start : start + _SHELF_SIZE]), len(offered) > start + _SHELF_SIZE)


def known_picks(survey: Survey, item_ids: Iterable[str]) -> list[str]:
    return [item_id for item_id in dict.fromkeys(item_ids) if item_id in survey.model.items][:MAX_PICKS]


def minimum_picks(survey: Survey) -> int:
    """Never more than there is to pick from."""
    return len(survey.lineup.offer(survey.design.presentation.minimum_picks))
