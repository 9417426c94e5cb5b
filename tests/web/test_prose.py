import json

import pytest
from bs4 import BeautifulSoup

from autograder.intake.displays import SavedNotebook
from autograder.model.submission import Upload
from autograder.web import cells as cells_module
from autograder.web import prose
from autograder.web.cells import definitions, rendered
from autograder.web.prose import render
from tests.web.hostile import PIXEL, attacks, hostile_cells

NOWHERE = "http://127.0.0.1:0"  # these tests only read the HTML
PNG = f"data:image/png;base64,{PIXEL}"
LARGE_PNG = "data:image/png;base64," + "A" * 200_000


def soup(html):
    return BeautifulSoup(html, "html.parser")


def assert_inert(page):
    assert not page.select("script, link, iframe, object, form, base, svg, video, input, [href]")
    assert not page.select("style, [srcset], [background], [id], [name], meta[http-equiv]")
    assert not [tag for tag in page.select("[style]") if tag["style"]]
    assert all(tag["src"].startswith("data:image/") for tag in page.select("[src]"))
    assert not [name for tag in page.find_all() for name in tag.attrs if name.startswith("on")]


@pytest.mark.parametrize(
    ("typed", "formulas"),
    [
        (r"$$ p = 0.81 \quad 2q = 0.44 $$", [r"$$ p = 0.81 \quad 2q = 0.44 $$"]),
        (r"4$\times$ as likely, or $\approx$0.8", [r"$\times$", r"$\approx$"]),
        ("$a_1 * b_1 < c_2 * d$", ["$a_1 * b_1 < c_2 * d$"]),
        ("\\begin{align}\na &= 1 \\\\\n- b\n\\end{align}", None),
        (r"$\text{if $x$}$", None),
        (r"So \\(x\\) and \\[y\\]", [r"\(x\)", r"\[y\]"]),
        ("`$a` and `$b` but $c$", ["$c$"]),
        ("```\n$a$\n\n$b$\n```\n$c$", ["$c$"]),
        ("$5 a head\n\nor $x$", ["$x$"]),
        (r"\$a and \\$b", []),
        ("from $5-$10, so $2$ or $3$", ["$2$", "$3$"]),
    ],
)
def test_formulas_reach_mathjax_as_they_were_typed(typed, formulas):
    found = [each.text for each in soup(render(typed)).select(".maths")]

    assert found == ([typed] if formulas is None else formulas)


def test_a_bar_in_a_formula_does_not_end_its_table_cell():
    page = soup(render("| what | p |\n|---|--:|\n| $P(aid|Haiti)$ | 0.81 |"))

    assert [cell.text for cell in page.select("td")] == ["$P(aid|Haiti)$", "0.81"]


@pytest.mark.parametrize(
    "typed",
    [
        "Swap <name> for <place>",
        "<!-- my whole answer -->",
        "<textarea> never closed",
        "It costs $5 and saves $10",
        "if a<b and c>d",
        "[1]: Jurafsky",
        "[" * 60_000,
    ],
    ids=lambda typed: typed[:20],
)
def test_nothing_that_was_typed_is_hidden_from_the_marker(typed):
    assert soup(render(typed)).text.strip() == typed


@pytest.mark.parametrize("attack", attacks(NOWHERE))
def test_an_answer_can_neither_run_nor_load_anything(attack):
    assert_inert(soup(render(attack)))


def saved(cells, files=None):
    return SavedNotebook.read(
        Upload("a.ipynb", json.dumps({"cells": cells}).encode()), (files or {}).get
    )


def notebook(cells, files=None):
    html = []
    for cell in rendered(saved(cells, files).whole()):
        html += [cell.html, *(f"<output>{output}</output>" for output in cell.outputs)]
    return soup("".join(html))


def test_a_notebook_can_neither_run_nor_load_anything():
    assert_inert(notebook(hostile_cells(NOWHERE)))


def test_outputs_are_shown_as_jupyter_chooses_among_their_forms():
    outputs = [
        {"output_type": "stream", "text": ["10%\r", "100%\n", "loss "]},
        {"output_type": "stream", "text": "0.3"},
        {"data": {"image/png": PIXEL + "\n", "text/plain": "<Figure>"}},
        {"data": {"text/html": "<style>a{}</style><table><td>7</td></table>", "text/plain": "no"}},
        {"data": {"text/latex": "$x^2$", "image/png": PIXEL}},
        {"data": {"text/html": "<div><script>plot()</script></div>", "image/png": PIXEL}},
        {"data": {"text/html": "<div><script>plot()</script></div>"}},
        {"output_type": "error", "traceback": ["\x1b[31mKeyError\x1b[0m"]},
    ]

    page = notebook([{"cell_type": "code", "source": "f()", "outputs": outputs}])

    assert [each.img["src"] if each.img else each.text.strip() for each in page("output")] == [
        "100%\nloss 0.3",
        PNG,
        "7",
        "$x^2$",
        PNG,
        "[An interactive output, which cannot be shown here]",
        "KeyError",
    ]


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("![](<attachment:my plot.png>)", PNG),
        ("![a $x$](attachment:my%20plot.png)", PNG),
        ('<img src="attachment:my plot.png" width=300>', PNG),
        ("<center><IMG width='9' src='attachment:my plot.png'/></center>", PNG),
        (f"![image.png]({LARGE_PNG})", LARGE_PNG),
        (f'<img src="{LARGE_PNG}">', LARGE_PNG),
        (f"![][one]\n\n[one]: <{LARGE_PNG}>", LARGE_PNG),
        ("![mine](./plots/a.b.PNG)", "data:image/png;base64,YWJj"),
    ],
    ids=lambda value: value[:24],
)
def test_a_picture_is_shown_however_it_was_put_in(source, wanted):
    pasted = {"my plot.png": {"image/png": PIXEL}, "deleted.png": {"image/png": "AAAA"}}
    cell = {"cell_type": "markdown", "source": source, "attachments": pasted}

    page = notebook([cell], {"plots/a.b.PNG": b"abc"})

    assert [image["src"] for image in page("img")] == [wanted]


def test_a_picture_that_is_shown_again_and_again_cannot_fill_the_memory(monkeypatch):
    monkeypatch.setattr(prose, "MOST_PICTURE_BYTES", 10_000)
    monkeypatch.setattr(cells_module, "LARGEST_PAGE", 50_000)
    cell = {"cell_type": "markdown", "source": "![](a.png)" * 20}

    page = notebook([cell] * 100, {"a.png": b"x" * 3000})

    assert 0 < len(page("img")) < 20 and "no room" in page.text


def test_a_picture_that_is_missing_is_named():
    assert "not in the hand-in: C:/plot.png" in soup(render("![](C:/plot.png)")).text


def test_commands_that_a_notebook_defines_are_found_in_any_cell():
    source = r"$\newcommand{\R}{\mathbb{R}}$ Let $x$ be real."

    found = definitions(saved([{"cell_type": "markdown", "source": source}]).cells)

    assert found == [r"$\newcommand{\R}{\mathbb{R}}$"]


@pytest.mark.parametrize(
    "outputs",
    [
        None,
        "text",
        [None, 3, {"data": []}, {"text": [1]}, {"data": {"image/png": {}}}],
        [{"text": "\ud83d"}, {"data": {"text/html": "\ud83d"}}, {"data": {"text/latex": "\ud83d"}}],
        [{"text": "x" * 2_000_000}],
        [{"data": {"text/plain": "x" * 100}}] * 10_000,
    ],
    ids=["null", "text", "junk", "half an emoji", "long", "many"],
)
def test_odd_outputs_do_not_break_a_notebook(outputs):
    page = notebook([None, {"cell_type": "code", "source": "mine = 1", "outputs": outputs}])

    assert "mine = 1" in page.text
    assert len(str(page)) < 50_000
