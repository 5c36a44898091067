"""What the values in a column of answers mean. A code is never guessed: what is not certain is asked."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from serendip.design.questionnaire import Choice, Likert, Number
from serendip.design.values import in_language
from serendip.tabular import labels
from serendip.tabular.cells import EMPTY_WORDS
from serendip.tabular.fields import key_of
from serendip.tabular.numbers import ASK_FOR_NUMBER, MOST_QUESTIONS, Distinct, readings, under
from serendip.tabular.options import NO_ANSWER, Question, choices

_NUMBERED_LABEL = re.compile(r"\(?(\d+)\s*[-–=.:、)]?\s*\(?(\D+?)\)?|(\D+?)\s*[-–=:(（]?\s*(\d+)[)）]?")
_LETTERED_LABEL = re.compile(r"[A-K][.、．]\s*(.+)")
_UNIT = re.compile(r"(?<=\d)\s*(?:岁|周岁|秒|years?(?: old)?|yrs?|seconds?|secs?|s)$", re.IGNORECASE)


@dataclass(frozen=True)
class Meanings:
    """The answers that a closed question allows."""

    allowed: dict[str, str]
    """Each stored value, and how a form shows it."""
    described: str
    labels: dict[str, str]
    likely_labels: dict[str, str] = field(default_factory=dict)
    """Other wordings, which hold only while no two of them in a column mean the same."""

    def of(self, written: str) -> str | None:
        if written in self.allowed:
            return written
        if written in self.labels:
            return self.labels[written]
        if numbers := {f"{number:.12g}" for number in readings(written).values()}:
            return min(numbers) if len(numbers) == 1 and numbers <= self.allowed.keys() else None
        known = self.likely_labels | self.labels
        if meant := known.get(key_of(written)):
            return meant
        if found := _LETTERED_LABEL.fullmatch(written):
            return known.get(key_of(found[1]))
        if found := _NUMBERED_LABEL.fullmatch(written[:300]):
            number, label = found[1] or found[4], found[2] or found[3]
            meant = known.get(key_of(label))
            return meant if meant and (meant == number or not meant.isdigit()) else None
        return None


FLAG = Meanings({"1": "Yes", "0": "No"}, "yes or no", labels.FLAGS)


def meanings_of(question: Likert | Choice) -> Meanings:
    if isinstance(question, Choice):
        options = {option.value: in_language(option.text) for option in question.options}
        return Meanings(options, f"one of {', '.join(options)}", labels.option_labels(question))
    points = {
        str(point): f"{point}: {in_language(anchor)}"
        for point, anchor in enumerate(question.anchors, start=1)
    }
    return Meanings(
        points,
        f"on the scale from 1 to {question.points}",
        labels.own_labels(question),
        labels.other_labels(question),
    )


@dataclass
class Answers:
    """One column on its way to stored values. A user may map its values under any of the `scopes`."""

    column: Distinct
    scopes: Sequence[str]
    value_labels: dict[str, str]
    questions: list[Question] = field(default_factory=list)

    def mapped(self, written: str) -> str | None:
        """What the user says that a value means."""
        options = self.column.cells.source.options
        spellings = {written, re.sub(r"^(-?\d+)[.,]0+$", r"\1", written), self.label(written)}
        for scope in self.scopes:
            for spelling in sorted(spellings & options.values.get(scope, {}).keys()):
                return options.values[scope][spelling].strip() or NO_ANSWER
        return NO_ANSWER if spellings.intersection(options.missing) else None

    def label(self, written: str) -> str:
        """The SPSS value label, if there is one."""
        return self.value_labels.get(written, "").strip() or written

    def ask(
        self, code: int, why: str, allowed: dict[str, str] | None = None, suggested: str | None = None
    ) -> None:
        if len(self.questions) < MOST_QUESTIONS:
            written = self.column.values[code]
            labelled = f" ({self.label(written)})" if self.label(written) != written else ""
            self.questions.append(
                Question(
                    key=f"values.{self.column.field}.{written[:5000]}",
                    text=f"{self.column.holds(code)}{labelled}, {why}",
                    choices=choices(allowed | {NO_ANSWER: "No answer"}) if allowed else (),
                    suggested=suggested,
                )
            )

    def closed(self, meanings: Meanings) -> list[str | None]:
        """The stored value for each distinct value of the column."""
        values = self.column.values
        doubts = self._doubts(meanings)
        stored: list[str | None] = []
        for code, written in enumerate(values):
            said = self.mapped(written)
            meant = meanings.of(said or self.label(written))
            if said == NO_ANSWER or not (said or written):
                meant = None
            elif said and not meant:
                self.ask(
                    code,
                    f"which is mapped to '{said}', but that is not {meanings.described}.",
                    meanings.allowed,
                )
            elif not said and meant and written in doubts:
                self.ask(code, f"{doubts[written]} What does it mean?", meanings.allowed)
            elif not meant and not _is_no_answer(self.label(written)):
                own = written if written in meanings.allowed else None
                why = "a label that is not known" if own else f"which is not {meanings.described}"
                self.ask(code, f"{why}. What does it mean?", meanings.allowed, own)
            stored.append(meant)
        return stored

    def _doubts(self, meanings: Meanings) -> dict[str, str]:
        """Values that look right by themselves, but not beside the others of their column."""
        values, value_labels = self.column.values, self.value_labels
        bare = [value for value in values if value not in value_labels and readings(value)]
        if any(meanings.of(label) not in (None, code) for code, label in value_labels.items()):
            return dict.fromkeys(bare, "a code with no label, where the labels do not follow the scale.")
        if "0" in values and "0" not in meanings.allowed and self.mapped("0") in meanings.allowed:
            return dict.fromkeys(bare, "but the codes of this column start at 0.")
        wordings: dict[tuple[str | None, bool], dict[str, str]] = {}
        for value in values:
            key = key_of(self.label(value))
            if (key in meanings.likely_labels or key in meanings.labels) and not self.mapped(value):
                wordings.setdefault((meanings.of(self.label(value)), key.isascii()), {})[key] = value
        return {
            value: f"but '{min({*alike.values()} - {value})}' stands for that point, so the scale may differ."
            for alike in wordings.values()
            for key, value in alike.items()
            if len(alike) > 1 and key not in meanings.labels
        }

    def numbers(self, question: Number | None) -> list[float]:
        said = [self.mapped(written) or written for written in self.column.values]
        found = [readings(_UNIT.sub("", value[:100])) for value in said]
        mark = self.column.decimal_mark(found, ".")
        numbers = [under(mark, reading) for reading in found]
        low, high = (question.minimum, question.maximum) if question else (-math.inf, math.inf)
        wanted = f"a number from {low:g} to {high:g}" if question else "a number"
        for code, number in enumerate(numbers):
            if not low <= number <= high and not _is_no_answer(said[code]):
                self.ask(
                    code,
                    f"which is not {wanted}. {ASK_FOR_NUMBER}",
                    None,
                    NO_ANSWER,
                )
        return numbers

    def arms(self, known: dict[str, str]) -> list[str | None]:
        """Arms that the design does not have keep their first spelling."""
        spellings, stored = dict[str, str](), []
        for written in self.column.values:
            said = unicodedata.normalize("NFC", self.mapped(written) or self.label(written))
            name = known.get(said) or known.get(key_of(said))
            # An arm may well be called "none".
            if not name and (said.lower() == "none" or not _is_no_answer(said)):
                name = spellings.setdefault(said.casefold(), re.sub(r"^(\d+)\.0$", r"\1", said))
            stored.append(name)
        return stored


def _is_no_answer(written: str) -> bool:
    return written.lower() in EMPTY_WORDS or key_of(written) in labels.NO_ANSWER_LABELS
