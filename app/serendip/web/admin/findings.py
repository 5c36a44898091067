"""Pydantic's findings, worded for someone who filled in a form."""

from collections.abc import Mapping
from typing import Any, get_args

from serendip.design.fieldwork import Parameter
from serendip.design.values import Language, Name, Origin, WebAddress

_REQUIRED = "Fill this in."
_BY_TYPE = {
    "missing": _REQUIRED,
    "string_too_short": _REQUIRED,
    "string_too_long": "Use at most {max_length:,} characters.",
    "too_short": "At least {min_length} needed.",
    "too_long": "At most {max_length} allowed.",
    "int_parsing": "Enter a whole number.",
    "float_parsing": "Enter a number.",
    "finite_number": "Enter a number.",
    "greater_than": "Enter a number above {gt:,.10g}.",
    "greater_than_equal": "Enter {ge:,.10g} or more.",
    "less_than": "Enter a number below {lt:,.10g}.",
    "less_than_equal": "Enter {le:,.10g} or less.",
    "literal_error": "Choose one of the options.",
}
_BY_PATTERN = {
    get_args(kind)[1].pattern: advice
    for kind, advice in (
        (Name, "use up to 48 small letters, digits and underscores, starting with a letter"),
        (Language, "write a language tag such as de or pt-BR"),
        (Origin, "write a site's address such as https://shop.example.com"),
        (WebAddress, "write a full address that starts with https://"),
        (Parameter, "write the parameter's name alone, such as pid"),
    )
}


def in_plain_words(finding: Mapping[str, Any]) -> str:
    context = finding.get("ctx", {})
    if finding["type"] == "string_pattern_mismatch":
        advice = _BY_PATTERN.get(context["pattern"])
        if advice is None:
            return "Remove the tab or other control character."
        return f"'{finding['input'][:60]}' will not do: {advice}."
    if finding["type"] in _BY_TYPE:
        return _BY_TYPE[finding["type"]].format(**context)
    return as_sentence(finding["msg"].removeprefix("Value error, "))


def as_sentence(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:].removesuffix(".") + "."
