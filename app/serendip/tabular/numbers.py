"""Numbers and prices, with either decimal mark, separators of thousands and signs of currency."""

import math
import re
import unicodedata
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from serendip.tabular.arrays import factorised
from serendip.tabular.cells import EMPTY_WORDS, Cells
from serendip.tabular.options import NO_ANSWER, Question, UnclearFileError, choices

MOST_QUESTIONS = 30
ASK_FOR_NUMBER = f"Give the number that is meant, or '{NO_ANSWER}'."
_CURRENCIES = {
    "€": "EUR",
    "£": "GBP",
    "元": "CNY",
    "RMB": "CNY",
    "US$": "USD",
    "₹": "INR",
    "₩": "KRW",
    "₽": "RUB",
}
_CURRENCIES |= {"円": "JPY", "R$": "BRL", "HK$": "HKD", "zł": "PLN", "Kč": "CZK"}
_SIGN = r"[A-Z]{3}|[A-Z]{0,2}[$¥]|[€£元₹₩₽円¢₺₫₪฿]|zł|Kč|kr\.?|Fr\.|Rs\.?"
_PRICE = re.compile(rf"(-?)\s*({_SIGN})?\s*(.*?)(?:[.,]-)?\s*({_SIGN})?")
_SPELLINGS = {
    decimal: re.compile(
        rf"[-+]?(?:(?:\d*[{decimal}])?\d+(?:[eE][-+]?\d{{1,3}})?"
        rf"|[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}}(?:[{decimal}]\d+)?)"
    )
    for decimal, group in (".,", ",.")
}


def readings(written: str) -> dict[str, float]:
    """The number under each decimal mark with which it makes sense."""
    written = unicodedata.normalize("NFKC", written[:100]).replace("−", "-").strip()
    found = {
        mark: float(re.sub(rf"[^\deE+\-{mark}]", "", written).replace(",", "."))
        for mark, spelling in _SPELLINGS.items()
        if spelling.fullmatch(written)
    }
    return {mark: number for mark, number in found.items() if math.isfinite(number)}


def price_parts(written: str) -> tuple[str, str]:
    """The amount, and the currency's code if its sign leaves no doubt: $ and ¥ stand for several."""
    found = _PRICE.fullmatch(" ".join(unicodedata.normalize("NFKC", written[:100]).split()))
    minus, before, amount, after = found.groups("") if found else ("", "", written, "")
    sign = _CURRENCIES.get(after or before, after or before)
    return minus + amount, sign if re.fullmatch("[A-Z]{3}", sign) else ""


@dataclass(frozen=True)
class Distinct:
    """A column as its distinct values, so that each is worked out once."""

    cells: Cells
    field: str
    codes: NDArray[np.int32]
    values: list[str]

    @classmethod
    def of(cls, cells: Cells, field: str) -> "Distinct":
        codes, values = factorised(cells.trimmed(field))
        return cls(cells, field, codes, values.to_pylist())

    def holds(self, code: int) -> str:
        return self.cells.holds(self.field, int((self.codes == code).argmax()))

    def decimal_mark(self, found: list[dict[str, float]], usual: str | None) -> str:
        """The mark that decides a number such as 1.234: the user's, the other numbers', or the usual one."""
        unclear = [code for code, numbers in enumerate(found) if len(set(numbers.values())) > 1]
        shown = {mark for numbers in found if len(numbers) == 1 for mark in numbers}
        mark = self.cells.source.options.decimal or (shown.pop() if len(shown) == 1 else None)
        if mark or not unclear:
            return mark or "."
        if usual and all(usual in self.values[code] for code in unclear):
            return usual
        numbers = found[unclear[0]]
        question = Question(
            key="decimal",
            text=f"{self.holds(unclear[0])}, which could be {numbers['.']:g} or {numbers[',']:g}. "
            "Which is the decimal mark?",
            choices=choices({".": "Point: 1,234.56", ",": "Comma: 1.234,56"}),
        )
        raise UnclearFileError(self.cells.source, [question])


def under(mark: str, numbers: dict[str, float]) -> float:
    return numbers.get(mark, next(iter(numbers.values()), math.nan))


def read_numbers(column: Distinct, *, prices: bool = False) -> NDArray[np.float64]:
    """NaN where a cell is empty."""
    options = column.cells.source.options
    mapped = options.values.get(column.field, {})
    meant = [NO_ANSWER if value in options.missing else mapped.get(value, value) for value in column.values]
    empty = [value.lower() in (*EMPTY_WORDS, NO_ANSWER) for value in meant]
    found = [readings(price_parts(value)[0] if prices else value) for value in meant]
    unreadable = [code for code, numbers in enumerate(found) if not numbers and not empty[code]]
    if unreadable:
        questions = [
            Question(
                key=f"values.{column.field}.{column.values[code][:5000]}",
                text=f"{column.holds(code)}, which is not a number. {ASK_FOR_NUMBER}",
                suggested=NO_ANSWER,
            )
            for code in unreadable[:MOST_QUESTIONS]
        ]
        raise UnclearFileError(column.cells.source, questions)
    mark = column.decimal_mark(found, None if prices else ".")
    return np.array([under(mark, numbers) for numbers in found], float)[column.codes]
