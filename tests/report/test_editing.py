"""What a journal's reviewer or copy editor would send back."""

import copy
import re

import pytest

from serendip.design.document import design_to_data, revise
from serendip.design.facts import StudyFacts
from serendip.report.document import Heading, Paragraph, Table
from serendip.report.outline import compose
from serendip.report.study import Study
from serendip.report.text import spans
from serendip.results.plans import with_changes
from tests.report import reading
from tests.report.studies import CASES, Case, fielded, latent, own_design, small
from tests.report.test_wording import said


def changed(case, change):
    analysis = copy.deepcopy(case.analysis)
    change(analysis)
    return compose(Study(analysis, case.design, case.facts))


def words(document):
    texts = [text for b in document.blocks for text in getattr(b, "items", [getattr(b, "text", "")])]
    return " ".join(map(document.plain, texts)).replace("\u00a0", " ")


@pytest.mark.parametrize("name", CASES)
def test_the_text_calls_out_every_table_and_figure_before_the_appendices(name):
    document, mentioned = CASES[name]().document, set()
    for block in document.blocks:
        if isinstance(block, Heading) and block.appendix:
            break
        if isinstance(block, Paragraph):
            mentioned |= {span.text for span in spans(block.text) if span.style == "reference"}
        elif hasattr(block, "key"):
            assert block.key in mentioned


def test_references_set_their_journal_or_proceedings_in_italics():
    references = [b.text for b in fielded().document.blocks if getattr(b, "role", "") == "reference"]
    assert [[span.text for span in spans(text) if span.style == "italic"] for text in references] == [
        ["The World Wide Web Conference"],
        ["Journal of Research in Personality, 43"],
        ["Proceedings of the 5th ACM Conference on Recommender Systems"],
    ]


def test_each_question_points_to_its_own_answer_labels():
    table = fielded().document.exhibits["questionnaire"]
    note = fielded().document.plain(table.note).replace("\u00a0", " ")
    letters = {row[0]: [s.text for s in spans(row[2]) if s.style == "raised"] for row in table.data_rows}
    assert (letters["Novelty"], letters["CEI-II 1"], letters["Age"]) == (["a"], ["b"], [])
    assert re.fullmatch(
        r"\(R\) marks .*\. a 1 = Strongly disagree, .*\. b 1 = Very slightly or not at all, .*", note
    )


def test_the_questionnaire_marks_reversed_items():
    rows = own_design().document.exhibits["questionnaire"].data_rows
    assert [row[1] for row in rows if row[0].endswith(" (R)")] == ["About trust_2"]


def test_a_negative_alpha_is_not_excused():
    document = changed(fielded(), lambda analysis: analysis["scales"]["curiosity"].update(alpha=-0.2))
    assert "their mean should not be used" in document.exhibits["reliability"].note
    assert not fielded().document.exhibits["reliability"].note


def test_the_findings_say_what_people_did_and_what_each_beta_is():
    text = said(fielded())
    assert re.search(r"Behaviour\. The share who revisited the item ranged from .* under Ser-CF \(p", text)
    assert "was stronger (interaction β = " in text


@pytest.mark.parametrize(
    ("betas", "sentence"),
    [
        ((0.6, 0.2), "It also rose with serendipity"),
        ((0.6, -0.2), "It fell with serendipity"),
        ((0.3, 0.28), "and serendipity (β = .28), with no clearly strongest predictor."),
    ],
)
def test_predictors_are_ranked_and_likened_only_as_far_as_the_numbers_go(betas, sentence):
    analysis = copy.deepcopy(fielded().analysis)
    paths = analysis["path_model"]["paths"]
    for cause in ("relevance", "novelty"):
        paths[f"{cause} -> satisfaction"]["p"] = 0.5
    for cause, beta in zip(("timeliness", "serendipity"), betas, strict=True):
        interval = [beta - 0.05, beta + 0.05]
        paths[f"{cause} -> satisfaction"] |= {"standardized": beta, "standardized_ci": interval, "p": 0.001}
    assert sentence in said(fielded(), analysis)


def test_a_small_indirect_effect_does_not_seem_to_include_zero():
    def shrink(analysis):
        effect = analysis["path_model"]["indirect"]["novelty -> satisfaction"]
        effect |= {"standardized": 0.006, "standardized_ci": [0.004, 0.007], "p_bootstrap": 0.004}

    assert "novelty (β = .006, 95% CI [.004, .007])" in words(changed(fielded(), shrink))


def test_a_route_is_not_written_like_a_direct_path():
    names = [row[0] for row in fielded().document.exhibits["routes"].data_rows]
    assert {"Novelty, via serendipity", "Novelty, via unexpectedness → serendipity"} <= set(names)


def test_arms_too_small_for_the_mediation_are_named():
    document = changed(fielded(), lambda analysis: analysis["arm_effects"]["arms"].pop("nov_cf"))
    assert "Too few people saw Nov-CF for this analysis." in words(document)
    assert "Too few people saw" not in fielded().prose


def test_a_claim_about_the_algorithms_names_those_that_it_rests_on():
    def drop(analysis):
        for test in analysis["arm_by_moderator"].values():
            del test["slopes"]["nov_cf"], test["slopes"]["rel_cf"]

    document = changed(fielded(), drop)
    assert "the differences between HOT and Ser-CF" in words(document).replace("The diff", "the diff")
    assert "Too few people saw Rel-CF and Nov-CF" in document.exhibits["arm-by-moderator"].note


def test_the_tables_of_groups_say_where_their_intervals_come_from():
    exhibits = fielded().document.exhibits
    assert exhibits["paths-by-curiosity"].note.endswith("a bias-corrected bootstrap.")
    assert exhibits["paths-by-age"].note.endswith("normal theory.")


def test_word_keeps_a_figure_within_the_margins():
    pictures = reading.word_file(fielded().file("docx")).inline_shapes
    assert {(picture._inline.get("distL"), picture._inline.get("distR")) for picture in pictures} == {
        ("0", "0")
    }


def test_a_defined_effect_is_a_main_result_and_tested_by_the_bootstrap():
    model = "serendipity ~ a*novelty\nsatisfaction ~ b*serendipity\nthrough := a*b"
    design = with_changes(small().design, {"model": model})
    case = Case(small().responses, design, StudyFacts())
    [row] = case.document.exhibits["defined"].rows
    assert re.fullmatch(r"Table \d+", case.document.labels["defined"])
    assert row[0] == "through := a*b"
    assert row[-1].value == case.analysis["path_model"]["defined"]["through"]["p_bootstrap"]


def test_a_model_of_ones_own_is_not_passed_off_as_the_papers():
    published, caveat = "The main path model is that of Chen", "not strictly comparable"
    assert (published in fielded().prose, caveat in fielded().prose) == (True, False)
    assert (published in latent().prose, caveat in latent().prose) == (False, True)
    assert "hypothesised model follows the hypotheses of Chen" in latent().prose
    rows = latent().document.exhibits["replication-table"].rows
    explained = [row[0] for row in rows[rows.index(["Variance explained (R²)"]) + 1 :]]
    assert explained == ["Unexpectedness", "Serendipity"]


def test_an_unreliable_factor_is_a_reason_for_caution():
    document = changed(latent(), lambda analysis: analysis["path_model"]["factors"]["fit"].update(omega=0.4))
    assert "The indicators of fit measure it unreliably (ω = .40" in words(document)
    assert "unreliably" not in latent().prose


def test_a_plan_that_was_never_frozen_is_not_headed_as_planned():
    assert "\nPlanned analyses\n" in fielded().prose
    assert "Planned analyses" not in latent().prose


@pytest.mark.parametrize(
    ("groups", "runs"),
    [([6, 6], [14]), ([5, 4, 4, 4], [6, 5, 5, 5]), ([2, 17], [3, 4, 4, 4, 6])],
)
def test_a_page_may_end_only_between_groups_or_well_within_a_long_one(groups, runs):
    rows = [row for size in groups for row in (["Heading"], *[["a", "b"]] * size)]
    assert [len(run) for run in Table("key", "Title", ["A", "B"], rows).runs] == runs


def test_a_questionnaire_of_long_statements_loses_none_at_the_foot_of_a_page():
    pages = design_to_data(small().design)["pages"]
    for number, question in enumerate(pages[0]["questions"]):
        question["text"] = "A long statement. " * 50 + f"End{number}."
    case = Case(small(3).responses, revise(small().design, pages=pages), small().facts)
    text = reading.all_text("pdf", case.file("pdf"))
    assert re.findall(r"End(\d)", text) == list("012345678")


def test_one_of_two_algorithms_is_not_above_every_other():
    analysis = copy.deepcopy(fielded().analysis)
    wins = {"ser_cf": ["hot", "rel_cf", "nov_cf"]}
    analysis["comparison"]["relevance"] |= {"outperforms": wins, "p": 0.001, "p_holm": 0.001}
    analysis["comparison"]["relevance"]["mean_ranks"]["ser_cf"] = 900
    assert "above every other" in said(fielded(), analysis)
    analysis["arms"] = ["hot", "ser_cf"]
    assert "Ser-CF was rated higher in relevance" in said(fielded(), analysis)


def test_word_and_the_pdf_break_a_table_between_its_groups():
    tables = [block for block in fielded().document.blocks if isinstance(block, Table)]
    paths = fielded().document.exhibits["paths"]
    rows = reading.word_file(fielded().file("docx")).tables[tables.index(paths)].rows[2:]
    loose = [not row.cells[0].paragraphs[0].paragraph_format.keep_with_next for row in rows]
    assert [place for place, free in enumerate(loose) if free] == [5, 10, 15]
    continued = [page for page in reading.pdf_pages(fielded().file("pdf")) if "(continued)" in page]
    assert continued
    for page in continued:
        _warning, first, *_ = filter(str.strip, page.splitlines())
        assert "(continued)" in first
