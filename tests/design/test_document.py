import pytest
from hypothesis import given
from hypothesis import strategies as st

from serendip.design.document import (
    design_from_data,
    design_from_toml,
    design_hash,
    design_to_data,
    design_to_toml,
    read_design,
    revise,
    with_translations,
)
from serendip.design.paper import paper_design
from serendip.errors import SerendipError

LINES = st.text(st.characters(min_codepoint=32, exclude_categories=["Cs"]), min_size=1, max_size=40)


@given(title=LINES, consent=st.lists(LINES, min_size=1, max_size=4).map("\n".join))
def test_any_wording_survives_the_file(title, consent):
    design = revise(
        paper_design(tipi=True), title=title, ethics={"consent": consent, "debriefing": {"de": title}}
    )
    assert design_from_toml(design_to_toml(design)) == design


def test_a_launch_writes_built_in_translations_in_and_keeps_the_researchers_own():
    data = design_to_data(paper_design())
    data["pages"][0]["questions"][0]["text"]["zh-Hans"] = "自己的译文"
    frozen = with_translations(design_from_data(data))
    assert frozen.questions["relevance"].text["zh-Hans"] == "自己的译文"
    assert "惊喜" in frozen.questions["serendipity"].text["zh-Hans"]
    assert design_hash(frozen) != design_hash(paper_design())
    assert with_translations(frozen) == frozen


def test_an_adaptive_arm_puts_curiosity_first():
    arms = [{"name": "hot", "algorithm": "hot"}, {"name": "adaptive", "algorithm": "adaptive"}]
    assert [page.name for page in revise(paper_design(), arms=arms).page_order] == [
        "cei",
        "perceptions",
        "background",
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('name = "novelty"', 'name = "relevance"', "'relevance' is used more than once"),
        ('name = "age"', 'name = "algorithm"', "taken by a column of the export"),
        ('name = "cei_3"', 'name = "other"', "uses 'cei_3', which is not a Likert question"),
        ("serendipity ~ relevance", "serendipity ~ relevence", "relevence"),
        ('moderator = "curiosity"', 'moderator = "openness"', "the moderator 'openness'"),
        ("shows_item = true", "shows_item = false", "one page must show the recommendation"),
        ('time_zone = "UTC"', 'time_zone = "Berlin"', "not a time zone"),
        ('algorithm = "hot"', 'algorithm = "http"', "the arm 'hot' needs a url"),
        ("list_length", "list_lenght", "presentation > list_lenght"),
        ("[ethics]", "[ethics", "not valid TOML"),
        ("embed_origins = []", "embed_origins = " + "[" * 5000, "nested too deeply"),
    ],
)
def test_a_mistake_in_a_file_is_named(old, new, message):
    text = design_to_toml(paper_design())
    assert old in text
    with pytest.raises(SerendipError, match=message):
        design_from_toml(text.replace(old, new, 1))


def test_a_file_saved_by_notepad_reads_the_same(tmp_path):
    path = tmp_path / "design.toml"
    path.write_text(design_to_toml(paper_design()), encoding="utf-8-sig", newline="\r\n")
    assert read_design(path) == paper_design()
    path.write_text(design_to_toml(paper_design()), encoding="utf-16")
    with pytest.raises(SerendipError, match="Save it as UTF-8"):
        read_design(path)
