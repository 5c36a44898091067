import io

import pytest
from PIL import Image

from serendip.report.document import SIMULATED
from tests.report.reading import pdf_pages
from tests.report.studies import AWKWARD, CASES, fielded, own_design
from tests.support.browser import assert_accessible

OVERLAPS = """() => [...document.querySelectorAll('svg')].flatMap(svg => {
  const frame = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll('text')].map(t => [t.textContent, t.getBoundingClientRect()]);
  const shared = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]);
  const cutOff = a =>
    shared(a, frame, 'left', 'right') < a.width - 1 || shared(a, frame, 'top', 'bottom') < a.height - 1;
  return texts.flatMap(([words, a], index) => [
    ...(cutOff(a) ? [words] : []),
    ...texts.slice(0, index)
      .filter(([, b]) => shared(a, b, 'left', 'right') > 1 && shared(a, b, 'top', 'bottom') > 2)
      .map(([other]) => `${words} / ${other}`),
  ]);
})"""


@pytest.fixture
def show(browser, tmp_path):
    page = browser.new_page()

    def open_report(case, width):
        (tmp_path / "report.html").write_bytes(case.file("html"))
        page.set_viewport_size({"width": width, "height": 740})
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    page.close()


@pytest.mark.parametrize("name", CASES)
def test_no_text_of_a_figure_is_cut_off_or_covered_in_a_browser(show, name):
    assert show(CASES[name](), 1280).evaluate(OVERLAPS) == []


def test_on_a_phone_it_fits_is_accessible_and_loads_nothing(show):
    page = show(own_design(), 360)
    assert page.inner_text("h1") == AWKWARD
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("performance.getEntriesByType('resource').length") == 0
    assert_accessible(page)


def test_on_a_phone_short_row_names_leave_room_for_the_numbers(show):
    page = show(fielded(), 390)
    for key in ("arm-means", "behaviour-pairs", "slope-differences"):
        assert page.locator(f"#{key} .scroll").evaluate("box => box.scrollWidth - box.clientWidth") == 0, key


def test_figures_and_tables_download(show):
    page = show(own_design(), 1280)

    def saved(link):
        with page.expect_download() as started:
            link.click()
        return started.value.suggested_filename, started.value.path().read_bytes()

    name, content = saved(page.locator("#path-diagram").get_by_text("Download PNG"))
    assert (name, Image.open(io.BytesIO(content)).format) == ("path-diagram.png", "PNG")
    assert saved(page.locator("#path-diagram").get_by_text("Download SVG"))[1].startswith(b"<svg")
    page.locator("#comparison summary", has_text="LaTeX").click()
    source = page.locator("#comparison details[open] pre")
    source.click()
    assert page.evaluate("getSelection().toString()").strip() == source.inner_text().strip()
    assert b"\\toprule" in saved(page.locator("#comparison details[open] a"))[1]


def test_every_printed_page_says_that_the_data_are_simulated(show):
    pages = pdf_pages(show(own_design(), 1280).pdf())
    assert len(pages) > 5
    assert all(SIMULATED in " ".join(page.split()) for page in pages)
