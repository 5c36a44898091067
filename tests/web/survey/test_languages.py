import ast
from pathlib import Path
from string import Formatter

import pytest
from jinja2 import nodes

import serendip
from serendip.design.domains import DOMAINS, in_domain
from serendip.design.instruments import LIBRARY
from serendip.design.paper import paper_design
from serendip.resources import TEMPLATES
from serendip.translations import available_languages, catalog
from serendip.web.survey.languages import best_language, direction, own_name, written_price
from serendip.web.templating import create_environment


def in_templates():
    for path in (TEMPLATES / "survey").glob("*.html"):
        for call in create_environment().parse(path.read_text("utf-8")).find_all(nodes.Call):
            if getattr(call.node, "name", "") == "_":
                yield call.args[0].value


def in_code():
    for path in (Path(serendip.__file__).parent / "participation").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "translate":
                yield node.args[0].value


def wordings(value):
    if isinstance(value, dict) and "en" in value:
        yield value["en"]
    elif isinstance(value, dict | tuple | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from wordings(part)


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


@pytest.mark.parametrize("language", available_languages()[1:])
def test_everything_that_a_participant_reads_is_translated(language):
    designs = [in_domain(paper_design(), domain).model_dump() for domain in DOMAINS]
    library = [instrument.page.model_dump() for instrument in LIBRARY.values()]
    needed = {*in_templates(), *in_code(), *wordings(designs), *wordings(library)}
    assert set(catalog(language)) == needed
    for english, translated in catalog(language).items():
        assert translated != english
        assert placeholders(translated) == placeholders(english)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("zh-CN,zh;q=0.9,en;q=0.8", "zh-Hans"),
        ("zh-TW", "zh-Hant"),
        ("zh-Hant-HK", "zh-Hant"),
        ("en;q=0.2, ZH;q=0.5", "zh-Hans"),
        ("fr, zh;q=0", "en"),
        ("pt-PT, de", "pt-BR"),
        ("*", "en"),
        (";;q=x,", "en"),
    ],
)
def test_the_browser_chooses_among_the_studys_languages(header, expected):
    assert best_language(header, ("en", "zh-Hans", "zh-Hant", "pt-BR")) == expected


def test_prices_and_names_are_written_as_the_language_does():
    assert written_price(1299.5, "CNY", "zh-Hans") == "¥1,299.50"
    assert written_price(1299.5, None, "de") == "1.299,50"
    assert written_price(3, "USD", "xx") == "$3.00"
    assert (own_name("de"), own_name("xx"), direction("ar")) == ("Deutsch", "xx", "rtl")
