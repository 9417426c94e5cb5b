import json

import pytest
from bs4 import BeautifulSoup

from autograder.model.submission import Upload
from autograder.web.notebook import notebook_page
from autograder.web.prose import render
from tests.web import lesson
from tests.web.hostile import PIXEL, attacks, hostile_cells

NOWHERE = "http://127.0.0.1:0"  # these tests only read the HTML


def soup(html):
    return BeautifulSoup(html, "html.parser")


def assert_inert(page):
    assert not page.select("script, link, iframe, object, form, base, svg, video, input, [href]")
    assert not page.select("[style], [srcset], [background], [id], meta[http-equiv]")
    assert all(tag["src"].startswith("data:image/") for tag in page.select("[src]"))
    assert not [name for tag in page.find_all() for name in tag.attrs if name.startswith("on")]


def test_markdown_and_maths_are_rendered():
    page = soup(render("**Recall** is $\\frac{tp}{tp + fn}$.\n\n$$\\alpha < \\beta$$"))

    assert page.strong.text == "Recall"
    assert page.select_one("math mfrac")
    assert page.select_one("math[display=block]").text == "\u03b1<\u03b2"


@pytest.mark.parametrize(
    "typed",
    [
        "Swap <name> for <place>",
        "<!-- my whole answer -->",
        "<textarea> never closed",
        "It costs $5 and saves $10",
        "if a<b and c>d",
        "[1]: Jurafsky",
        "[" * 30_000,
    ],
    ids=lambda typed: typed[:20],
)
def test_nothing_that_was_typed_is_hidden_from_the_marker(typed):
    assert soup(render(typed)).text.strip() == typed


@pytest.mark.parametrize("latex", ["\\frac{a}^^", "\\left( x", "\\newcommand{\\a}{\\a\\a}\\a"])
def test_maths_that_cannot_be_set_is_shown_as_typed(latex):
    assert latex in soup(render(f"${latex}$")).text


@pytest.mark.parametrize("attack", attacks(NOWHERE))
def test_an_answer_can_neither_run_nor_load_anything(attack):
    page = soup(render(attack))

    assert_inert(page)
    assert not page.style


def notebook(cells, **more):
    return soup(notebook_page(Upload("a.ipynb", json.dumps({"cells": cells, **more}).encode())))


def test_a_notebook_can_neither_run_nor_load_anything():
    page = notebook(hostile_cells(NOWHERE), metadata={"widgets": {"no state": "</script>"}})

    assert_inert(page)
    assert len(page.select("style")) == 1


def test_a_notebook_shows_its_outputs_and_pasted_pictures():
    outputs = [
        {"output_type": "stream", "text": ["loss ", "0.3"]},
        {"output_type": "display_data", "data": {"image/png": PIXEL + "\n"}},
        {"output_type": "execute_result", "data": {"text/html": "<table><td>7</td></table>"}},
        {"output_type": "error", "traceback": ["\x1b[31mKeyError\x1b[0m"]},
    ]
    pasted = {"my plot.png": {"image/png": PIXEL}}

    page = notebook(
        [
            {"cell_type": "code", "source": "def f(): pass", "outputs": outputs},
            {
                "cell_type": "markdown",
                "source": "![](<attachment:my plot.png>)",
                "attachments": pasted,
            },
        ]
    )

    assert [output.text for output in page.select(".output")] == ["loss 0.3", "", "7", "KeyError"]
    assert [image["src"] for image in page.select("img")] == [f"data:image/png;base64,{PIXEL}"] * 2


@pytest.mark.parametrize(
    "outputs",
    [
        None,
        "text",
        [None, 3, {"data": []}, {"text": [1]}, {"data": {"image/png": {}}}],
        [{"text": "\ud83d"}, {"data": {"text/html": "\ud83d"}}, {"data": {"text/latex": "\ud83d"}}],
        [{"text": "x" * 2_000_000}],
        [{"text": "x" * 100}] * 10_000,
    ],
    ids=["null", "text", "junk", "half an emoji", "long", "many"],
)
def test_odd_outputs_do_not_break_a_notebook(outputs):
    page = notebook([None, {"cell_type": "code", "source": "mine = 1", "outputs": outputs}])

    assert "mine = 1" in page.text
    assert len(str(page)) < 50_000


def test_a_notebook_points_to_each_question_and_to_the_students_own_cells():
    upload = Upload("a.ipynb", lesson.saved(lesson.answered("Mine.", "Also mine.")).encode())

    page = soup(notebook_page(upload, lesson.HANDOUT))

    assert lesson.HARM in page.select_one("#harm").text
    assert [cell.text.strip() for cell in page.select(".own .prose")] == ["Mine.", "Also mine."]
