import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from serendip.design.model_syntax import ModelError, check_model, parse_model
from serendip.design.model_table import build_table, summarise_model
from serendip.design.paper import HYPOTHESISED_MODEL, PUBLISHED_MODEL, paper_design

VARIABLES = paper_design().variables


@pytest.mark.parametrize(
    "typed",
    [
        "y ~ a + b; z ~ y",
        "\ufeff# outcomes\r\ny~a+b  ! first\r\n\r\nz\t~\u00a0y\r\n",
        "y ~ a +\n    b\nz ~\n y",
        "y ~ a\n  # and\n  + b\nz ~ y",
        "y ~ a\ny ~ b + a\nz ~ y;",
        "model <- ' # it's mine\n y ~ a + b\n z ~ y\n'",
        '"y ~ start(0.4)*a + b\nz ~ y"',
    ],
)
def test_a_model_reads_the_same_however_it_is_typed(typed):
    assert parse_model(typed).syntax == "y ~ a + b\nz ~ y"


def test_the_parts_of_a_model():
    model = parse_model("f =~ x1 + x2\ny + z ~ f + w\nx1 ~~ x2\nx2 ~~ x1")
    assert model.regressions == {"y": ("f", "w"), "z": ("f", "w")}
    assert model.loadings == {"f": ("x1", "x2")}
    assert model.covariances == (("x1", "x2"),)
    assert model.observed == ("w", "y", "z", "x1", "x2")


def test_modifiers_and_definitions_survive_being_written_out():
    syntax = "f =~ NA*x + l*x + 0*v + -0.5*y + m.1*z\nf ~~ 1*f\nl == m.1\nboth := sqrt(l * m.1) / 2e1"
    assert parse_model(syntax).syntax == syntax
    assert build_table(parse_model(syntax)).free == 5


@pytest.mark.parametrize(
    ("syntax", "message"),
    [
        ("y ~ a\n\nnovelty -> y", "line 3: 'novelty -> y' is not a statement"),
        ("y ~ a\nb", "line 2: 'b' is not a statement"),
        ("y ~ a +", "line 1: a variable is missing"),
        ("y ~ a +\nz ~ b", "line 1: this holds two statements"),
        ("y ~ a, b", "join variables with '\\+'"),
        ("y ~ 1 + a", "intercepts"),
        ("y ~ a + a:b", "set a moderator"),
        ("y ~ c(1, 2)*a", "'c\\(1, 2\\)\\*' is not supported"),
        ("f <~ a + b", "composites"),
        ("y ~ b*a\nb > 0", "line 2: inequality"),
        ("y | t1", "thresholds"),
        ("group: 1\ny ~ a", "blocks"),
        ("y ~ 1*a\ny ~ 2*a", "line 2: this contradicts what line 1"),
        ("y ~ b*a\nb == 0", "line 2: '==' needs"),
        ("y ~ b*a\nd := b*c", "line 2: 'c' is not a label"),
        ("y ~ b*a\nb := 2", "already in use"),
        ("y ~ b*a\nd := b(2)", "is not arithmetic"),
        ("y ~ b*a\nd := _7 + b", "is not arithmetic"),
        ("y ~ b*a\nd := " + "(" * 300 + "b" + ")" * 300, "at most 400 characters"),
        ("m <- '\ny ~ a\nz ~ y\na ~ z'", "line 4: .* is a loop"),
        ("y ~ y", "y -> y is a loop"),
        ("f =~ a + b\na ~ f", "already an indicator"),
        ("y ~ " + " + ".join(f"x{i}" for i in range(200)), "at most 120 variables"),
        ("~".join(["+".join(f"{v}{i}" for i in range(900)) for v in "xy"]), "at most 1,000 terms"),
        ("#" * 20_001, "at most 20,000 characters"),
    ],
    ids=lambda value: value[:24],
)
def test_what_cannot_be_used_is_refused_with_its_line(syntax, message):
    with pytest.raises(ModelError, match=message):
        parse_model(syntax)


def test_a_misspelt_variable_gets_a_suggestion():
    with pytest.raises(ModelError, match=r"line 2: .*'Noveltey'.*did you mean 'novelty'"):
        check_model("satisfaction ~ relevance\nserendipity ~ Noveltey", VARIABLES)


def test_a_factor_may_not_take_a_variables_name():
    with pytest.raises(ModelError, match="such as 'curiosity_factor'"):
        check_model("curiosity =~ cei_1 + cei_2 + cei_3", VARIABLES)


@pytest.mark.parametrize(
    ("syntax", "paths", "df"), [(PUBLISHED_MODEL, 17, 9), (HYPOTHESISED_MODEL, 13, 13), ("", 0, 0)]
)
def test_the_summary_counts_the_exogenous_moments(syntax, paths, df):
    summary = summarise_model(syntax, VARIABLES)
    assert (summary.paths, summary.df, summary.warnings) == (paths, df, ())


@pytest.mark.parametrize(
    ("syntax", "warning"),
    [
        ("f =~ novelty + relevance", "not identified"),
        ("satisfaction ~ novelty", "no degrees of freedom"),
        ("f =~ cei_1 + cei_2 + cei_3\nsatisfaction ~ f + novelty", "holds f and novelty uncorrelated"),
        ("satisfaction ~ curiosity*novelty + 0*relevance", "curiosity only labels the path"),
    ],
)
def test_the_summary_warns_of_what_is_probably_not_meant(syntax, warning):
    assert warning in summarise_model(syntax, VARIABLES).warnings[0]


PIECES = [
    *"abfy01+*~;\n()-^/.'#_ ",
    " ~ ",
    " =~ ",
    " ~~ ",
    " := ",
    " == ",
    "NA",
    "sqrt",
    "y ~ b*a\n",
    "1e9",
    "é",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), min_size=50, max_size=50))
def test_any_text_is_refused_or_reads_the_same_when_written_out(texts):
    for text in texts:
        try:
            model = parse_model(text)
        except ModelError:
            continue
        assert parse_model(model.syntax).syntax == model.syntax
        assert build_table(parse_model(model.syntax)).df == build_table(model).df


def test_checking_a_model_needs_no_numpy():
    code = "import sys, serendip.design.model_table; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
