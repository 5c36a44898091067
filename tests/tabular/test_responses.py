import json

import pandas as pd
import pyreadstat
import pytest

from serendip.design.paper import paper_design
from serendip.design.values import in_language
from serendip.errors import SerendipError
from serendip.tabular.options import ReadOptions, Source
from serendip.tabular.preview import preview
from serendip.tabular.responses import read_responses
from tests.support.outside import run_serendip, shared_file
from tests.tabular.samples import CATALOG, CLICKS, as_csv, as_workbook

STATEMENTS = paper_design().statements
NAMES = [statement.name for statement in STATEMENTS]
TEXTS = [in_language(statement.text) for statement in STATEMENTS]
CHINESE = [in_language(statement.text, "zh-Hans") for statement in STATEMENTS]
ANSWERS = [[1, 2, 3, 4, 5, 4, 3, 2, 1], [5, 5, 4, 1, 2, 3, 1, 1, 2]]
WORDS = [
    "Strongly disagree",
    "Somewhat disagree",
    "Neither agree nor disagree",
    "Somewhat agree",
    "Strongly agree",
]
CODES = [f"Q1_{number}" for number in range(1, 10)]


def rows(before, after, labels=(1, 2, 3, 4, 5)):
    return [
        [*before, *(labels[answer - 1] for answer in row), gender]
        for row, gender in zip(ANSWERS, after, strict=True)
    ]


QUALTRICS = [
    ["StartDate", "ResponseId", *CODES, "Q2"],
    [
        "Start Date",
        "Response ID",
        *(f"How much do you agree? - {text}" for text in TEXTS),
        "What is your gender?",
    ],
]
TOOLS = {
    "Qualtrics, two rows": as_csv(QUALTRICS + rows(["3/4/2024", "R_1"], ["Female", "Male"])),
    "Qualtrics, three rows": as_csv(
        [*QUALTRICS, ['{"ImportId":"QID1"}'] * 12, *rows(["2024-03-04", "R_1"], ["Female", "Male"], WORDS)],
        delimiter="\t",
    ).encode("utf-16"),
    "SurveyMonkey": as_csv(
        [
            ["Respondent ID", "Do you agree?", *[""] * 8, "Gender"],
            ["", *TEXTS, "Response"],
            *rows([11], "FM", WORDS),
        ]
    ),
    "LimeSurvey": as_csv(
        [
            ["id", *(f"G01Q01[SQ00{n}]. Rate it [{text}]" for n, text in enumerate(TEXTS)), "sex"],
            *rows([1], "FM", WORDS),
        ]
    ),
    "LimeSurvey, codes": as_csv([["id", *(f"resque[{name}]" for name in NAMES), "gender"], *rows([1], "FM")]),
    "Google Forms": as_csv(
        [
            [
                "Timestamp",
                *(f"Your view [{text.replace(chr(39), '’')}]" for text in TEXTS),
                "What is your gender?",
            ],
            *rows(
                ["2024/03/04 1:02:03 PM GMT+8"],
                ["Woman", "Man"],
                [f"{n} - {word}" for n, word in enumerate(WORDS, 1)],
            ),
        ]
    ),
    "Wenjuanxing": as_workbook(
        Sheet1=[
            ["序号", "所用时间", *(f"{n}、{text}" for n, text in enumerate(CHINESE, 1)), "10、您的性别："],
            *rows([1, "95秒"], "女男", ["很不同意", "不同意", "一般", "同意", "很同意"]),
        ]
    ),
}


def with_first(*values, extra=(), header=NAMES):
    return as_csv([[*header, *extra[::2]], *([value, *ANSWERS[0][1:], *extra[1::2]] for value in values)])


@pytest.mark.parametrize("content", TOOLS.values(), ids=TOOLS)
def test_exports_of_survey_tools(file, content):
    table = read_responses(file(content)).table
    assert table[NAMES].to_numpy().tolist() == ANSWERS
    assert table["gender"].tolist() == ["female", "male"]


@pytest.mark.parametrize("value", ["-1", "0", "6", "3.5", "A3", "Sort of", "1 - Strongly agree", "-3"])
def test_an_answer_off_the_scale_is_named_and_can_be_declared_missing(file, asked, value):
    question = asked(read_responses, file(with_first(2, value)))[f"values.relevance.{value}"]
    assert question.text.startswith(f"Row 3, column 'relevance', holds '{value}'")
    table = read_responses(file(with_first(2, value), missing=[value])).table
    assert table["relevance"].fillna(0).tolist() == [2, 0]


def test_one_answer_serves_a_whole_page_but_not_another(file, asked):
    content = as_csv([[*NAMES, "tipi_1"], [6] * 10])
    assert list(asked(read_responses, file(content))) == ["values.perceptions.6"]
    table = read_responses(file(content, values={"perceptions": {"6": "5"}})).table
    assert table.iloc[0].tolist() == [5] * 9 + [6]


def test_codes_from_zero_must_all_be_mapped(file, asked):
    questions = asked(read_responses, file(with_first(0, 1, 4), values={"relevance": {"0": "1"}}))
    assert set(questions) == {"values.relevance.1", "values.relevance.4"}


def test_labels_of_a_longer_scale_are_not_squeezed(file, asked):
    assert list(asked(read_responses, file(with_first("Agree", "Somewhat agree")))) == [
        "values.relevance.Somewhat agree"
    ]


def test_gender_codes_and_age_bands_are_asked_about(file, asked):
    content = with_first(1, extra=("gender", 2, "age", "18-29"))
    assert set(asked(read_responses, file(content))) == {"values.gender.2", "values.age.18-29"}
    table = read_responses(file(content, values={"gender": {"2": "female"}}, columns={"age": "none"})).table
    assert (table["gender"][0], "age" in table) == ("female", False)


def test_spss_labels_outweigh_codes(tmp_path, asked):
    def saved(labels):
        table = pd.DataFrame([[code, *ANSWERS[0][1:]] for code in (1, 2, 9)], columns=CODES, dtype=float)
        options = {"variable_value_labels": {"Q1_1": labels}, "missing_ranges": {"Q1_1": [9]}}
        pyreadstat.write_sav(table, tmp_path / "a", column_labels=TEXTS, **options)
        return Source(tmp_path / "a")

    assert read_responses(saved({1: "Strongly agree", 2: "Agree"})).table["relevance"].fillna(0).tolist() == [
        5,
        4,
        0,
    ]
    assert list(asked(read_responses, saved({1: "Strongly agree", 5: "Strongly disagree"}))) == [
        "values.relevance.2"
    ]
    assert list(asked(read_responses, saved({2: "Don't know"}))) == ["values.relevance.2"]


def test_a_lone_rec_diversity_must_be_declared(file, asked):
    content = with_first(1, header=[name.replace("similarity", "diversity") for name in NAMES])
    assert list(asked(read_responses, file(content))) == ["rec_diversity"]
    assert read_responses(file(content, rec_diversity="raw")).table["rec_similarity"][0] == 4
    assert read_responses(file(content, rec_diversity="scored")).table["rec_similarity"][0] == 2


def test_the_public_taobao_file():
    path = shared_file("data/taobao-serendipity/umap2020_TSD_Wang.csv")
    responses, raw = read_responses(Source(path)), pd.read_csv(path)
    assert responses.table["rec_similarity"].tolist() == (6 - raw["Rec_diversity"]).tolist()
    same = responses.table[["revisited", "satisfaction", "cei_10", "tipi_1"]].to_numpy()
    assert (same == raw[["Clicked", "User satisfaction", "C10", "P1"]].to_numpy()).all()
    assert "non-commercial" in responses.notes[0]


def test_qualtrics_previews_are_flagged(file):
    given = [["anonymous", *ANSWERS[0]], ["preview", *ANSWERS[1]]]
    table = read_responses(file(as_csv([["DistributionChannel", *NAMES], *given]))).table
    assert table["manual_exclusion"].notna().tolist() == [False, True]


def test_a_unit_that_changes_the_meaning_keeps_a_column_from_matching(file):
    table = read_responses(file(with_first(1, extra=("Age (years)", 30, "Duration (minutes)", 3)))).table
    assert ("age" in table, "duration" in table) == (True, False)


@pytest.mark.parametrize("mapping", [{"values": {"relevence": {"1": "5"}}}, {"columns": {"relevence": "#1"}}])
def test_a_mapping_under_a_mistyped_name_is_refused(file, mapping):
    with pytest.raises(SerendipError, match="relevence"):
        read_responses(file(with_first(1), **mapping))


def test_arms_and_ids(file):
    given = [["007", "Ser-CF"], ["NA", "HOT "], ["12.0", "Control"], ["", "control"], ["a", ""]]
    table = read_responses(
        file(as_csv([["User ID", "Arm", *NAMES], *(row + ANSWERS[0] for row in given)]))
    ).table
    assert table["algorithm"].fillna("").tolist() == ["ser_cf", "hot", "Control", "Control", ""]
    assert table["participant"].fillna("").tolist() == ["007", "", "12", "", "a"]


def test_a_preview_leads_from_questions_to_a_reading(file):
    source = file(with_first(-1, 3, header=["relevence", *NAMES[1:]]))
    first = preview(source, "responses")
    assert [(question.key, question.suggested) for question in first.questions] == [
        ("columns.relevance", "relevence")
    ]
    assert first.rows[0][0] == "-1"
    options = ReadOptions().answered([("columns.relevance", "relevence"), ("date_order", "")])
    (question,) = preview(Source(source.path, options), "responses").questions
    options = ReadOptions.model_validate_json(options.answered([(question.key, "missing")]).model_dump_json())
    last = preview(Source(source.path, options), "responses")
    assert last.ready
    assert {match.field: match.column for match in last.matches}["relevance"] == "relevence"


def test_a_preview_shows_a_fault_that_no_answer_mends(file):
    assert "'soon'" in preview(file(as_csv([*CLICKS, ["u", "1", "soon"]])), "clicks").problem


@pytest.mark.parametrize(
    "answer",
    [("colour", "red"), ("encoding", "zip"), ("separator", "ab"), ("time_zone", "Mars"), ("header_row", "x")],
)
def test_a_bad_choice_is_named(answer):
    with pytest.raises(SerendipError, match=answer[0]):
        ReadOptions().answered([answer])


def test_inspect_on_the_command_line(file):
    path = file(with_first(-1, 3)).path
    unclear = run_serendip("inspect", path, check=False)
    assert unclear.returncode == 1
    assert "[--read values.relevance.-1=1|2|3|4|5|missing]" in unclear.stdout
    assert (
        "Responses read: 2." in run_serendip("inspect", path, "--read", "values.relevance.-1=missing").stdout
    )
    mapping = file(json.dumps({"catalog": {"columns": {"name": "description"}}, "clicks": {"header_row": 9}}))
    shown = json.loads(
        run_serendip("inspect", file(as_csv(CATALOG)).path, "--mapping", mapping.path, "--json").stdout
    )
    assert (shown["kind"], shown["matches"][1]["column"]) == ("catalog", "description")


@pytest.mark.parametrize("gender", ["What is your gender?", "Gender"])
def test_the_other_box_and_display_order_of_qualtrics_are_not_answers(file, gender):
    codes = [*QUALTRICS[0], "Q2_3_TEXT", "Q1_DO_1"]
    texts = [
        *QUALTRICS[1][:-1],
        f"{gender} - Selected Choice",
        "What is your gender? - Prefer to self-describe - Text",
        f"How much do you agree? - Display Order - {TEXTS[0]}",
    ]
    given = [[*row, "", 3] for row in rows(["3/4/2024", "R_1"], ["Female", "Male"])]
    table = read_responses(file(as_csv([codes, texts, *given]))).table
    assert table["gender"].tolist() == ["female", "male"]
    assert table[NAMES].to_numpy().tolist() == ANSWERS


def test_limesurvey_s_own_codes_for_time_and_numbered_items(file):
    table = read_responses(file(with_first(1, extra=("interviewtime", 61.5, "cei[SQ010]", 4)))).table
    assert (table["duration"][0], table["cei_10"][0]) == (61.5, 4)


def test_an_arm_is_one_arm_however_its_accents_are_composed(file):
    given = [[arm, *ANSWERS[0]] for arm in ("Mod\u00e8le", "Mode\u0300le")]
    assert read_responses(file(as_csv([["arm", *NAMES], *given]))).table["algorithm"].nunique() == 1


def test_the_other_box_is_no_answer_in_the_spss_file_of_qualtrics_either(tmp_path):
    table = pd.DataFrame(ANSWERS, columns=CODES).assign(Q2=["Female", "Male"], Q2_3_TEXT="")
    labels = [*TEXTS, "Gender - Selected Choice", "What is your gender? - Prefer to self-describe - Text"]
    pyreadstat.write_sav(table, tmp_path / "a.sav", column_labels=labels)
    assert read_responses(Source(tmp_path / "a.sav")).table["gender"].tolist() == ["female", "male"]
