"""A text in several languages as form fields: one for the main language, and one for each translation."""

from collections.abc import Sequence
from typing import NamedTuple

from starlette.datastructures import FormData

from serendip.design.study import StudyDesign
from serendip.design.untranslated import built_in, lacking
from serendip.design.values import Wording, in_language
from serendip.web.admin.forms import FormError, lines, text


class Box(NamedTuple):
    field: str
    language: str
    value: str
    built_in: str
    """What is shown if the box stays empty."""
    is_missing: bool


def boxes(design: StudyDesign, name: str, stored: Sequence[Wording | None]) -> list[Box]:
    """For one text, or for a list that has one text a line. The main language comes first."""
    wordings = [wording for wording in stored if wording]
    found = []
    for field, language in _fields(design, name, wordings).items():
        supplied = [built_in(wording, language) for wording in wordings]
        has_own = any(_is_own(wording, language) for wording in wordings)
        value = _joined([in_language(wording, language) for wording in wordings]) if has_own else ""
        default = _joined(supplied) if all(supplied) else ""
        found.append(Box(field, language, value, default, bool(lacking(wordings, [language]))))
    return found


def read_wording(form: FormData, design: StudyDesign, name: str, stored: Wording | None) -> Wording | None:
    fields = _fields(design, name, [stored] if stored else [])
    return {language: text(form, field) for field, language in fields.items() if text(form, field)} or None


def required_wording(form: FormData, design: StudyDesign, name: str, stored: Wording | None) -> Wording:
    if wording := read_wording(form, design, name, stored):
        return wording
    raise FormError({name: "Fill this in."})


def read_list(form: FormData, design: StudyDesign, name: str, stored: Sequence[Wording]) -> list[Wording]:
    """One text a line, in the same order in every language."""
    wordings: list[Wording] = [{} for _ in lines(form, name)]
    for field, language in _fields(design, name, stored).items():
        if typed := lines(form, field):
            if len(typed) != len(wordings):
                raise FormError({field: f"This needs {len(wordings)} lines, like the main language."})
            # A list that is translated in part shows the other lines as participants get them.
            stand_ins = {in_language(each, language) for each in stored if language not in each}
            for wording, line in zip(wordings, typed, strict=True):
                if field == name or line not in stand_ins:
                    wording[language] = line
    return wordings


def _fields(design: StudyDesign, name: str, stored: Sequence[Wording]) -> dict[str, str]:
    def is_written(language: str) -> bool:
        return all(_is_own(each, language) for each in stored)

    languages = dict.fromkeys([*design.languages, *(language for each in stored for language in each)])
    main = next(filter(is_written, languages), design.languages[0])
    return {name: main} | {f"{name}.{language}": language for language in languages if language != main}


def _is_own(wording: Wording, language: str) -> bool:
    """A copy of the built-in translation is not, or it would outlive a new English text."""
    return language in wording and wording[language] != built_in(wording, language)


def _joined(texts: Sequence[str]) -> str:
    return texts[0] if len(texts) == 1 else "\n".join(" ".join(each.split()) for each in texts)
