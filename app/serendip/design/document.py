"""A design as data: checked on the way in, as TOML on the way out, and frozen at launch."""

import hashlib
import json
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from serendip.design.study import StudyDesign
from serendip.design.values import explain
from serendip.errors import SerendipError, TooLargeError
from serendip.translations import ENGLISH, catalog

MAX_DESIGN_CHARACTERS = 1_000_000
_WORDING_KEYS = {"text", "title", "intro", "anchors", "consent", "debriefing", "lottery"}


def design_from_data(data: Any) -> StudyDesign:
    try:
        return StudyDesign.model_validate(data)
    except ValidationError as error:
        raise SerendipError(f"The design is not valid: {explain(error)}.") from error


def design_to_data(design: StudyDesign) -> dict[str, Any]:
    return design.model_dump(mode="json", exclude_none=True)


def revise(design: StudyDesign, **changes: Any) -> StudyDesign:
    """A copy with these fields replaced and, unlike Pydantic's `model_copy`, checked again."""
    return design_from_data(design_to_data(design) | changes)


def design_from_toml(text: str) -> StudyDesign:
    if len(text) > MAX_DESIGN_CHARACTERS:
        raise TooLargeError(f"A design may have at most {MAX_DESIGN_CHARACTERS:,} characters.")
    try:
        return design_from_data(tomllib.loads(text.removeprefix("\ufeff")))
    except tomllib.TOMLDecodeError as error:
        raise SerendipError(f"The design is not valid TOML: {error}.") from error
    except RecursionError as error:
        raise SerendipError("The design is nested too deeply.") from error


def read_design(path: Path) -> StudyDesign:
    try:
        with path.open(encoding="utf-8") as file:
            return design_from_toml(file.read(MAX_DESIGN_CHARACTERS + 1))
    except UnicodeDecodeError as error:
        raise SerendipError(
            f"{path.name} is not UTF-8 text, which TOML requires. Save it as UTF-8."
        ) from error


def design_to_toml(design: StudyDesign) -> str:
    import tomli_w

    def shorten(wording: dict[str, str]) -> Any:
        return wording[ENGLISH] if list(wording) == [ENGLISH] else wording

    return tomli_w.dumps(_map_wording(design_to_data(design), shorten), multiline_strings=True)


def with_translations(design: StudyDesign) -> StudyDesign:
    """The design with built-in translations written into it, so that no later release can reword it."""

    def complete(wording: dict[str, str]) -> dict[str, str]:
        built_in = {
            language: catalog(language).get(wording.get(ENGLISH, "")) for language in design.languages
        }
        return {language: text for language, text in built_in.items() if text} | wording

    return design_from_data(_map_wording(design_to_data(design), complete))


def design_hash(design: StudyDesign) -> str:
    canonical = json.dumps(design_to_data(design), sort_keys=True, ensure_ascii=False, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


def _map_wording(data: Any, change: Any, is_wording: bool = False) -> Any:
    if isinstance(data, list):
        return [_map_wording(entry, change, is_wording) for entry in data]
    if not isinstance(data, dict):
        return data
    if is_wording:
        return change(data)
    return {key: _map_wording(value, change, key in _WORDING_KEYS) for key, value in data.items()}
