"""Which file of a zip shows which item. A file that could show either of two is given to neither."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

NO_ITEM = "whose name matches no item"
AMBIGUOUS = "whose name fits several different pictures or items"
SECOND = "of an item that has a better picture in the zip"
_DEPTH = 6

Parts = tuple[str, ...]


def parts_of(name: str) -> Parts:
    """The end of a path, alike from Windows and macOS and in any letter case."""
    return tuple(_fold(name).replace("\\", "/").split("/")[-_DEPTH:])


def match_files(
    names: Sequence[str], catalog: Iterable[tuple[str, str | None]]
) -> tuple[dict[int, list[str]], dict[int, str]]:
    """By position in `names`, the items of each used file and why each other is not used.

    `catalog` holds item ids with their image_url. A file is matched by the end of an image_url, else by
    an item's id. Of several files for one item, the longest match wins, and then the first.
    """
    paths = [parts_of(name) for name in names]
    by_ending, by_id = _index(catalog, {path[-1] for path in paths})
    best: dict[str, tuple[int, int]] = {}
    unused = dict.fromkeys(range(len(names)), SECOND)
    for position, path in enumerate(paths):
        depth = next((depth for depth in range(len(path), 0, -1) if path[-depth:] in by_ending), 0)
        if depth:
            fitting = list(by_ending[path[-depth:]].values())
        else:
            ids = by_id.get(_stem(path[-1]), [])
            exact = _stem(names[position].replace("\\", "/").rpartition("/")[2])
            fitting = [[exact]] if exact in ids else [[item_id] for item_id in ids]
        if len(fitting) != 1:
            unused[position] = AMBIGUOUS if fitting else NO_ITEM
            continue
        for item_id in fitting[0]:
            best[item_id] = min(best.get(item_id, (1, 0)), (-depth, position))
    used = defaultdict(list)
    for item_id, (_, position) in best.items():
        used[position].append(item_id)
        unused.pop(position, None)
    return dict(used), unused


def _index(
    catalog: Iterable[tuple[str, str | None]], file_names: set[str]
) -> tuple[dict[Parts, dict[str, list[str]]], dict[str, list[str]]]:
    """Items by each ending of their image_url and then by that URL; and by their id in small letters."""
    by_ending: dict[Parts, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    by_id = defaultdict(list)
    stems = set(map(_stem, file_names))
    for item_id, url in catalog:
        if (folded := _fold(item_id)) in stems:
            by_id[folded].append(item_id)
        if url:
            for path in {parts_of(url), parts_of(unquote(url.partition("?")[0].partition("#")[0]))}:
                if path[-1] in file_names:
                    for depth in range(1, len(path) + 1):
                        by_ending[path[-depth:]][url].append(item_id)
    return by_ending, by_id


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _stem(file_name: str) -> str:
    return file_name.rpartition(".")[0] or file_name
