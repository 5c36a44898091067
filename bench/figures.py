"""What every benchmark returns, and how it is printed."""

import argparse
from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = "x"
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""
    """The two sides of a ratio, such as "0.21 against 31 CPU-s"."""

    def row(self) -> str:
        target, met = "", ""
        if self.at_least is not None:
            target, met = f"≥ {self.at_least:g}", "yes" if self.value >= self.at_least else "no"
        elif self.at_most is not None:
            target, met = f"≤ {self.at_most:g}", "yes" if self.value <= self.at_most else "no"
        value = f"{self.value:,.0f}" if abs(self.value) >= 100 else f"{self.value:.3g}"
        return f"| {self.name} | {value} {self.unit} | {target} | {met} | {self.detail} |"


def print_table(figures: Iterable[Figure]) -> None:
    print("| Figure | Measured | Target | Met | Detail |\n|---|---|---|---|---|")
    for figure in figures:
        print(figure.row(), flush=True)


def run(measure: Callable[[bool], Iterable[Figure]]) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--quick", action="store_true", help="small inputs only")
    print_table(measure(parser.parse_args().quick))
