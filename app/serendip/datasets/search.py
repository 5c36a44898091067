"""Finding items by their words, in a mapped file with one line for each item, most clicked first.

A scan of it covers about a gigabyte a second and stops at a full page. It works alike on both databases,
and for scripts that put no spaces between words, where their own text indexes do not.
"""

import mmap
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from serendip.infra.files import whole_file

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_IGNORED = re.compile("[\u0300-\u036f'’]")  # accents and apostrophes
_ASCII = {code: chr(code).lower() if chr(code).isalnum() else " " for code in range(128)} | {ord("'"): None}
_MAX_WORDS = 8
_MAX_JUMPS = 50_000

# An item's place ends its line, in digits that no word holds.
_HIDE = bytes.maketrans(b"0123456789", b"!@#$%^&*()")
_SHOW = bytes.maketrans(b"!@#$%^&*()", b"0123456789")


def _words(text: str) -> list[str]:
    if text.isascii():
        return text.translate(_ASCII).split()
    plain = _IGNORED.sub("", unicodedata.normalize("NFKD", text)).casefold()
    return _WORD.findall(unicodedata.normalize("NFC", plain))


def write_index(path: Path, texts: Iterable[str]) -> None:
    with whole_file(path) as partial, partial.open("wb") as file:
        for place, text in enumerate(texts):
            file.write(b" %s\t%s\n" % (" ".join(_words(text)).encode(), (b"%d" % place).translate(_HIDE)))


@lru_cache(maxsize=32)
def _mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def matching_places(path: Path, text: str) -> Iterator[int]:
    """The items that have every word: at the start of one of theirs, or anywhere in an unspaced script."""
    words = sorted(dict.fromkeys(_words(text[:200])), key=len, reverse=True)[:_MAX_WORDS]
    needles = [(word if _IS_UNSPACED.match(word) else f" {word}").encode() for word in words]
    if not needles:
        return
    index, line, agreed = _mapped(path), 0, 0
    # Each word in turn jumps to its next line, until all stay on the same one.
    for jump in range(_MAX_JUMPS):
        found = index.find(needles[jump % len(needles)], line)
        if found < 0:
            return
        start = index.rfind(b"\n", line, found) + 1 or line
        line, agreed = start, agreed + 1 if start == line else 1
        if agreed == len(needles):
            end = index.find(b"\n", found)
            yield int(index[found:end].partition(b"\t")[2].translate(_SHOW))
            line, agreed = end + 1, 0
