"""Recruiting platforms, which send people with an id and take them back by URL."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from serendip.design.fieldwork import Panel
from serendip.errors import SerendipError
from serendip.infra.site import Site
from serendip.participation.consent import Arrival
from serendip.participation.person import secret_of
from serendip.studies.study import Study

# Braces and percent signs are what is left of a placeholder that the panel did not fill in.
_ID = re.compile(r"[^\s{}%\[\]\x00-\x1f]{1,200}")


class UnreadableIdError(SerendipError):
    pass


def prolific(complete_code: str, no_consent_code: str = "", screen_out_code: str = "") -> Panel:
    def url(code: str) -> str:
        return f"https://app.prolific.com/submissions/complete?cc={quote(code.strip(), safe='')}"

    return Panel(
        name="prolific",
        id_parameter="PROLIFIC_PID",
        study_parameter="STUDY_ID",
        submission_parameter="SESSION_ID",
        complete_url=url(complete_code),
        no_consent_url=url(no_consent_code) if no_consent_code.strip() else None,
        screen_out_url=url(screen_out_code) if screen_out_code.strip() else None,
    )


def panel_link(study: Study) -> str | None:
    """The path to give to the panel, with a placeholder for each value that it fills in."""
    panel = study.design.recruiting.panel
    if panel is None:
        return None
    names = filter(None, (panel.id_parameter, panel.study_parameter, panel.submission_parameter))
    placeholder = "{{%NAME%}}" if panel.name == "prolific" else "{NAME}"
    return f"{study.path}?" + "&".join(f"{name}={placeholder.replace('NAME', name)}" for name in names)


def panel_arrival(site: Site, study: Study, query: Mapping[str, str], nonce: str) -> Arrival | None:
    """None for a link that is not the panel's.

    A panel id is no secret. What proves who someone is, is the panel's submission id, or without one
    the consent form that they were given.
    """
    panel = study.design.recruiting.panel
    if panel is None or panel.id_parameter not in query:
        return None
    panel_id = _value(query, panel.id_parameter)
    if panel_id is None:
        raise UnreadableIdError(f"The link has no usable {panel.id_parameter}.")
    proof = site.signer.digest("panel proof", _value(query, panel.submission_parameter) or nonce)[:32]
    secret = secret_of(site, study.id, "panel", panel_id)
    return Arrival("panel", secret, panel_id, _value(query, panel.study_parameter), proof)


def return_url(template: str | None, panel_id: str | None) -> str | None:
    return template.replace("{id}", quote(panel_id, safe="")) if template and panel_id else None


def _value(query: Mapping[str, str], name: str | None) -> str | None:
    text = query.get(name, "").strip() if name else ""
    return text if _ID.fullmatch(text) else None
