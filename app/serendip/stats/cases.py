"""Responses as arrays: the one form in which every analysis reads them."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from serendip.design.columns import MEASURE_PREFIX, RECORD_COLUMNS
from serendip.design.questionnaire import Choice
from serendip.design.study import StudyDesign
from serendip.stats.arrays import Flags, Floats, Integers, correlation, covariance, has_blank, is_regular
from serendip.stats.notes import NotComputableError, Notes, listed, require_responses
from serendip.stats.scoring import items_of, numbers, score

ARM = "algorithm"


@dataclass(frozen=True)
class Groups:
    """A category for each row: its place in `names`, or -1 for none."""

    names: tuple[str, ...]
    codes: Integers

    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.codes + 1, minlength=len(self.names) + 1)[1:]
        return dict(zip(self.names, counts.tolist(), strict=True))

    def rows(self) -> Iterator[tuple[str, Flags]]:
        return ((name, self.codes == code) for code, name in enumerate(self.names))

    def take(self, rows: Flags) -> Self:
        return replace(self, codes=self.codes[rows])

    def at_least(self, size: int) -> Self:
        """Rows of smaller groups get none."""
        large = np.array([count >= size for count in self.counts().values()] + [False])
        names = tuple(name for name, kept in zip(self.names, large, strict=False) if kept)
        return replace(self, names=names, codes=np.where(large, large.cumsum() - 1, -1)[self.codes])

    def table(self, levels: Integers, width: int) -> Integers:
        """How often each level occurs in each group."""
        cells = (self.codes * width + levels)[(self.codes >= 0) & (levels >= 0)]
        return np.bincount(cells, minlength=len(self.names) * width).reshape(len(self.names), width)


@dataclass(frozen=True)
class Cases:
    design: StudyDesign
    n: int
    numbers: dict[str, Floats]
    categories: dict[str, Groups]
    notes: Notes
    fielded: bool = False
    """Serendip collected these rows, so the design says which questions and arms there were."""

    @classmethod
    def of(cls, responses: pd.DataFrame, design: StudyDesign) -> Self:
        """A blank column counts as absent, unless the table has people who are still on their way to it."""
        questions = design.questions
        # Qualtrics has a column Finished too, so that alone does not tell.
        fielded = "finished" in responses and "history_source" in responses
        keeps_blank = questions if fielded else {}
        filled = [name for name in responses if name in keeps_blank or responses[name].notna().any()]
        table = score(responses[filled], design)
        numeric = {*design.variables, *(n for n, c in RECORD_COLUMNS.items() if c.kind in ("number", "flag"))}
        orders: dict[str, Sequence[str]] = {
            ARM: [arm.name for arm in design.arms],
            "history_source": ("log", "invitation", "picks"),
            "last_step": ("picks", *(page.name for page in design.page_order)),
            **{name: () for name in design.analysis.groups if name not in numeric},
            **{
                n: [option.value for option in q.options]
                for n, q in questions.items()
                if isinstance(q, Choice)
            },
        }
        columns = [str(name) for name in table]
        return cls(
            design,
            len(table),
            {n: numbers(table, n) for n in columns if n in numeric or n.startswith(MEASURE_PREFIX)},
            {name: _groups(table[name], order) for name, order in orders.items() if name in table},
            Notes(),
            fielded,
        )

    @property
    def perceptions(self) -> list[str]:
        return [name for name in self.design.perceptions if name in self.numbers]

    def take(self, rows: Flags) -> Self:
        places = np.flatnonzero(rows)
        return replace(
            self,
            n=len(places),
            numbers={name: values[places] for name, values in self.numbers.items()},
            categories={name: groups.take(rows) for name, groups in self.categories.items()},
        )

    def quietly(self) -> Self:
        """For a repeat of an analysis whose remarks have been made once already."""
        return replace(self, notes=Notes())

    def column(self, name: str) -> Floats:
        if name not in self.numbers:
            absent = [item for item in items_of(self.design, name) if item not in self.numbers]
            raise NotComputableError(f"The data have no answers to {listed(absent, 3)}.")
        return self.numbers[name]

    def groups(self, name: str) -> Groups:
        if name not in self.categories:
            raise NotComputableError(f"The data have no {name} column, or that column is empty.")
        return self.categories[name]

    def matrix(self, names: Sequence[str]) -> Floats:
        return np.array([self.column(name) for name in names]).reshape(len(names), self.n).T

    def complete(self, names: Sequence[str]) -> Floats:
        """The rows that have all of these variables."""
        values = self.matrix(names)
        blank = has_blank(values)
        return values[~blank] if blank.any() else values

    def median_split(self, name: str) -> tuple[Groups, float]:
        values = self.column(name)
        known = ~np.isnan(values)
        require_responses(int(known.sum()), 2, f"a split by {self.label(name)}")
        cut = float(np.median(values[known]))
        if not (values < cut).any():
            raise NotComputableError(
                f"{self.label(name)} cannot be split at its median, because nobody is below {cut:g}."
            )
        return Groups(("high", "low"), np.where(known, values < cut, -1).astype(np.intp)), cut

    def covariance(self, values: Floats, names: Sequence[str], purpose: str) -> Floats:
        """Of these complete rows, if it is fit for a multivariate analysis."""
        require_responses(len(values), max(10, 2 * len(names)), purpose)
        self.require_variation(values, names)
        covariances = covariance(values)
        if not is_regular(covariances):
            weights = np.linalg.eigh(correlation(covariances))[1][:, 0]
            tied = listed(
                self.label(n) for n, weight in zip(names, weights, strict=True) if abs(weight) > 1e-4
            )
            raise NotComputableError(
                f"The covariance matrix is singular: among {tied}, one follows exactly from the rest."
            )
        return covariances

    def require_variation(self, values: Floats, names: Sequence[str]) -> None:
        spans = np.ptp(values.reshape(len(values), -1), axis=0)
        if constant := [self.label(name) for name, span in zip(names, spans, strict=True) if span == 0]:
            verb = "is" if len(constant) == 1 else "are"
            raise NotComputableError(f"{listed(constant)} {verb} constant: everyone has the same value.")

    def label(self, name: str) -> str:
        return self.design.label(name)

    def generator(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each use, so that no result depends on which others were computed."""
        return np.random.default_rng([self.design.analysis.seed, zlib.crc32(purpose.encode())])


def _groups(column: "pd.Series[str]", order: Sequence[str]) -> Groups:
    codes, found = pd.factorize(column)
    texts = [str(value) for value in found]
    names = [name for name in order if name in texts] + sorted({*texts} - {*order, ""})
    place = {name: code for code, name in enumerate(names)}
    return Groups(
        tuple(names), np.array([place.get(text, -1) for text in (*texts, "")], dtype=np.intp)[codes]
    )
