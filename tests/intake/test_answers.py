from dataclasses import replace

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert import PythonExporter

from autograder.intake.answers import Answer, Place, find_answers
from autograder.intake.notebook import read_cells
from autograder.model.course import HandoutCell
from tests.web import lesson
from tests.web.lesson import (
    ANSWER,
    BETWEEN,
    COURSE,
    HARM,
    PLACEHOLDER,
    PLOT,
    PROMPT,
    SECOND_PROMPT,
    STUB,
    TITLE,
    TRIAL,
    answered,
    code,
    handout,
    text,
)

MINE = "People in villages that the model never saw."


def harm(cells):
    return find_answers(cells, COURSE)["harm"]


def edited(position, change):
    cells = handout()
    cells[position] = replace(cells[position], source=change(cells[position].source))
    return cells


def inserted(position, *new):
    cells = handout()
    cells[position:position] = new
    return cells


@pytest.mark.parametrize(
    "cells",
    [
        pytest.param(answered(MINE), id="in place"),
        pytest.param(edited(ANSWER, lambda old: f"{old}\n\n{MINE}"), id="under the placeholder"),
        pytest.param(edited(ANSWER, lambda old: f"{old} {MINE}"), id="on the placeholder's line"),
        pytest.param(edited(PROMPT, lambda old: f"{old}\n\n{MINE}"), id="in the prompt's cell"),
        pytest.param(
            edited(PROMPT, lambda old: old.replace(HARM, f"{HARM} {MINE}")), id="on its line"
        ),
        pytest.param(inserted(ANSWER, text(MINE)), id="before the placeholder"),
        pytest.param(inserted(BETWEEN, text(MINE)), id="in a new cell"),
        pytest.param(inserted(BETWEEN, code(f"# {MINE}")), id="as a comment"),
        pytest.param(inserted(BETWEEN, code(f'"""{MINE}"""')), id="as a string"),
        pytest.param(edited(BETWEEN, lambda old: f"{MINE}\n{old}"), id="atop the next part"),
        pytest.param(inserted(BETWEEN, text(MINE), text(MINE)), id="twice"),
        pytest.param(inserted(BETWEEN, handout()[PROMPT], text(MINE)), id="under a copied prompt"),
        pytest.param([*handout(), handout()[PROMPT], text(MINE)], id="under a copy at the end"),
        pytest.param(inserted(ANSWER, handout()[TRIAL], text(MINE)), id="after an earlier cell"),
        pytest.param(inserted(ANSWER, handout()[PLOT], text(MINE)), id="after a later cell"),
        pytest.param(answered(MINE)[:BETWEEN], id="with the rest deleted"),
        pytest.param(
            answered(MINE)[SECOND_PROMPT:] + answered(MINE)[:SECOND_PROMPT], id="reordered"
        ),
    ],
)
def test_an_answer_is_found_in_whichever_cell_it_is(cells):
    answer = harm(cells)

    assert (answer.place, answer.text) == (Place.FOUND, MINE)


def test_an_answer_keeps_its_own_markdown():
    mine = f"## Two groups\n\n- one\n  - *two*\n\n---\n\n> {HARM}\n\n$$\ny = 2\n$$"

    assert harm(answered(mine)).text == mine


@pytest.mark.parametrize("mine", ["No", "?", "42", "沒有", "$$\ny\n$$"])
def test_the_shortest_answer_is_still_an_answer(mine):
    assert harm(inserted(BETWEEN, text(mine))) == Answer(Place.FOUND, mine)


def test_code_is_set_apart_from_prose():
    cells = inserted(BETWEEN, code("rate = 3 / 4  # missed"), text(MINE))

    assert harm(cells).text == f"```\nrate = 3 / 4  # missed\n```\n\n{MINE}"


def test_quoting_another_prompt_does_not_move_the_answer():
    mine = f"> {HARM}\n\nAs I said there, low."

    assert find_answers(answered(MINE, mine), COURSE)["cut"].text == mine


def test_an_edited_prompt_is_still_the_prompt():
    cells = answered(MINE, "Low.")
    cells[SECOND_PROMPT] = text("Choose a threshold for the agency, & defend it")

    answers = find_answers(cells, COURSE)

    assert answers["harm"].text == MINE
    assert answers["cut"].text.endswith("Low.")


def test_solving_the_code_leaves_the_placeholders_untouched():
    cells = edited(STUB, lambda _: "def double(number):\n    # twice as much as it was before\n")
    cells[TITLE] = text(cells[TITLE].source + "\n\nName: Test Student")

    assert set(find_answers(cells, COURSE).values()) == {Answer(Place.UNTOUCHED)}


@pytest.mark.parametrize(
    "cells",
    [
        pytest.param([*handout(), text(MINE)], id="at the end"),
        pytest.param(inserted(PROMPT, text(MINE)), id="above the prompt"),
        pytest.param(edited(BETWEEN, lambda old: f"{old}\n{MINE}"), id="under the next heading"),
        pytest.param(edited(PLOT, lambda old: f"{old}\n# {MINE}"), id="in the next code cell"),
    ],
)
def test_prose_under_no_prompt_is_shown_and_is_never_untouched(cells):
    assert harm(cells) == Answer(Place.EMPTY, elsewhere=MINE)


def test_a_deleted_placeholder_is_not_untouched():
    assert harm([cell for cell in handout() if cell.source != PLACEHOLDER]).place is Place.EMPTY


def test_a_deleted_prompt_is_reported_with_what_was_written():
    cells = answered(MINE)
    del cells[PROMPT]

    assert harm(cells) == Answer(Place.LOST, elsewhere=MINE)


def test_questions_with_one_wording_are_told_apart_by_their_order():
    same = HandoutCell(text("Explain your result."))
    cells = list(lesson.HANDOUT)
    cells[PROMPT] = cells[SECOND_PROMPT] = same
    work = answered("First.", "Second.")
    work[PROMPT] = work[SECOND_PROMPT] = same.cell

    answers = find_answers(work, replace(COURSE, handout=tuple(cells)))

    assert [answer.text for answer in answers.values()] == ["First.", "Second."]


@pytest.mark.parametrize("cells", [handout(), answered(f"{MINE}\n\n- and **more**")])
def test_a_script_export_reads_as_its_notebook(cells):
    script, _ = PythonExporter().from_notebook_node(
        nbformat.v4.new_notebook(
            cells=[getattr(nbformat.v4, f"new_{cell.kind}_cell")(cell.source) for cell in cells]
        )
    )

    exported = read_cells(script.encode(), "sorting.py")

    assert find_answers(exported, COURSE) == find_answers(cells, COURSE)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(handout()), max_size=16), st.integers(0, 16), st.booleans())
def test_no_shuffle_of_cells_hides_what_a_student_wrote(cells, position, as_markdown):
    cells = [cell for cell in cells if as_markdown or cell != handout()[STUB]]
    cells.insert(position, text(MINE) if as_markdown else code(f"# {MINE}"))

    answers = find_answers(cells, COURSE).values()

    assert any(MINE in answer.text + answer.elsewhere for answer in answers)
