"""Reading a posted form, and showing it again with what was typed and what is wrong."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData

from serendip.errors import ForbiddenError, SerendipError
from serendip.web.admin.findings import in_plain_words

Model = TypeVar("Model", bound=BaseModel)


class FormError(SerendipError):
    """Messages by the name of the field that each is about."""

    def __init__(self, messages: Mapping[str, str]) -> None:
        super().__init__(" ".join(messages.values()))
        self.messages = dict(messages)


@contextmanager
def blame(name: str, kind: type[SerendipError] = SerendipError) -> Iterator[None]:
    """Shows a failure of this kind beside the named field."""
    try:
        yield
    except (FormError, ForbiddenError):
        raise
    except kind as error:
        raise FormError({name: str(error)}) from error


def text(form: FormData, name: str) -> str:
    """As typed, but for the space around it and the line ends that browsers send."""
    return str(form.get(name, "")).replace("\r\n", "\n").strip()


def texts(form: FormData, name: str) -> list[str]:
    return [str(value) for value in form.getlist(name)]


def lines(form: FormData, name: str) -> list[str]:
    return [line.strip() for line in text(form, name).splitlines() if line.strip()]


def filled(form: FormData, *names: str) -> dict[str, Any]:
    """The fields that are not blank, so that a blank one takes its default."""
    return {name: text(form, name) for name in names if text(form, name)}


def ticks(form: FormData, *names: str) -> dict[str, bool]:
    return {name: name in form for name in names}


def checked(form: FormData, model: type[Model], values: Mapping[str, Any]) -> Model:
    """The validated value. Each finding goes to the innermost field of the form that its place names."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        fields, messages = {*form, *texts(form, "shown")}, dict[str, str]()
        for finding in error.errors():
            name = next((str(part) for part in reversed(finding["loc"]) if part in fields), "")
            messages.setdefault(name, in_plain_words(finding))
        raise FormError(messages) from error


@dataclass(frozen=True)
class FormState:
    """What the field macros draw from. After a failure, what was posted wins over what is stored."""

    posted: FormData = field(default_factory=FormData)
    errors: Mapping[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    """Filled as the fields are drawn, so that the error summary can name them."""

    def labelled(self, name: str, label: str) -> str:
        self.labels[name] = label
        return label

    def value(self, name: str, stored: Any) -> str:
        value = self.posted.get(name, stored)
        if isinstance(value, float) and value.is_integer():
            return str(int(value))
        return str(value) if isinstance(value, str | int | float) else ""

    def ticked(self, name: str, stored: Any) -> list[str]:
        # A browser sends nothing for an unticked box, so each group also posts its name as `shown`.
        if name in self.posted.getlist("shown"):
            return texts(self.posted, name)
        values = [stored] if stored is None or isinstance(stored, str | int) else stored
        return ["" if value is None else str(value) for value in values]
