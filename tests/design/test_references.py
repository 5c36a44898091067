import re

from hypothesis import given
from hypothesis import strategies as st

from serendip.design.document import design_to_toml
from serendip.design.editing import column_names, with_models
from serendip.design.model_syntax import parse_model
from serendip.design.paper import paper_design
from serendip.design.references import with_renamed, without

DESIGN = paper_design(tipi=True)
NAMES = sorted(column_names(DESIGN))


@given(st.sets(st.sampled_from([name for name in NAMES if name != "satisfaction"]), max_size=25))
def test_a_removal_takes_what_depends_on_it_and_nothing_else(names):
    after = without(DESIGN, names).design
    emptied = {scale.name for scale in DESIGN.scales if names.issuperset(scale.items)}
    assert column_names(after) == set(NAMES) - names - emptied
    kept = [path for path in parse_model(DESIGN.analysis.model).paths if column_names(after).issuperset(path)]
    assert list(parse_model(after.analysis.model).paths) == kept


@given(st.sampled_from(NAMES))
def test_a_new_name_reaches_every_reference(name):
    renamed = with_renamed(DESIGN, name, "zz_new")
    assert f'"{name}"' not in design_to_toml(renamed)
    assert not re.search(rf"\b{name}\b", renamed.analysis.model + " " + renamed.analysis.hypothesised_model)
    assert with_renamed(renamed, "zz_new", name) == DESIGN


def test_a_removal_says_what_it_changes():
    assert without(DESIGN, [f"cei_{number}" for number in range(1, 11)]).consequences == (
        "The page 'cei' goes, as no question is left on it.",
        "The scale Curiosity goes, as none of its items is left.",
        "Moderation is no longer tested on timeliness → unexpectedness, novelty → serendipity, "
        "serendipity → satisfaction.",
        "Curiosity is no longer the moderator.",
        "The multi-group test by Curiosity is dropped.",
    )


def test_a_latent_variable_goes_with_its_indicators_and_takes_its_definitions():
    model = "f =~ cei_1 + cei_2\nnovelty ~ a*f\nsatisfaction ~ b*novelty\nvia := a*b\ntwice := 2*b"
    after = without(with_models(DESIGN, model, ""), ["cei_1", "cei_2"]).design
    assert after.analysis.model == "satisfaction ~ b*novelty\ntwice := 2*b"


def test_a_model_that_loses_nothing_keeps_its_comments():
    design = with_models(DESIGN, "satisfaction ~ novelty  # H1", "")
    assert without(design, ["age"]).design.analysis.model.endswith("# H1")
