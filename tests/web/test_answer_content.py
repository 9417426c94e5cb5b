"""What a marker is shown of an answer, and that a mark belongs to all of it."""

from dataclasses import replace
from fractions import Fraction

import pytest

from autograder.gradebook.answers import origin_of
from autograder.gradebook.marks_entry import Judgement, Marks
from autograder.intake.answers import Place, find_answers
from autograder.model.course import HandoutCell, Role, WrittenQuestion
from tests.support import markdown
from tests.web.lesson import (
    ANSWER,
    BETWEEN,
    COURSE,
    HANDOUT,
    PLOT,
    answered,
    code,
    hand_in,
    open_book,
    text,
)
from tests.web.samples import attached, embedded, picture, plotted, printed


def with_cell(cell, at=ANSWER + 1):
    cells = answered("Villagers.")
    cells.insert(at, cell)
    return cells


def written(book, key="ann"):
    return next(each for each in Marks(book).of_student(key) if each.question == "harm")


def mark(book):
    Marks(book).save([(written(book), Judgement(points=Fraction(3)))], "ta")


def score(book):
    return book.student_grade("ann").scores["harm"]


def seen(book):
    notebook = origin_of(book.db, "ann").open(book.db, book.course)
    return notebook.shown(find_answers(notebook.cells, book.course)["harm"].parts)


@pytest.fixture
def book(tmp_path):
    with open_book(tmp_path / "results") as book:
        yield book


@pytest.mark.parametrize(
    ("make", "at"),
    [
        (attached, ANSWER + 1),
        (embedded, ANSWER + 1),
        (plotted, ANSWER + 1),
        (lambda n: attached(n, '<img src="attachment:image.png">'), ANSWER + 1),
        (lambda n: printed(f"0.{n}"), ANSWER + 1),
        (lambda n: markdown(f"I should add that {n} of them are harmed."), 1),
        (embedded, 1),
    ],
    ids=["attached", "Colab", "plot", "img", "output", "elsewhere", "picture elsewhere"],
)
def test_a_change_to_anything_that_the_marker_saw_takes_the_mark_away(book, make, at):
    hand_in(book, with_cell(make(1), at), "ann")
    mark(book)

    hand_in(book, with_cell(make(2), at), "ann")
    assert score(book) is None

    hand_in(book, [*with_cell(make(1), at), code("more = 1")], "ann")
    assert score(book) == 3


def test_running_the_notebook_again_keeps_the_mark(book):
    hand_in(book, with_cell(plotted(1)), "ann")
    mark(book)
    cells = with_cell(plotted(1, address="0x7f0000009999"))
    cells[PLOT + 1] = plotted(5, HANDOUT[PLOT].cell.source)

    hand_in(book, cells, "ann")

    assert score(book) == 3


def test_a_mark_under_an_earlier_releases_digest_counts_until_the_picture_changes(book):
    hand_in(book, with_cell(attached(1)), "ann")
    book.db.execute("UPDATE answers SET digest = 'of the words'")
    mark(book)

    hand_in(book, [*with_cell(attached(1)), code("more = 1")], "ann")
    assert (score(book), written(book).digest) == (3, "of the words")
    hand_in(book, with_cell(attached(2)), "ann")
    assert score(book) is None
    hand_in(book, [*with_cell(attached(1)), code("more = 2")], "ann")
    assert score(book) == 3


def test_notebooks_that_differ_only_in_a_plot_are_not_marked_together(book):
    for key, seed in (("ann", 1), ("bob", 2), ("cat", 1)):
        hand_in(book, with_cell(plotted(seed)), key)

    assert {each.student for each in Marks(book).sharing(written(book))} == {"ann", "cat"}


def test_two_pictures_of_one_name_are_both_shown_and_a_duplicated_cell_once(book):
    cells = answered("Villagers.")
    cells[ANSWER + 1 : ANSWER + 1] = [attached(1), attached(2), attached(2), embedded(3)]
    hand_in(book, cells, "ann")

    pictures = [address for cell in seen(book) for _, address in cell.pictures]

    assert pictures == [f"data:image/png;base64,{picture(seed)}" for seed in (1, 2, 3)]


def test_a_pasted_picture_is_not_taken_for_the_handouts_of_the_same_name(tmp_path):
    handout = list(HANDOUT)
    handout[PLOT] = HandoutCell(text("![image.png](attachment:image.png)"))
    with open_book(tmp_path / "results", replace(COURSE, handout=tuple(handout))) as book:
        cells = [each.cell for each in handout]
        cells[ANSWER] = attached(1)
        hand_in(book, cells, "ann")

        assert [len(cell.pictures) for cell in seen(book)] == [1]


@pytest.mark.parametrize(
    ("given", "filled"),
    [
        (
            text("| place | p |\n|---|---|\n| Haiti | ... |"),
            "| place | p |\n|---|---|\n| Haiti | 1 |",
        ),
        (code("figure = plt.figure()\n..."), "figure = plt.figure()\nplt.plot(scores)"),
    ],
)
def test_a_table_or_a_stub_that_was_filled_in_is_shown_whole(tmp_path, given, filled):
    handout = list(HANDOUT)
    handout[ANSWER] = HandoutCell(given, Role.ANSWER, "harm")
    with open_book(tmp_path / "results", replace(COURSE, handout=tuple(handout))) as book:
        cells = [each.cell for each in handout]
        cells[ANSWER] = replace(given, source=filled)
        hand_in(book, cells, "ann")

        assert [cell.source for cell in seen(book)] == [filled]


def test_nbgraders_ids_find_answers_that_have_no_prompt():
    blanks = [replace(text("YOUR ANSWER HERE"), grade_id=name) for name in "abc"]
    course = replace(
        COURSE,
        handout=(*(HandoutCell(c, Role.ANSWER, c.grade_id) for c in blanks), HANDOUT[BETWEEN]),
        written=tuple(
            WrittenQuestion(n, Fraction(1), "", "", at, at + 1) for at, n in enumerate("abc")
        ),
    )
    cells = [replace(blanks[0], source="One."), blanks[1], replace(blanks[2], source="Three.")]

    found = find_answers([*cells, text("And more."), HANDOUT[BETWEEN].cell], course)

    assert [(each.place, each.text) for each in found.values()] == [
        (Place.FOUND, "One."),
        (Place.UNTOUCHED, ""),
        (Place.FOUND, "Three.\n\nAnd more."),
    ]
