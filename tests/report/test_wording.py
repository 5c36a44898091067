import copy
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serendip.design.document import design_to_data, revise
from serendip.design.facts import StudyFacts
from serendip.report.document import Figure, Table
from serendip.report.formats import findings
from serendip.report.sections.cautions import SECTION_NAMES, cautions
from serendip.report.study import Study
from serendip.report.text import spans
from serendip.results.plans import with_changes
from serendip.stats.results import Analysis
from serendip.stats.screening import screen
from tests.report.studies import CASES, Case, fielded, latent, own_design, small


def said(case, analysis=None):
    return " ".join(findings(analysis or case.analysis, case.design, case.facts)).replace("\u00a0", " ")


def assert_well_formed(case):
    document = case.document
    texts = [getattr(block, "text", "") for block in document.blocks]
    texts += [item for block in document.blocks for item in getattr(block, "items", ())]
    for exhibit in document.exhibits.values():
        texts += [exhibit.title, exhibit.note]
        if isinstance(exhibit, Table):
            texts += [cell for row in exhibit.rows for cell in row]
            assert exhibit.data_rows, exhibit.key
            assert {len(row) for row in exhibit.data_rows} == {len(exhibit.header)}, exhibit.key
            assert sum(span for _, span in exhibit.spanners) in (0, len(exhibit.header)), exhibit.key
        else:
            texts.append(exhibit.drawing.svg.replace("  ", ""))
    assert len(document.exhibits) == sum(isinstance(block, Table | Figure) for block in document.blocks)
    referred = {span.text for text in texts for span in spans(text) if span.style == "reference"}
    assert referred <= set(document.exhibits)
    slips = re.compile(
        r"\b(nan|inf|None)\b(?!:)|\S  \S| [,;]| \.(?!\d)|\(\)|\.\.|= —|\b(1|one) (responses|paths)"
    )
    assert [text for text in map(document.plain, texts) if slips.search(text)] == []


@pytest.mark.parametrize("name", CASES)
def test_every_reference_resolves_and_no_number_is_undefined(name):
    assert_well_formed(CASES[name]())


@settings(max_examples=10)
@given(
    st.integers(0, 130),
    st.sets(st.sampled_from(["algorithm", "novelty", "cei_3", "age", "revisited"]), max_size=2),
    st.sampled_from([None, "satisfaction", "timeliness", "cei_1"]),
)
def test_any_small_or_damaged_sample_gets_a_whole_report(n, absent, constant):
    rows = (
        fielded().responses.head(n).drop(columns=list(absent)).assign(**({constant: 3.0} if constant else {}))
    )
    assert_well_formed(Case(rows, with_changes(fielded().design, {"bootstrap": 40}), StudyFacts()))


@pytest.mark.parametrize(
    "model",
    [
        "satisfaction ~ serendipity",
        "good =~ relevance + timeliness + satisfaction + serendipity",
        "relevance ~~ novelty",
        "serendipity ~ 0.3*novelty\nsatisfaction ~ serendipity + age\nnovelty ~~ age",
        "serendipity ~ novelty\nsatisfaction ~ relevance\nserendipity ~~ satisfaction",
        "",
    ],
)
def test_an_unusual_model_gets_a_whole_report(model):
    design = with_changes(fielded().design, {"model": model, "bootstrap": 40})
    assert_well_formed(Case(fielded().responses.head(300), design, StudyFacts()))


def test_many_arms_go_down_the_page():
    rows = fielded().responses.head(400).assign(algorithm=[f"arm_{number % 8}" for number in range(400)])
    case = Case(rows, with_changes(fielded().design, {"bootstrap": 0}), StudyFacts())
    assert_well_formed(case)
    ranks = [row[2].value for row in case.document.exhibits["comparison"].data_rows[:8]]
    assert ranks == list(case.analysis["comparison"]["relevance"]["mean_ranks"].values())


def test_every_section_of_the_analysis_is_printed():
    keys = {key for make in CASES.values() for key in make().document.exhibits}
    exhibits = {
        "sample": "participant-flow",
        "descriptives": "descriptives",
        "likert": "answers",
        "spearman": "correlations",
        "spearman_p": "correlation-table",
        "scales": "scree-curiosity",
        "cfa": "cfa-fit-curiosity",
        "path_model": "path-diagram",
        "hypothesised_model": "hypothesised-paths",
        "trimmed_model": "trimmed-paths",
        "without_outliers": "paths-without-outliers",
        "multi_group": "group-diagram",
        "moderation": "simple-slopes",
        "replication": "replication",
        "comparison": "comparison",
        "comparison_by_group": "comparison-high",
        "arm_by_moderator": "arm-by-moderator",
        "arm_effects": "arm-effects",
        "revisit": "behaviour-by-arm",
        "purchase": "behaviour-by-arm",
        "opened_item": "behaviour-by-arm",
        "randomisation": "balance",
        "fallback": "fallback-comparison",
        "history_sources": "history-comparison",
        "sensitivity": "outlier-comparison",
        "behaviour": "predicting-revisited",
        "measures": "offline-measures",
    }
    assert {*exhibits.values(), "paths-with-outliers"} <= keys
    assert Analysis.__optional_keys__ - set(exhibits) == {"normality", "outliers"}
    assert "Mardia’s multivariate kurtosis was" in fielded().prose
    assert Analysis.__optional_keys__ <= set(SECTION_NAMES)


def test_the_winner_is_named_with_its_lead():
    case = fielded()
    means = (
        case.responses.loc[screen(case.responses, case.design)["exclusion"].isna()]
        .groupby("algorithm")["satisfaction"]
        .mean()
    )
    assert f"Ser-CF was rated highest in satisfaction (M = {means['ser_cf']:.2f})" in said(case)
    assert f"HOT by {means['ser_cf'] - means['hot']:.2f} points" in said(case)


def test_a_null_result_reads_as_one():
    text = said(small())
    assert "There was no evidence that the algorithms differ in any of the nine perceptions" in text
    assert "There was no evidence that curiosity moderates any of the three paths" in text
    assert "rated highest" not in text
    assert ("differed by" in text) == ("In groups this small, that may be chance." in text)


def test_a_difference_that_fails_the_correction_is_not_a_win():
    analysis = copy.deepcopy(fielded().analysis)
    analysis["comparison"]["satisfaction"] |= {"p": 0.03, "p_holm": 0.2}
    text = said(fielded(), analysis)
    assert "Ser-CF may have the edge in satisfaction" in text
    assert "This may be chance" in text


@pytest.mark.parametrize(
    ("strongest", "claim"),
    [
        (0.31, "was most closely tied to timeliness and serendipity."),
        (0.37, "was most closely tied to timeliness and serendipity."),
        (0.41, "rose most with timeliness"),
    ],
)
def test_a_negative_path_falls_and_overlapping_paths_have_no_strongest(strongest, claim):
    assert "fell with fresh (β = −." in said(own_design())
    analysis = copy.deepcopy(fielded().analysis)
    for cause, beta in {
        "relevance": 0.1,
        "novelty": 0.1,
        "timeliness": strongest,
        "serendipity": 0.3,
    }.items():
        path = analysis["path_model"]["paths"][f"{cause} -> satisfaction"]
        path |= {"standardized": beta, "standardized_ci": [beta - 0.05, beta + 0.05], "p": 0.001}
    assert f"Satisfaction {claim}" in said(fielded(), analysis)


def test_a_test_and_an_interval_that_disagree_are_pointed_out():
    case = own_design()
    analysis = copy.deepcopy(case.analysis)
    analysis["path_model"]["paths"]["trust -> watch"]["ci"] = [-0.01, 0.9]
    assert "disagree" not in " ".join(cautions(Study(case.analysis, case.design, case.facts)))
    assert "disagree on trust → watch." in " ".join(cautions(Study(analysis, case.design, case.facts)))


def test_a_study_too_small_says_what_it_cannot_compute():
    assert "There are no findings yet" in small(3).prose
    assert re.search(r"\nThe path model, .*\. Too few responses", small(3).prose)
    assert "There are no responses yet" in small(0).prose


@pytest.mark.parametrize(
    "disclosure",
    [
        "These responses are simulated",
        "These analyses were fixed before the first participant took part",
        "in equal shares, in permuted blocks of four",
        "100 neighbours and a time decay of α = 1 per day",
        "open link, which cannot guarantee that each person answered only once",
        "who had no history and picked a few items instead",
        "Without the people whose algorithm failed",
        "at most 64 co-clickers sampled for each pair of items",
        "97% of 200 users checked",
        "two people who withdrew",
        "finished in under 20 s",
        "(Kashdan et al., 2009)",
        "from 200 bootstrap samples",
        "the random seed 1",
        "model-translated",
    ],
)
def test_a_study_run_here_discloses(disclosure):
    assert disclosure in fielded().prose


def test_allocation_choices_and_departures_are_disclosed():
    prose = own_design().prose
    assert "in the ratio 1:2" in prose
    assert "idle for 30 minutes was given out again" in prose
    assert "This analysis departs from the plan. The seed changed from 2 to 1." in prose
    assert "open link" not in prose
    assert "secret" not in prose


def test_a_researchers_own_items_are_not_credited_to_the_instrument():
    pages = design_to_data(small().design)["pages"]
    pages[0]["questions"][0]["text"] = "I like the look of it."
    case = Case(small(3).responses, revise(small().design, pages=pages), small().facts)
    assert (
        "eight published (Chen et al., 2019, based on ResQue; Pu et al., 2011) and one worded for this study"
        in case.prose
    )


def test_responses_from_elsewhere_claim_nothing_about_their_collection():
    prose = latent().prose
    assert "collected elsewhere" in prose
    assert "it was not frozen beforehand" in prose
    assert "Dunn tests" in prose
    for claim in ("were randomised", "collaborative filtering", "permuted", "giving consent", "open link"):
        assert claim not in prose
