import csv
import io
import json
import os
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from serendip.design.paper import paper_design
from serendip.design.questionnaire import Choice, FreeText, Likert, Option, Page
from serendip.tabular.codebook import codebook_csv
from serendip.tabular.export import MEDIA_TYPES, csv_pieces, write_responses
from serendip.tabular.formulas import guarded, unguarded
from serendip.tabular.options import Source
from serendip.tabular.responses import read_responses
from tests.support.outside import rscript

_COMMENT = Page(name="end", title="End", questions=(FreeText(name="comment", text="Anything else?"),))
DESIGN = paper_design().model_copy(update={"pages": (*paper_design().pages, _COMMENT)})
COMMENTS = [None, "=1+1", "'=kept", '很惊喜, "really"\nyes', "NA", "<r>&</r>", "-1"]


@pytest.fixture
def table():
    random = np.random.default_rng(1)
    answers = {statement.name: random.integers(1, 6, 7).astype(float) for statement in DESIGN.statements}
    answers["novelty"][0] = np.nan
    return pd.DataFrame(
        {
            "participant": ["007", "-Ab_c", "3", "4", "5", "6", "7"],
            "algorithm": [None, "ser_cf", "hot", "nov_cf", "rel_cf", "own", "hot"],
            **answers,
            "gender": [None, "female", "male", "other", None, "male", "male"],
            "comment": COMMENTS,
            "finished_at": pd.to_datetime([None, *["2024-03-05 10:15:00.25"] * 6], utc=True).as_unit("us"),
            "duration": [np.nan, 1.234, 100.125, 2, 1e-7, 5, 12.345],
            "simulated": 1.0,
            "seconds_cei": 12.345,
        }
    )


def exported(table, kind, folder):
    scored = table.assign(rec_diversity=6 - table["rec_similarity"], curiosity=2.5)
    write_responses([scored[:1].astype(object), scored[1:]], DESIGN, kind, folder / f"responses.{kind}")
    return folder / f"responses.{kind}"


@pytest.mark.parametrize("kind", MEDIA_TYPES)
def test_every_export_reads_back_unchanged(table, kind, tmp_path):
    responses = read_responses(Source(exported(table, kind, tmp_path)), DESIGN)
    pd.testing.assert_frame_equal(responses.table, table, check_exact=True)
    assert (responses.simulated, responses.notes) == (True, ())


@pytest.mark.parametrize("kind", MEDIA_TYPES)
def test_a_study_with_no_responses_exports_its_columns(table, kind, tmp_path):
    read = read_responses(Source(exported(table[:0], kind, tmp_path)), DESIGN).table
    assert (list(read), len(read)) == (list(table), 0)


@pytest.mark.parametrize("kind", MEDIA_TYPES)
def test_anchors_that_are_numbers_and_labels_that_look_alike_read_back(table, kind, tmp_path):
    grades = (
        Option(value="plus", text="A+"),
        Option(value="minus", text="A-"),
        Option(value="none", text="1"),
    )
    questions = (
        Likert(name="nps", text="Would you recommend us?", anchors=[str(n) for n in range(11)]),
        Choice(name="not", text="Your grade", options=grades),
    )
    design = DESIGN.model_copy(
        update={"pages": (*DESIGN.pages, Page(name="more", title="More", questions=questions))}
    )
    table = table[:3].assign(**{"nps": [2.0, 11, 5], "not": ["plus", "minus", "none"]})
    write_responses([table], design, kind, tmp_path / "saved")
    pd.testing.assert_frame_equal(
        read_responses(Source(tmp_path / "saved"), design).table, table, check_like=True
    )


def test_no_cell_is_a_formula(table, tmp_path):
    content = exported(table, "csv", tmp_path).read_bytes()
    assert content.startswith(b"\xef\xbb\xbfparticipant")
    assert not [
        cell
        for row in csv.reader(io.StringIO(content.decode()))
        for cell in row
        if cell.startswith(tuple("=+-@"))
    ]
    book = openpyxl.load_workbook(exported(table, "xlsx", tmp_path))
    comments = next(column for column in book["Responses"].columns if column[0].value == "comment")[2:]
    assert [(cell.value, cell.data_type) for cell in comments] == [(comment, "s") for comment in COMMENTS[1:]]
    assert book["Codebook"]["A2"].value == "participant"


@given(st.text("'=+-@ \ta", max_size=5))
def test_guarding_can_be_undone(text):
    assert unguarded(guarded(text)) == text
    assert not guarded(text).lstrip().startswith(tuple("=+-@"))


def test_csv_is_written_a_chunk_at_a_time(table):
    chunks = iter([table] * 3)
    pieces = csv_pieces(chunks, DESIGN)
    assert b"=1+1" in next(pieces) + next(pieces)
    assert len(list(chunks)) == 2


def test_the_codebook_explains_items_and_scales():
    text = codebook_csv(DESIGN, ["novelty", "rec_diversity", "algorithm"]).decode("utf-8-sig")
    novelty, diversity, algorithm = csv.DictReader(io.StringIO(text))
    assert novelty["values"].startswith("1 = Strongly disagree; 2 = Disagree")
    assert diversity["text"] == "Recommendation diversity: 6 - rec_similarity"
    assert "ser_cf = Ser-CF" in algorithm["values"]


def test_r_reads_the_csv_and_spss_exports(table, tmp_path):
    script = """
    files <- commandArgs(TRUE); plain <- read.csv(files[1], fileEncoding = "UTF-8-BOM")
    spss <- haven::read_sav(files[2])
    cat(jsonlite::toJSON(list(names(plain)[1], plain$relevance, plain$comment[4], spss$comment[4],
        attr(spss$novelty, "label"), names(attr(spss$novelty, "labels"))[5], sum(is.na(spss$novelty)),
        haven::as_factor(spss$algorithm)[2], format(spss$finished_at[2])), auto_unbox = TRUE))
    """
    (tmp_path / "read.R").write_text(script)
    files = [exported(table, kind, tmp_path) for kind in ("csv", "sav")]
    command = [rscript("haven", "jsonlite"), tmp_path / "read.R", *files]
    assert json.loads(subprocess.check_output(command, env=os.environ | {"LC_ALL": "C.UTF-8"})) == [
        *("participant", table["relevance"].tolist(), COMMENTS[3], COMMENTS[3]),
        *("The item recommended to me is novel.", "Strongly agree", 1, "Ser-CF", "2024-03-05 10:15:00"),
    ]
