import io
import json

import pandas as pd
import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from serendip.accounts.actor import OPERATOR
from serendip.accounts.tables import audit_log
from serendip.cli import build_app
from serendip.design.document import design_to_toml
from serendip.participation.invitations import Invitee, invite
from serendip.results import table
from serendip.results.columns import codebook_columns
from serendip.results.downloads import exported_responses
from serendip.results.plans import with_changes
from serendip.results.responses import exclude_response
from serendip.results.storage import Download
from serendip.stats.screening import screen
from tests.support.participant import take_survey
from tests.support.responses import (
    add_responses,
    answered_study,
    export,
    made_up,
    quick_design,
    report_json,
    stored_files,
)
from tests.support.shop import USERS
from tests.support.study import open_study

ABOUT_THE_SOURCE = {"facts"}


def read(content):
    return pd.read_csv(io.BytesIO(content), dtype={"participant": str})


def eventful_study(site):
    """Every screening rule leaves someone out."""
    design = with_changes(quick_design(), {"screening": {"minimum_seconds": 85, "outliers": "p001"}})
    study = answered_study(site, 160, design)
    odd = made_up(design, 2, seed=2)
    odd[[statement.name for statement in design.statements]] = [1.0, 5, 1, 5, 1, 5, 1, 1, 5]
    add_responses(site, study, odd)
    exclude_response(
        site, OPERATOR, study, table.response_table(site, study)["participant"][0], "=Staff 惊喜"
    )
    return study


@pytest.mark.both_databases
def test_an_export_has_the_reports_flags_and_scored_scales(site, monkeypatch):
    monkeypatch.setattr(table, "CHUNK_ROWS", 50)
    study = eventful_study(site)
    rows, sample = read(export(site, study)), report_json(site, study)["sample"]
    assert rows["exclusion"].value_counts().to_dict() == {k: n for k, n in sample["excluded"].items() if n}
    all_at_once = screen(table.response_table(site, study), study.design)
    assert {"too_fast", "outlier", "manual"} < set(all_at_once["exclusion"])
    pd.testing.assert_frame_equal(rows[["exclusion", "outlier"]], all_at_once)
    assert rows["exclusion"].isna().sum() == sample["analysed"]
    assert (rows["rec_diversity"] == 6 - rows["rec_similarity"]).all()
    curiosity = rows[[f"cei_{n}" for n in range(1, 11)]].mean(axis=1, skipna=False)
    pd.testing.assert_series_equal(rows["curiosity"], curiosity, check_names=False)
    assert (rows["simulated"] == 1).all()
    assert [*rows.columns] == [name for name in codebook_columns(site, study) if name != "external_id"]


@pytest.mark.parametrize("format", ["csv", "xlsx", "sav", "parquet"])
def test_an_export_read_back_gives_the_studys_report(site, tmp_path, format):
    study = eventful_study(site)
    file, design, out = tmp_path / f"responses.{format}", tmp_path / "design.toml", tmp_path / "report.json"
    file.write_bytes(export(site, study, format))
    design.write_text(design_to_toml(study.design), "utf-8")
    arguments = ["analyze", str(file), "--design", str(design), "--out", str(out)]
    assert CliRunner().invoke(build_app(), arguments, catch_exceptions=False).exit_code == 0

    read_back, own = json.loads(out.read_bytes()), report_json(site, study)
    assert {"path_model", "comparison", "revisit", "moderation"} <= own.keys()
    assert read_back.keys() == own.keys()
    for section in own.keys() - ABOUT_THE_SOURCE:
        assert read_back[section] == own[section], section


@pytest.mark.both_databases
def test_ids_come_only_when_asked_for_and_secrets_never(site, client):
    ethics = {"consent": "Please.", "debriefing": "Thanks.", "lottery": "A prize."}
    study = open_study(site, quick_design(ethics=ethics))
    last = take_survey(client, invite(site, OPERATOR, study, [Invitee(USERS[3])])[0].path)
    assert last.submit(contact="winner@example.org").status == 200

    plain, identified = (export(site, study, identify=identify).decode() for identify in (False, True))
    assert USERS[3] not in plain
    assert read(identified.encode())["external_id"].tolist() == [USERS[3]]
    for secret in ("winner@example.org", last.url.rpartition("/")[2]):
        assert secret not in plain + identified
    with site.db.read() as connection:
        logged = connection.scalars(
            select(audit_log.c.detail).where(audit_log.c.action == "responses.export")
        )
        assert sorted(logged) == ["As csv", "As csv, with shop and panel ids"]


@pytest.mark.both_databases
def test_an_export_is_kept_until_the_data_changes(site):
    study = answered_study(site, 4)
    export(site, study)
    again = exported_responses(site, OPERATOR, study, "csv", identify=False)()
    assert isinstance(again, Download)
    assert again.name == "study-simulated-responses.csv"
    again.file.close()

    add_responses(site, study, made_up(study.design, 2))
    assert len(read(export(site, study))) == 6
    assert len(stored_files(site)) == 1


@pytest.mark.parametrize("format", ["csv", "xlsx", "sav", "parquet"])
def test_a_study_without_responses_exports_its_columns(site, format):
    assert export(site, open_study(site), format)
