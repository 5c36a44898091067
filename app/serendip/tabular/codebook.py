"""What each column of a response table means."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from serendip.design.columns import MEASURE_PREFIX, PAGE_ORDER_PREFIX, PAGE_SECONDS_PREFIX, RECORD_COLUMNS
from serendip.design.questionnaire import Choice, Likert, Number, Question, Scale
from serendip.design.study import StudyDesign
from serendip.design.values import in_language
from serendip.tabular.formulas import guarded

Kind = Literal["text", "number", "flag", "time"]

_PREFIXES: dict[str, tuple[Kind, str]] = {
    PAGE_SECONDS_PREFIX: ("number", "Seconds spent on the step '{}'"),
    PAGE_ORDER_PREFIX: ("text", "The order of the questions on the page '{}'"),
    MEASURE_PREFIX: ("number", "The measure '{}' of what was shown"),
}


@dataclass(frozen=True)
class Entry:
    name: str
    kind: Kind
    label: str
    text: str
    values: dict[int | str, str] = field(default_factory=dict)


def codebook(design: StudyDesign, columns: Iterable[str]) -> list[Entry]:
    questions = design.questions
    return [
        _of_question(design, questions[name]) if name in questions else _of_column(design, name)
        for name in columns
    ]


def codebook_rows(entries: Iterable[Entry]) -> Iterator[list[str]]:
    yield ["column", "type", "label", "text", "values"]
    for entry in entries:
        values = "; ".join(f"{code} = {label}" for code, label in entry.values.items())
        yield [entry.name, entry.kind, entry.label, entry.text, values]


def codebook_csv(design: StudyDesign, columns: Iterable[str]) -> bytes:
    written = io.StringIO()
    csv.writer(written).writerows(map(guarded, row) for row in codebook_rows(codebook(design, columns)))
    return written.getvalue().encode("utf-8-sig")


def _of_question(design: StudyDesign, question: Question) -> Entry:
    values: dict[int | str, str] = {}
    if isinstance(question, Likert):
        values = {point: in_language(anchor) for point, anchor in enumerate(question.anchors, start=1)}
    elif isinstance(question, Choice):
        values = {option.value: in_language(option.text) for option in question.options}
    kind: Kind = "number" if isinstance(question, Likert | Number) else "text"
    return Entry(question.name, kind, design.label(question.name), in_language(question.text), values)


def _of_column(design: StudyDesign, name: str) -> Entry:
    label = design.label(name)
    if scale := design.scale(name):
        return Entry(name, "number", label, f"{label}: {_scoring(design, scale)}")
    if column := RECORD_COLUMNS.get(name):
        values: dict[int | str, str] = {0: "No", 1: "Yes"} if column.kind == "flag" else {}
        if name == "algorithm":
            values = {arm.name: design.arm_label(arm.name) for arm in design.arms}
        return Entry(
            name, column.kind, label, column.description + (" (UTC)" if column.kind == "time" else ""), values
        )
    for prefix, (kind, text) in _PREFIXES.items():
        if name.startswith(prefix):
            return Entry(name, kind, label, text.format(name.removeprefix(prefix)))
    return Entry(name, "text", label, label)


def _scoring(design: StudyDesign, scale: Scale) -> str:
    first = design.questions[scale.items[0]]
    top = first.points + 1 if isinstance(first, Likert) else 0
    terms = [f"{top} - {item}" if item in scale.reversed else item for item in scale.items]
    return terms[0] if len(terms) == 1 else f"the mean of {', '.join(terms)}"
