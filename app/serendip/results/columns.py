"""Which columns a study's response table and its exports have, and in what order."""

from sqlalchemy import Connection, select

from serendip.design.columns import MEASURE_PREFIX, PAGE_ORDER_PREFIX, PAGE_SECONDS_PREFIX, RECORD_COLUMNS
from serendip.design.questionnaire import Likert, Number
from serendip.infra.site import Site
from serendip.participation.steps import step_names
from serendip.participation.tables import participants
from serendip.studies.study import Study

_LEADING = ("participant", "algorithm", "finished")
_SCREENING = ("exclusion", "outlier")


def stored_columns(connection: Connection, study: Study, identify: bool) -> dict[str, str]:
    """Each with its kind: text, number, flag or time."""
    design = study.design
    kinds: dict[str, str] = {name: RECORD_COLUMNS[name].kind for name in _LEADING}
    for name, question in design.questions.items():
        kinds[name] = "number" if isinstance(question, Likert | Number) else "text"
    for name, column in RECORD_COLUMNS.items():
        if name not in _SCREENING and (identify or not column.identifying):
            kinds[name] = column.kind
    kinds |= {PAGE_SECONDS_PREFIX + step: "number" for step in step_names(design) if step != "complete"}
    kinds |= {PAGE_ORDER_PREFIX + page.name: "text" for page in design.pages if page.shuffle}
    return kinds | {MEASURE_PREFIX + name: "number" for name in _measures(connection, study)}


def exported_columns(study: Study, stored: list[str]) -> list[str]:
    """An export adds the screening flags at the front, and the scored scales after the answers."""
    answers_end = len(_LEADING) + len(study.design.questions)
    scales = [scale.name for scale in study.design.scales]
    return [*_LEADING, *_SCREENING, *stored[len(_LEADING) : answers_end], *scales, *stored[answers_end:]]


def codebook_columns(site: Site, study: Study) -> list[str]:
    with site.db.read() as connection:
        return exported_columns(study, list(stored_columns(connection, study, identify=True)))


def _measures(connection: Connection, study: Study) -> list[str]:
    """Every recommendation is stored with the same ones."""
    measured = (participants.c.study_id == study.id) & participants.c.measures.is_not(None)
    query = select(participants.c.measures).where(measured).order_by(participants.c.id).limit(1)
    return list(connection.scalar(query) or ())
