import io
import zipfile

import pytest

from serendip.accounts.actor import OPERATOR
from serendip.infra.schema import now
from serendip.participation.events import Event, record_events
from serendip.participation.lottery import draw_lottery
from tests.support.fieldwork import OWN_PAGE, design_with, invitation, people, tally_of, whole_database
from tests.support.participant import open_screen, take_survey
from tests.support.study import open_study

DESIGN = design_with(more_pages=[OWN_PAGE], ethics={"lottery": "A voucher."}, analysis={"bootstrap": 0})


def unpacked(content):
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(unpacked(archive.read(name)) for name in archive.namelist())


@pytest.mark.both_databases
def test_nothing_of_a_withdrawn_person_is_left_in_a_table_a_file_or_an_export(site, client, api, worker):
    study = open_study(site, DESIGN)
    take_survey(client, study.path, {"remark": "I am staying"})
    link = invitation(site, study, "leaver-4711")
    end = take_survey(client, link, {"remark": "my private remark", "pick": ["i095", "i071", "i047"]})
    end.submit(contact="leaver@example.org")
    draw_lottery(site, OPERATOR, study, 1)
    record_events(site, study, [Event("leaver-4711", people(site)[1].item_ids[0], "click", now())])
    api.put(
        f"/studies/study/responses/{end.code}/exclusion", json={"reason": "told us a secret"}
    ).raise_for_status()
    traces = ["leaver-4711", "my private remark", "leaver@example.org", "told us a secret", "'i095', 'i071'"]

    def everything():
        names = ["responses.csv?identities=true", "responses.xlsx?identities=true", "responses", "summary"]
        names += ["report.zip"] if site.db.is_sqlite else []  # slow, and the same on either database
        exports = [api.get(f"/studies/study/{name}").raise_for_status().content for name in names]
        return b"".join(map(unpacked, exports)) + whole_database(site).encode()

    def on_disk():
        return b"".join(
            unpacked(path.read_bytes()) for path in site.settings.data_dir.rglob("*") if path.is_file()
        )

    before = everything()
    assert all(trace.encode() in before for trace in traces)
    assert b"my private remark" in on_disk()

    asked = open_screen(client, f"{end.url}/withdraw")
    assert len(people(site)) == 2
    assert [asked.submit().step for _ in range(2)] == ["withdrawn"] * 2

    after = on_disk() + everything()
    assert [trace for trace in traces if trace.encode() in after] == []
    assert b"I am staying" in after
    assert [line.split()[0] for line in whole_database(site).splitlines() if end.code in line] == [
        "spent_codes"
    ]
    assert "\nevents " not in whole_database(site)
    tally = tally_of(site, study)
    assert (tally.started, tally.finished, tally.withdrawn) == (1, 1, 1)


def test_a_withdrawn_invitation_is_spent(site, client):
    study = open_study(site)
    consent = open_screen(client, invitation(site, study))
    page = consent.submit()
    open_screen(client, f"{page.url}/withdraw").submit()
    again = invitation(site, study, clicks=[("sent-later", now())])
    assert consent.submit().step == page.submit(**page.filled()).step == "withdrawn"
    assert open_screen(client, again).step == "withdrawn"
    assert people(site) == []
    assert "sent-later" not in whole_database(site)
