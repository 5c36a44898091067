"""What a user can say about a file, and what the reader asks when the file alone does not tell."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, ValidationError, field_validator

from serendip.design.fieldwork import TimeZone
from serendip.design.values import Value, explain
from serendip.errors import SerendipError

NO_COLUMN = "none"
NO_ANSWER = "missing"
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_QUESTIONS_IN_A_MESSAGE = 5

Cell = Annotated[str, StringConstraints(max_length=5000), Field(coerce_numbers_to_str=True)]


class ReadOptions(Value):
    """Whatever is left unset is worked out from the file, or asked."""

    encoding: Cell | None = Field(None, description="Such as utf-8, cp1252 or gb18030.")
    separator: Cell | None = Field(None, description="One character, `tab`, `space` or `::`.")
    decimal: Literal[".", ","] | None = None
    sheet: Cell | None = Field(None, description="A sheet of a workbook, or a file in a zip archive.")
    header_row: int | None = Field(None, ge=0, le=1000, description="Counted from 1; 0 if there is none.")
    date_order: Literal["dmy", "mdy"] | None = None
    time_unit: Literal["s", "ms", "us", "ns", "excel"] | None = Field(
        None, description="What times that are plain numbers count."
    )
    time_zone: TimeZone = Field("UTC", description="The zone of times that are written without one.")
    columns: dict[Cell, Cell] = Field(
        {}, max_length=2000, description="For each field a heading, a position such as `#3`, or `none`."
    )
    values: dict[Cell, dict[Cell, Cell]] = Field(
        {}, max_length=2000, description="For a field, a page or `*`: what each value means, or `missing`."
    )
    missing: tuple[Cell, ...] = Field((), max_length=1000, description="Values that mean no answer.")
    rec_diversity: Literal["raw", "scored"] | None = None
    behaviours: tuple[Cell, ...] = Field((), max_length=1000, description="Those that count as clicks.")

    @field_validator("encoding")
    @classmethod
    def _is_a_text_encoding(cls, name: str | None) -> str | None:
        try:
            io.TextIOWrapper(io.BytesIO(), name or "utf-8")
        except LookupError:
            raise ValueError(f"'{name}' is not an encoding; write it like utf-8, cp1252 or gb18030") from None
        return name

    @field_validator("separator")
    @classmethod
    def _is_a_separator(cls, given: str | None) -> str | None:
        mark = given and _SEPARATOR_NAMES.get(given, given)
        if mark is None or mark == "::" or (len(mark) == 1 and mark.isascii() and mark not in '"\r\n\0'):
            return mark
        raise ValueError("give one ASCII character, tab, space or ::")

    @classmethod
    def checked(cls, fields: object) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise SerendipError(f"The choices for reading the file are not valid: {explain(error)}") from None

    def answered(self, answers: Iterable[tuple[str, str]]) -> Self:
        """These options with more choices, given under the flat keys that questions have."""
        fields: dict[str, Any] = self.model_dump(mode="json")
        for key, answer in answers:
            if answer == "":
                continue
            match key.split(".", 2):
                case ["columns", name]:
                    fields["columns"][name] = answer
                case ["values", scope, found]:
                    fields["values"].setdefault(scope, {})[found] = answer
                case ["missing" | "behaviours"]:
                    fields[key] = list(dict.fromkeys([*fields[key], answer]))
                case [name] if name in fields and name not in ("columns", "values"):
                    fields[name] = answer
                case _:
                    keys = ", ".join(name for name in fields if name not in ("columns", "values"))
                    raise SerendipError(
                        f"'{key}' is not a choice for reading a file. "
                        f"Use columns.FIELD, values.FIELD.VALUE or one of {keys}."
                    )
        return self.checked(fields)


@dataclass(frozen=True)
class Source:
    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)
    name: str = ""
    """What messages call the file, if it is stored under another name."""

    def __str__(self) -> str:
        return self.name or self.path.name


class Choice(Value):
    value: str
    label: str


class Question(Value):
    key: str = Field(description="Where the answer goes in the reading options, as a dotted path.")
    text: str
    choices: tuple[Choice, ...] = Field((), description="Empty if the answer is typed.")
    multiple: bool = False
    suggested: str | None = None

    def with_hint(self) -> str:
        values = [choice.value for choice in self.choices]
        example = "COLUMN" if self.key.startswith("columns.") else "|".join(values[:12]) or "VALUE"
        setting = f"{self.key}={example}"
        if any(mark in self.key for mark in " ()'&;<>$"):
            setting = f'"{setting}"'
        return f"{self.text} [--read {setting}]"


def choices(labels: dict[str, str] | Iterable[str]) -> tuple[Choice, ...]:
    named = labels if isinstance(labels, dict) else {label: label for label in labels}
    return tuple(Choice(value=value, label=label) for value, label in named.items())


class UnclearFileError(SerendipError):
    """The file can be read once these questions are answered."""

    def __init__(self, source: Source, questions: Sequence[Question]) -> None:
        super().__init__(source, questions)
        self.source = source
        self.questions = tuple(questions)

    def __str__(self) -> str:
        lines = [question.with_hint() for question in self.questions[:_QUESTIONS_IN_A_MESSAGE]]
        if more := len(self.questions) - len(lines):
            lines.append(f"And {more} more; `serendip inspect` lists them all.")
        return f"{self.source}: " + "\n  ".join(lines)
