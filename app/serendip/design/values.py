"""The building blocks of a design: names, wording and the base of every value."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

from serendip.translations import ENGLISH, translate


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,47}$")]
"""Safe as a column, form field, lavaan variable and SPSS name."""

Language = Annotated[str, StringConstraints(pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,2}$")]
Label = Annotated[str, StringConstraints(max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Prose = Annotated[str, StringConstraints(max_length=20_000, pattern=r"^[^\x00-\x08\x0b\x0c\x0e-\x1f]*$")]
WebAddress = Annotated[
    str, StringConstraints(max_length=2000, pattern=r"^https?://[^\s\x00-\x1f/][^\s\x00-\x1f]*$")
]
Origin = Annotated[str, StringConstraints(max_length=260, pattern=r"^https?://[A-Za-z0-9.-]+(:[0-9]{1,5})?$")]


def _plain_text_is_english(value: Any) -> Any:
    return {ENGLISH: value} if isinstance(value, str) else value


Wording = Annotated[dict[Language, Prose], Field(min_length=1), BeforeValidator(_plain_text_is_english)]
"""One text in one or more languages."""


def english(text: str) -> Wording:
    return {ENGLISH: text}


def in_language(wording: Wording, language: str = ENGLISH) -> str:
    """The study's own text for the language, else the built-in translation, else what there is."""
    if language in wording:
        return wording[language]
    if ENGLISH in wording:
        return translate(wording[ENGLISH], language)
    return next(iter(wording.values()))


def require_distinct(names: Iterable[str], what: str) -> None:
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise ValueError(f"the {what} '{repeated[0]}' is used more than once")


def explain(error: ValidationError) -> str:
    """Pydantic's findings as one line for the person who wrote the design."""
    findings = []
    for finding in error.errors()[:5]:
        place = " > ".join(str(part + 1 if isinstance(part, int) else part) for part in finding["loc"])
        message = finding["msg"].removeprefix("Value error, ")
        findings.append(f"{place}: {message}" if place else message)
    return "; ".join(findings)
