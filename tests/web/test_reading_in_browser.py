"""How an answer looks in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.support import TINY_CELLS, TINY_FILES, code, markdown, question, write, write_course
from tests.web.conftest import Classroom
from tests.web.keyboard import keys, open_answer
from tests.web.samples import FORMULAS, attached, embedded, plotted, shown

pytestmark = pytest.mark.browser

SOLUTION = "import matplotlib.pyplot as plt\nplt.plot(heights)  # SOLUTION"
TABLE = "<table><tr>" + "<td>0.123456789</td>" * 30 + "</tr></table>"


def pictured_class(folder):
    """The tiny course with a plot question, and a student who answered in every way."""
    plot = question("plot", "Plot the heights $h_i$.", plotted(9, SOLUTION), manual=True, points=2)
    room = Classroom(write(write_course(folder, [*TINY_CELLS, *plot, code("pass")]), TINY_FILES))
    room.run("build")
    pictures = [attached(1), attached(2, '<img src="attachment:image.png">'), embedded(3)]
    notebook = json.loads((folder / "assignment" / "tiny.ipynb").read_bytes())
    cells = notebook["cells"]
    at = next(at for at, cell in enumerate(cells) if "import matplotlib" in "".join(cell["source"]))
    cells[at : at + 1] = plotted(4), shown("table", {"text/html": TABLE})
    at = next(at for at, cell in enumerate(cells) if "Type your" in "".join(cell["source"]))
    cells[at : at + 1] = markdown(FORMULAS), markdown(r"In $\R$, at $5 or $10."), *pictures
    cells.insert(0, markdown(r"$\newcommand{\R}{\mathbb{R}}$"))
    room.hand_in("ann.ipynb", notebook)
    room.grade()
    return room


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with pictured_class(tmp_path_factory.mktemp("pictured")).served() as address:
        yield address


def widths(page, selector):
    """Of the pictures that have loaded."""
    script = "all => all.filter(image => image.naturalWidth).map(image => image.clientWidth)"
    return page.locator(selector).evaluate_all(script)


def test_formulas_are_set_and_one_key_shows_the_source(address, sit_down):
    page = open_answer(sit_down(address, "First"), address, "ann", "outliers")
    formulas = page.locator("#text mjx-container")

    expect(formulas).to_have_count(6)
    assert formulas.all_text_contents()[1:] == [
        *("\u00d7", "\u2248", "a1=b1\u2217cd=12\u2217e2", "P(aid|Haiti)", "R")
    ]
    assert formulas.first.locator("mjx-mspace").bounding_box()["width"] > 15  # the \quad
    expect(page.locator("#text td").last).to_have_text("0.81")
    expect(page.locator("#text .formatted").nth(1)).to_contain_text("at $5 or $10.")
    assert page.evaluate("document.fonts.ready.then(f => [...f].some(x => x.status == 'loaded'))")

    keys(page, "s")
    expect(formulas.first).to_be_hidden()
    assert FORMULAS.strip() in page.locator("#text").inner_text()


@pytest.mark.parametrize("width", [400, 900, 1500])
def test_pictures_plots_and_the_notebook_fit_any_window(address, sit_down, width):
    page = sit_down(address, "First")
    page.set_viewport_size({"width": width, "height": 800})

    for name, pictures in (("outliers", 3), ("plot", 1)):
        open_answer(page, address, "ann", name)
        assert len(found := widths(page, "#text img")) == pictures and min(found) > 300
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert widths(page, ".reference img")[0] > 300

    keys(page, "w")
    expect(page.locator(".notebook [data-question=plot]")).to_be_in_viewport()
    assert page.locator(".notebook").bounding_box()["width"] > 300
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_keys_work_after_a_click_in_the_notebook(address, sit_down):
    page = open_answer(sit_down(address, "First"), address, "ann", "outliers")
    keys(page, "w")

    page.locator(".notebook h1").click()
    keys(page, "1", "w")

    expect(page.locator("output")).to_have_text("3 / 5")
    expect(page.locator("#text")).to_be_visible()
