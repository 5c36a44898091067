import csv
import io
import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import typst
from PIL import Image

from serendip.design.facts import StudyFacts
from serendip.errors import NotFoundError, SerendipError
from serendip.report.document import SIMULATED, Bullets, Figure, Paragraph, Table
from serendip.report.formats import list_exhibits, render, render_exhibit
from serendip.report.writers import typesetting
from serendip.report.writers.tables import as_csv, as_latex
from tests.report import reading
from tests.report.reading import tidy
from tests.report.studies import AWKWARD, Case, fielded, own_design, retitled, small
from tests.support.outside import ROOT

DOCUMENTS = ("html", "pdf", "docx", "xlsx")
NUMBER = re.compile(r"[−-]?(?:\d[\d,]*)?\.\d+")


def decimals(text):
    return [found.replace("−", "-").replace(",", "") for found in NUMBER.findall(text)]


def figures_of(rows):
    """The decimal numbers of each row of a table, without the row's name."""
    return [numbers for row in rows if (numbers := decimals(" ".join(row[1:])))]


def tables(case):
    return {case.document.labels[key]: t for key, t in case.document.exhibits.items() if isinstance(t, Table)}


@pytest.fixture(scope="module")
def printed():
    return reading.html_tables(fielded().file("html"))


def test_the_html_prints_the_numbers_of_the_json(printed):
    report = json.loads(fielded().file("json"))

    def close(cell, value):
        number = decimals(cell)[0]
        return abs(float(number) - value) <= 0.5001 * 10 ** -len(number.partition(".")[2])

    for row, described in zip(printed["Table 1"], report["descriptives"].values(), strict=True):
        keys = ("mean", "sd", "median", "skewness", "kurtosis", "ks")
        assert all(close(cell, described[key]) for cell, key in zip(row[2:8], keys, strict=True))
    for row, test in zip(printed["Table 2"], report["comparison"].values(), strict=True):
        values = [*(test["mean_ranks"][arm] for arm in report["arms"]), test["h"]]
        assert all(close(cell, value) for cell, value in zip(row[1:6], values, strict=True))
    paths = [row for row in printed["Table 4"] if len(row) > 1]
    for row, path in zip(paths, report["path_model"]["paths"].values(), strict=True):
        assert row[0] == report["labels"][path["cause"]]
        values = [
            path["estimate"],
            path["se"],
            path["ci"][0],
            path["standardized"],
            path["standardized_ci"][0],
        ]
        assert all(close(cell, value) for cell, value in zip(row[1:6], values, strict=True))


def test_table_2_has_the_papers_superscripts(printed):
    arms = fielded().analysis["arms"]
    marks = 0
    for row, test in zip(printed["Table 2"], fielded().analysis["comparison"].values(), strict=True):
        for arm, cell in zip(arms, row[1:5], strict=True):
            beaten = [
                str(place)
                for place, other in enumerate(arms, start=1)
                if test["mean_ranks"][arm] > test["mean_ranks"][other]
                and test["pairs"][" vs ".join(sorted((arm, other)))]["p_bonferroni"] < 0.05
            ]
            assert cell.partition(" ")[2] == ",".join(beaten)
            marks += len(beaten)
    assert marks > 5


def test_word_has_the_same_cells(printed):
    found = reading.word_file(fielded().file("docx")).tables
    assert len(found) == len(printed) > 30
    for table, rows in zip(found, printed.values(), strict=True):
        body = table.rows[-len(rows) :]
        assert [
            [tidy(cell.text) for cell in row.cells[: len(cells)]]
            for row, cells in zip(body, rows, strict=True)
        ] == rows


def test_the_pdf_has_the_same_rows_in_the_same_order(printed):
    lines = iter(map(decimals, reading.all_text("pdf", fielded().file("pdf")).splitlines()))
    for label, rows in printed.items():
        for numbers in figures_of(rows):
            assert any(line[-len(numbers) :] == numbers for line in lines), (label, numbers)


def test_excel_holds_the_unrounded_numbers_behind_the_same_cells(printed):
    book, numbers = reading.workbook(fielded().file("xlsx")), 0
    for label, table in tables(fielded()).items():
        first = 5 + bool(table.spanners)
        for row, cells in zip(book[label].iter_rows(min_row=first), printed[label], strict=False):
            for cell, text in zip(row, cells, strict=False):
                if isinstance(cell.value, str) or cell.value is None:
                    assert decimals(cell.value or "") == decimals(text)
                elif text[0] in "<>":
                    assert cell.number_format == f'"{text}"'
                else:
                    shown = re.match(r"-?[\d.]+", text.replace("−", "-").replace(",", ""))[0]
                    places = len(shown.partition(".")[2])
                    assert len(re.match(r"[#,0]*\.?(0*)", cell.number_format)[1]) == places
                    assert (
                        abs(cell.value * (100 if "%" in text else 1) - float(shown)) <= 0.5001 * 10**-places
                    )
                    numbers += 1
    assert numbers > 2000
    assert book["Table 1"]["C6"].value == pytest.approx(
        fielded().analysis["descriptives"]["relevance"]["mean"], 1e-14
    )


def test_csv_and_latex_have_the_same_numbers(printed):
    document = fielded().document
    for label, table in tables(fielded()).items():
        rows = list(csv.reader(io.StringIO(as_csv(table, document))))[1:]
        assert figures_of(row[table.grouped :] for row in rows) == figures_of(printed[label])
        body = as_latex(table, document).split(r"\midrule")[-1].split(r"\bottomrule")[0].replace("$-$", "-")
        assert figures_of(line.split(" & ") for line in body.splitlines()) == figures_of(printed[label])


@pytest.mark.parametrize("format", DOCUMENTS)
def test_every_sentence_is_in_every_format(format):
    def squeezed(text):
        return re.sub(r"\s", "", text)

    document, content = fielded().document, fielded().file(format)
    text = squeezed(reading.pdf_prose(content) if format == "pdf" else reading.all_text(format, content))
    passages = [block.text for block in document.blocks if isinstance(block, Paragraph)]
    passages += [item for block in document.blocks if isinstance(block, Bullets) for item in block.items]
    assert [passage for passage in passages if squeezed(document.plain(passage)) not in text] == []


@pytest.mark.parametrize("format", DOCUMENTS)
def test_a_title_and_labels_appear_as_typed(format, chinese_font):
    text = tidy(reading.all_text(format, own_design().file(format)))
    for typed in (AWKWARD, "=1+1 趣味 $x$ <b>", "#import 甲"):
        assert typed.replace(" ", "") in text.replace(" ", "")


def test_the_json_and_the_bundle_keep_the_title():
    assert json.loads(own_design().file("json"))["title"] == AWKWARD
    assert AWKWARD in reading.members(own_design().file("zip"))["README.txt"]


def test_text_never_becomes_a_formula_or_an_element(chinese_font):
    case = retitled(own_design(), "=1+1")
    book = reading.workbook(case.file("xlsx"))
    assert book["Report"]["A2"].value == "=1+1"
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}
    page = reading.html_page(own_design().file("html"))
    assert page.xpath("//script | //svg//b | //td/b") == []
    assert page.findtext(".//title") == AWKWARD
    table = case.document.exhibits["descriptives"]
    assert "\n'=1+1 趣味" in as_csv(table, case.document)
    assert r"=1+1 趣味 \$x\$ $<$b$>$ &" in as_latex(table, case.document)


@pytest.mark.parametrize("format", DOCUMENTS)
def test_control_characters_in_a_files_own_words_are_dropped(format):
    case = small(3)
    facts = StudyFacts(source="a\x00b\x1b.csv", notes=("One\x0b note\ufdd0.",))
    text = reading.all_text(format, Case(case.responses, case.design, facts).file(format))
    assert "ab.csv" in text


def test_simulated_data_says_so_on_every_page_and_in_every_file(chinese_font):
    case = own_design()
    assert all(SIMULATED in page for page in reading.pdf_pages(case.file("pdf")))
    assert reading.word_file(case.file("docx")).sections[0].header.paragraphs[0].text == SIMULATED
    assert all(sheet["A1"].value == SIMULATED for sheet in reading.workbook(case.file("xlsx")))
    assert json.loads(case.file("json"))["simulated"] is True
    assert all("simulated" in text.lower() for text in reading.members(case.file("zip")).values())
    for exhibit in case.document.exhibits.values():
        if isinstance(exhibit, Figure):
            assert "Simulated data" in exhibit.drawing.svg
        else:
            assert SIMULATED in as_csv(exhibit, case.document)
            assert SIMULATED in as_latex(exhibit, case.document)


def test_real_data_is_not_called_simulated():
    assert "simulat" not in reading.all_text("html", small().file("html")).lower()


@pytest.fixture
def no_system_fonts(monkeypatch):
    bare = typst.Fonts(include_system_fonts=False)
    monkeypatch.setattr(typst, "Fonts", lambda: bare)
    caches = (typesetting.fonts, typesetting.png)
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()


@pytest.mark.parametrize("format", ["pdf", "docx", "xlsx"])
def test_a_missing_font_says_what_to_install(no_system_fonts, format):
    case = own_design()
    with pytest.raises(SerendipError, match=r"can show “[惊喜趣味甲]+”.*apt install fonts-noto-cjk"):
        render(format, case.analysis, case.design, case.facts)


def test_english_needs_no_installed_font_and_html_needs_none_at_all(no_system_fonts):
    english, chinese = small(), own_design()
    assert "Path model" in reading.all_text(
        "pdf", render("pdf", english.analysis, english.design, english.facts)
    )
    page = render("html", chinese.analysis, chinese.design, chinese.facts).decode()
    assert "No PNG. No font on this machine" in page


@pytest.mark.parametrize("format", ["json", "html", "pdf", "xlsx", "zip"])
def test_a_stored_report_gives_the_same_file_again(format, chinese_font):
    case = own_design()
    stored = json.loads(case.file("json"))
    assert render(format, stored, case.design, case.facts, case.responses) == case.file(format)


def test_a_stored_report_names_the_software_that_computed_it():
    case = small(3)
    stored = json.loads(case.file("json"))
    stored["versions"]["serendip"] = "0.0.1"
    assert b"Serendip 0.0.1" in render("html", stored, case.design, case.facts)


def test_json_loads_no_document_library():
    script = (
        "import sys; from tests.report.studies import small; small().file('json');"
        "print({'matplotlib', 'semopy', 'typst', 'docx', 'jinja2', 'xlsxwriter'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT, check=True
    )
    assert done.stdout.strip() == "set()"


def test_one_exhibit_can_be_had_alone(chinese_font):
    case = own_design()
    about = (case.analysis, case.design, case.facts)
    listed = {exhibit.key: exhibit for exhibit in list_exhibits(*about)}
    assert (listed["comparison"].label, listed["comparison"].formats) == ("Table 2", ("csv", "tex"))
    assert render_exhibit("comparison", "tex", *about).startswith(b"% Needs")
    assert "Mean rank: #import 甲¹" in render_exhibit("comparison", "csv", *about).decode()
    drawn = ElementTree.fromstring(render_exhibit("path-diagram", "svg", *about))
    picture = Image.open(io.BytesIO(render_exhibit("path-diagram", "png", *about)))
    assert picture.width == pytest.approx(float(drawn.get("width").removesuffix("pt")) * 300 / 72, abs=1)
    for key, format in (("comparison", "png"), ("nothing", "svg")):
        with pytest.raises(NotFoundError, match=f"{key}.{format}"):
            render_exhibit(key, format, *about)


def test_wrong_requests_are_refused():
    case = small(3)
    with pytest.raises(SerendipError, match="no report format 'odt'"):
        render("odt", case.analysis, case.design, case.facts)
    with pytest.raises(SerendipError, match="needs the responses"):
        render("zip", case.analysis, case.design, case.facts)
