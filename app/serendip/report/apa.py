"""Numbers as the APA manual (7th edition) writes them."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Self

from serendip.report.text import italic, plain, raised

ALPHA = 0.05
MINUS = "−"
SPACE = "\u00a0"
STAR_NOTE = f"*{italic('p')} < .05. **{italic('p')} < .01. ***{italic('p')} < .001.".replace(
    " < ", "\u00a0<\u00a0"
)
_WIDE = Context(prec=400)


class Numeral(str):
    """A number as printed. It keeps its value and a number format, so that a spreadsheet holds both."""

    value: float | None
    pattern: str

    def __new__(cls, text: str, value: float | None = None, pattern: str = "General") -> Self:
        numeral = super().__new__(cls, text)
        numeral.value, numeral.pattern = value, pattern
        return numeral


class Marked(Numeral):
    """A number that may have stars or a superscript. Set flush left, its digits still line up."""


MISSING = Numeral("—")


def number(value: float | None, places: int = 2) -> Numeral:
    if value is None:
        return MISSING
    # Halves round away from zero, as in Excel, which is given the unrounded value.
    rounded = Decimal(f"{value:.15g}").quantize(Decimal(10) ** -places, ROUND_HALF_UP, _WIDE)
    text = f"{MINUS if rounded < 0 else ''}{rounded.copy_abs():,f}"
    return Numeral(text, value, "#,##0" + ("." + "0" * places if places else ""))


def count(value: float | None) -> Numeral:
    return number(value, 0)


def bounded(value: float | None, places: int = 2) -> Numeral:
    """For a statistic that stays between -1 and 1, which is written without its leading zero."""
    text = number(value, places)
    if text.lstrip(MINUS).startswith("0."):
        return Numeral(text.replace("0.", ".", 1), value, "." + "0" * places)
    return text


def percent(share: float | None, places: int = 1) -> Numeral:
    if share is None:
        return MISSING
    text = number(100 * share, places)
    return Numeral(f"{text}%", share, f"{text.pattern}%")


def p_value(p: float | None) -> Numeral:
    if p is not None and p < 0.001:
        return Numeral(f"<{SPACE}.001", p, '"< .001"')
    if p is not None and p > 0.999:
        return Numeral(f">{SPACE}.999", p, '"> .999"')
    if p is not None and 0.0495 <= p < ALPHA:  # ".050" would read as not significant
        return Numeral(f"<{SPACE}.050", p, '"< .050"')
    return bounded(p, 3)


def interval(bounds: Sequence[float | None] | None, places: int = 2, *, unit: bool = False) -> Numeral:
    """`unit` is for a statistic that stays between -1 and 1."""
    if not bounds:
        return MISSING
    low, high = ((bounded if unit else number)(bound, places) for bound in bounds)
    return Numeral(f"[{low},{SPACE}{high}]")


def significant(p: float | None) -> bool:
    return p is not None and p < ALPHA


def stars(p: float | None) -> str:
    return "" if p is None else "*" * sum(p < level for level in (ALPHA, 0.01, 0.001))


def equals(symbol: str, value: str) -> str:
    """Such as "N = 60". Latin symbols are set in italics and Greek letters and acronyms are not."""
    latin = symbol in {"SD", "SE", "Mdn", "OR", "df", "R²"} or (len(symbol) == 1 and symbol.isascii())
    relation = "" if value[0] in "<>" else f"={SPACE}"
    return f"{italic(symbol) if latin else symbol}{SPACE}{relation}{value}"


def p_is(p: float | None) -> str:
    return equals("p", p_value(p))


def ci_is(bounds: Sequence[float | None] | None, places: int = 2, *, unit: bool = False) -> str:
    return f"95%{SPACE}CI {interval(bounds, places, unit=unit)}" if bounds else ""


def chi_square(chi2: float | None, df: float | None, p: float | None, symbol: str = "χ²") -> str:
    return f"{equals(f'{symbol}({count(df)})', number(chi2))}, {p_is(p)}"


def together(*statistics: str) -> str:
    return ", ".join(filter(None, statistics))


def starred(value: float | None, p: float | None) -> Numeral:
    """A coefficient with its stars. They are part of the number format, so it stays a number in Excel."""
    text, marks = bounded(value), stars(p)
    return Marked(text + marks, value, text.pattern + (marks and f'"{marks}"'))


def marked(numeral: Numeral, superscript: str) -> Numeral:
    suffix = superscript and f"{SPACE}{raised(superscript)}"
    return Marked(numeral + suffix, numeral.value, numeral.pattern + (suffix and f'"{plain(suffix)}"'))
