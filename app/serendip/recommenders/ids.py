"""Text ids in sorted order, searched where they lie: opening millions of them costs nothing."""

from bisect import bisect_left
from collections.abc import Iterator

from serendip.recommenders.lists import Array


class Ids:
    def __init__(self, start: Array, text: Array) -> None:
        self._start, self._text = start.data, text.data

    def __len__(self) -> int:
        return len(self._start) - 1

    def __getitem__(self, number: int) -> str:
        return self._encoded(number).decode()

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, text: str) -> bool:
        return self.find(text) is not None

    def find(self, text: str) -> int | None:
        wanted, size = text.encode(errors="surrogatepass"), len(self)
        number = bisect_left(range(size), wanted, key=self._encoded)
        return number if number < size and self._encoded(number) == wanted else None

    def _encoded(self, number: int) -> bytes:
        return self._text[self._start[number] : self._start[number + 1]].tobytes()
