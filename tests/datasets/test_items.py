from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from serendip.accounts.actor import OPERATOR
from serendip.datasets.addresses import origin_of, web_address
from serendip.datasets.importing import import_dataset
from serendip.datasets.items import browse_items, cards, popular_items, search_items
from serendip.datasets.search import matching_places, write_index
from serendip.tabular.options import Source
from tests.support.shop import click_rows, small_dataset, write_csv

NAMES = [
    "Green tea",
    "Steak knife",
    "Crème BRÛLÉE torch",
    "苹果iPhone手机壳",
    "Men's T-shirt 100%",
    "Rare tea",
]
URLS = ["https://IMG.example:443/a.jpg", "//img.example/b.jpg", "javascript:alert(1)", "c.jpg", "", ""]


@pytest.fixture
def shop(site, tmp_path):
    """Item n has n + 1 clicks, but the last has none."""
    rows = [
        {"item_id": f"00{n}", "name": name, "category": "Goods", "image_url": url, "url": url}
        for n, (name, url) in enumerate(zip(NAMES, URLS, strict=True))
    ]
    clicks = [
        {"user_id": f"u{user}", "item_id": f"00{n}", "timestamp": "2026-03-01T10:00:00Z"}
        for n in range(5)
        for user in range(n + 1)
    ]
    files = write_csv(tmp_path / "clicks.csv", clicks), write_csv(tmp_path / "catalog.csv", rows)
    return import_dataset(site, OPERATOR, "shop", *map(Source, files))


@pytest.mark.both_databases
def test_cards_come_in_the_order_asked(site, shop):
    found = cards(site, shop.id, ["003", "3", "000", "nul\0"])
    assert [card.name for card in found] == [NAMES[3], NAMES[0]]


def test_a_picture_on_another_host_needs_that_host_confirmed(site, shop):
    first, second, script, file = cards(site, shop.id, ["000", "001", "002", "003"])
    assert shop.contents.picture_origins == {"https://img.example": 2}
    assert first.image() is first.image(["http://img.example", "https://img.example.org"]) is None
    assert first.image(["https://img.example"]) == URLS[0]
    assert second.image(["https://Img.example:443"]) == "https://img.example/b.jpg"
    assert (script.url, script.image_url, file.image_url) == (None, None, None)


@pytest.mark.parametrize(
    "address",
    [
        "https://img.example@other.example/",
        "https://img.example\\@other.example",
        "data:image/png,",
        "/a.png",
    ],
)
def test_an_address_with_no_plain_host_is_dropped(address):
    assert origin_of(address) is web_address(address) is None


def test_search_finds_words_as_people_type_them(site, shop):
    def found(text, **options):
        return [NAMES.index(card.name) for card in search_items(site, shop.id, text, **options)]

    assert found("TEA") == found("te gr") == [0]
    assert found("tea", clicked_only=False) == [0, 5]
    assert found("brulee creme") == [2]
    assert found("手机") == found("ｉｐｈｏｎｅ 壳") == found("苹果iphone") == [3]
    assert found("mens shirt") == found("men’s 100") == [4]
    assert found("goods", limit=2, offset=1) == [3, 2]
    assert found("") == found("%") == found("\0") == found("tea knife") == found("4") == []


@pytest.mark.both_databases
def test_browsing_starts_with_the_most_clicked(site):
    dataset, clicks = small_dataset(site, build=False), Counter(row["item_id"] for row in click_rows())
    listed = [card.item_id for card in browse_items(site, dataset.id, " ", limit=20, offset=5)]
    assert [clicks[item] for item in listed] == sorted(clicks.values(), reverse=True)[5:25]
    assert {card.domain for card in popular_items(site, dataset.id, domain="Sound")} == {"Sound"}


_words = st.lists(st.text("ab1", min_size=1, max_size=3), max_size=3)


@given(st.lists(_words, min_size=1, max_size=30), _words.filter(bool))
def test_search_equals_looking_at_every_item(tmp_path_factory, texts, query):
    path = tmp_path_factory.mktemp("index") / "index"
    write_index(path, map(" ".join, texts))
    expected = [
        place
        for place, words in enumerate(texts)
        if all(any(word.startswith(wanted) for word in words) for wanted in query)
    ]
    assert list(matching_places(path, " ".join(query))) == expected
