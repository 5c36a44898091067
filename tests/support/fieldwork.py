"""Designs, links and stored rows for tests of taking part."""

from sqlalchemy import select

from serendip.accounts.actor import OPERATOR
from serendip.design.paper import paper_design
from serendip.design.study import StudyDesign
from serendip.infra.schema import all_tables
from serendip.participation.invitations import Invitee, invite
from serendip.participation.tables import participants
from serendip.participation.tally import read_tally

OWN_PAGE = {
    "name": "own",
    "title": {"en": "A few more", "zh-Hans": "还有几个问题"},
    "intro": "First paragraph.\n\nSecond paragraph.",
    "questions": [
        {"kind": "likert", "name": "check", "text": "Choose “2”.", "anchors": list("1234567"), "expected": 2},
        {"kind": "number", "name": "budget", "text": "Your budget?", "maximum": 99.5, "whole": False},
        {"kind": "text", "name": "remark", "text": "Anything else?", "max_length": 40},
        {
            "kind": "choice",
            "name": "device",
            "text": "What do you shop on?",
            "options": [{"value": "phone", "text": "A phone"}, {"value": "laptop", "text": "A laptop"}],
        },
    ],
}


def design_with(*, more_pages=(), tipi=False, **changes):
    """The paper's design. A dict is merged into that section; anything else replaces it."""
    data = paper_design(tipi=tipi).model_dump()
    for name, value in changes.items():
        data[name] = data[name] | value if isinstance(value, dict) else value
    return StudyDesign.model_validate(data | {"pages": [*data["pages"], *more_pages]})


def invitation(site, study, user_id="u001", clicks=(), **options):
    return invite(site, OPERATOR, study, [Invitee(user_id, clicks)], **options)[0].path


def people(site):
    with site.db.read() as connection:
        return connection.execute(select(participants).order_by(participants.c.id)).all()


def tally_of(site, study):
    with site.db.read() as connection:
        return read_tally(connection, study.id)


def whole_database(site, *, but=("items",)):
    """Every table's rows as one text."""
    with site.db.read() as connection:
        tables = [table for table in all_tables().sorted_tables if table.name not in but]
        return "\n".join(f"{t.name} {tuple(row)}" for t in tables for row in connection.execute(select(t)))
