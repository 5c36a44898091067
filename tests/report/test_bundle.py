import io
import json
import subprocess
import zipfile

import pandas as pd
import pytest

from serendip.design.document import design_from_toml
from serendip.errors import ConflictError
from serendip.report.bundle.r_script import r_value
from serendip.report.formats import render
from tests.report.reading import members
from tests.report.studies import fielded, latent, own_design, small
from tests.support.outside import rscript, run_serendip


def unpack(case, folder):
    with zipfile.ZipFile(io.BytesIO(case.file("zip"))) as archive:
        archive.extractall(folder)


def run_r(folder, *arguments):
    command = [rscript("lavaan", "jsonlite"), "analysis.R", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def leaves(tree, place=()):
    if isinstance(tree, dict):
        return {
            key: value
            for name, branch in tree.items()
            for key, value in leaves(branch, (*place, name)).items()
        }
    return {place: tree}


def data_of(case):
    return pd.read_csv(io.StringIO(members(case.file("zip"))["data.csv"]))


@pytest.mark.parametrize(
    ("make", "sections"),
    [
        (fielded, {"path_model", "hypothesised_model", "moderation", "multi_group", "comparison", "revisit"}),
        (latent, {"path_model", "moderation", "multi_group", "comparison", "scales"}),
        (own_design, {"path_model", "moderation", "multi_group", "comparison", "scales"}),
        (lambda: small(3), {"sample"}),
    ],
    ids=["paper", "latent", "own design", "three responses"],
)
def test_the_r_script_reproduces_the_report(tmp_path, make, sections):
    unpack(make(), tmp_path)
    done = run_r(tmp_path)
    assert done.returncode == 0, done.stderr
    from_r = json.loads((tmp_path / "r-results.json").read_text())
    assert sections <= set(from_r)
    ours = leaves(make().analysis)
    theirs = {place: value for place, value in leaves(from_r).items() if value is not None}
    assert {place: ours[place] for place in theirs} == pytest.approx(theirs, rel=1e-3, abs=1e-3)


def test_the_r_script_fails_when_a_number_differs(tmp_path):
    unpack(own_design(), tmp_path)
    report = json.loads((tmp_path / "report.json").read_text("utf-8"))
    report["path_model"]["paths"]["fun -> trust"]["estimate"] += 0.01
    (tmp_path / "report.json").write_text(json.dumps(report))
    done = run_r(tmp_path)
    assert done.returncode == 1
    assert "path_model / paths / fun -> trust / estimate" in done.stderr


def test_any_text_reaches_r_as_the_same_string():
    text = 'a"); stop("x") # \\ 惊喜 \U0001f600\n'
    script = f"cat(utf8ToInt({r_value(text)}))"
    done = subprocess.run([rscript(), "-"], input=script, capture_output=True, text=True, check=True)
    assert done.stdout.split() == [str(ord(character)) for character in text]


def test_the_data_and_the_design_give_the_same_report_again(tmp_path):
    unpack(fielded(), tmp_path)
    run_serendip("analyze", "data.csv", "--design", "design.toml", "--out", "again.json", cwd=tmp_path)
    again, first = json.loads((tmp_path / "again.json").read_text("utf-8")), fielded().analysis
    assert again["simulated"] is True
    assert again["sample"]["analysed"] == first["sample"]["analysed"]
    assert again["sample"]["excluded"]["duplicate"] == first["sample"]["excluded"]["duplicate"] == 1
    for section in ("path_model", "moderation", "comparison", "revisit", "fallback", "arm_effects"):
        assert again[section] == first[section]


def test_only_allowed_columns_are_published():
    assert list(data_of(fielded())) == [
        "participant",
        "algorithm",
        *(statement.name for statement in fielded().design.statements),
        "age_band",
        "gender",
        *(f"cei_{number}" for number in range(1, 11)),
        *("finished", "fallback", "revisited", "purchased", "opened_item", "history_source"),
        *("manual_exclusion", "exclusion", "outlier", "simulated"),
    ]
    assert not {"remark", "postcode"} & set(data_of(own_design()))


@pytest.mark.parametrize("make", [fielded, own_design])
def test_no_id_item_free_text_or_service_key_is_anywhere_in_the_bundle(make):
    files = members(make().file("zip"))
    assert set(files) == {
        "README.txt",
        "data.csv",
        "codebook.csv",
        "design.toml",
        "report.json",
        "analysis.R",
    }
    assert [name for name, text in files.items() if "secret" in text] == []
    assert "postcode" not in json.loads(files["report.json"])["descriptives"]
    assert design_from_toml(files["design.toml"]).analysis == make().design.analysis


def test_ids_are_fresh_ages_banded_and_columns_explained():
    data, given = data_of(fielded()), fielded().responses
    assert data["participant"].duplicated().tolist() == given["participant"].duplicated().tolist()
    assert set(data["age_band"][given["age"].between(20, 29)]) == {"20 to 29"}
    assert set(data["age_band"][given["age"] < 20]) == {"under 20"}
    codebook = pd.read_csv(io.StringIO(members(fielded().file("zip"))["codebook.csv"]))
    assert list(codebook.iloc[:, 0]) == list(data)


def test_other_responses_than_those_analysed_are_refused():
    case = small()
    with pytest.raises(ConflictError, match="not the responses"):
        render("zip", case.analysis, case.design, case.facts, case.responses.head(50))
