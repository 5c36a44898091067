import pytest
from hypothesis import given
from hypothesis import strategies as st

from serendip.report import apa
from serendip.report.metrics import text_width, wrap
from serendip.report.text import Span, bold, italic, listing, out_of, plain, raised, spans


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (apa.number(1234.565), "1,234.57"),
        (apa.number(-0.5), "−0.50"),
        (apa.number(-0.001), "0.00"),
        (apa.number(None), "—"),
        (apa.count(11383), "11,383"),
        (apa.bounded(-0.119), "−.12"),
        (apa.bounded(0.9996, 3), "1.000"),
        (apa.bounded(10.2), "10.20"),
        (apa.percent(0.1725), "17.3%"),
        (apa.p_value(0.0009), "< .001"),
        (apa.p_value(0.001), ".001"),
        (apa.p_value(0.0497), "< .050"),
        (apa.p_value(0.05), ".050"),
        (apa.p_value(1.0), "> .999"),
        (apa.p_is(0.0321), "p = .032"),
        (apa.p_is(1e-9), "p < .001"),
        (apa.interval([-0.04, 0.2], unit=True), "[−.04, .20]"),
        (apa.starred(0.327, 0.009), ".33**"),
        (apa.starred(0.327, 0.05), ".33"),
        (apa.marked(apa.number(1346.05), "1,2"), "1,346.05 ¹,²"),
        (apa.chi_square(188.027, 3, 0.0), "χ²(3) = 188.03, p < .001"),
    ],
)
def test_numbers_follow_the_manual(written, expected):
    assert plain(written).replace("\u00a0", " ") == expected


@given(st.floats(-1e12, 1e12), st.integers(0, 4))
def test_a_printed_number_is_within_half_a_digit_of_its_value(value, places):
    printed = float(apa.number(value, places).replace(",", "").replace("−", "-"))
    assert abs(printed - value) <= 0.5 * 10**-places + 1e-14 * abs(value) + 1e-15


def test_styles_come_back_as_spans():
    assert list(spans(f"a {italic('p')}{bold('b')}{raised('1')}")) == [
        Span("a "),
        Span("p", "italic"),
        Span("b", "bold"),
        Span("1", "raised"),
    ]


@given(st.text().filter(str.isprintable))
def test_no_printable_text_is_markup(text):
    assert list(spans(italic(text))) == [Span(text, "italic")]
    assert plain(text) == text


def test_phrases_agree_with_their_numbers():
    assert [listing(list("abc")[:n]) for n in range(4)] == ["", "a", "a and b", "a, b, and c"]
    assert [out_of(*pair, "path") for pair in ((0, 3), (2, 3), (3, 3), (2, 2), (1, 1))] == [
        "none of the three paths",
        "two of the three paths",
        "all three paths",
        "both paths",
        "the one path",
    ]


@given(st.text("abWM 惊喜", max_size=80), st.integers(20, 200))
def test_wrapping_loses_nothing_and_fits(text, width):
    lines = wrap(text, width, 10)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(text_width(line, 10) <= width for line in lines)
