"""One request, read whole so that the rest can run in a thread."""

from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from starlette.datastructures import ImmutableMultiDict
from starlette.exceptions import HTTPException
from starlette.requests import Request

from serendip.design.study import StudyDesign
from serendip.infra.site import Site
from serendip.translations import available_languages
from serendip.web.survey.languages import best_language

_MAX_FIELDS = 500
_NOTHING: ImmutableMultiDict[str, str] = ImmutableMultiDict()


@dataclass
class Visit:
    site: Site
    request: Request
    form: ImmutableMultiDict[str, str] = field(default_factory=lambda: _NOTHING)
    design: StudyDesign | None = None
    """Set once the study is known. It decides the languages, and who may frame the page."""
    recorded_language: str | None = None
    previewing: bool = False

    def header(self, name: bytes) -> str:
        """The first of that name, or nothing."""
        for key, value in self.request.scope["headers"]:
            if key == name:
                return str(value.decode("latin-1"))
        return ""

    @property
    def is_post(self) -> bool:
        return self.request.method == "POST"

    @property
    def query(self) -> ImmutableMultiDict[str, str]:
        return self.request.query_params if self.request.scope["query_string"] else _NOTHING

    @property
    def slug(self) -> str:
        return str(self.request.path_params.get("study", ""))

    @property
    def languages(self) -> tuple[str, ...]:
        return self.design.languages if self.design else available_languages()

    @property
    def language(self) -> str:
        offered = self.languages
        chosen = self.form.get("_lang") if self.is_post else None
        asked = self.query.get("lang") if self.request.scope["query_string"] else None
        for wish in (chosen, asked, self.recorded_language):
            if wish is not None and wish in offered:
                return wish
        return best_language(self.header(b"accept-language")[:200], offered)


async def read_form(request: Request) -> ImmutableMultiDict[str, str]:
    body = (await request.body()).decode(errors="replace")
    try:
        return ImmutableMultiDict(parse_qsl(body, keep_blank_values=True, max_num_fields=_MAX_FIELDS))
    except ValueError:
        raise HTTPException(413) from None
