"""Rubrics and reused comments, as the gradebook keeps them."""

from dataclasses import replace
from fractions import Fraction

import pytest

from autograder.errors import InputError
from autograder.gradebook.comments import comments_on
from autograder.gradebook.marks_entry import Judgement, Marks
from autograder.gradebook.rubric import forget_lapsed_edits, save_rubric
from autograder.model.course import RubricItem
from autograder.publish.grade_view import grade_view
from tests.gradebook.test_marks import mark, score, with_rubric
from tests.web.lesson import COURSE, RUBRIC, answered, hand_in, open_book

WHO, HOW = RUBRIC
VAGUE = RubricItem("vague", "Is vague", Fraction(-2))


@pytest.fixture
def book(tmp_path):
    with open_book(tmp_path / "results") as book:
        hand_in(book, answered("Villagers."), "ann")
        yield book


def rubric(book):
    return Marks(book).questions["harm"]


def change(book, *items, **more):
    save_rubric(book.db, COURSE.written[0], replace(rubric(book), items=items, **more), "ta")


def told(book):
    view = grade_view(book.student_grade("ann"), book.course).questions[0]
    return [(fact.label, fact.text) for fact in view.facts]


def test_marks_follow_items_that_are_reworded_reordered_removed_and_put_back(book):
    mark(book, Judgement(("who", "how")))

    change(book, HOW, replace(WHO, text="Who?", points=Fraction(1, 2)))
    assert (score(book), told(book)) == (3.5, [("+3", HOW.text), ("+0.5", "Who?")])
    change(book, WHO, removed=(HOW,))
    assert (score(book), told(book)) == (1, [("+1", WHO.text)])
    change(book, WHO, HOW, removed=())
    assert score(book) == 4


def test_the_last_change_to_each_field_wins(book):
    change(book, replace(WHO, text="Who?", points=Fraction(1, 2)), HOW, VAGUE)
    new = RubricItem("new", "From the file", Fraction(1))

    with with_rubric(book, replace(WHO, points=Fraction(2)), new) as edited:
        forget_lapsed_edits(edited.db, edited.course)
        assert rubric(edited).items == (RubricItem("who", "Who?", Fraction(2)), new, VAGUE)

    assert rubric(book).items[0].points == 1


def test_a_change_may_not_push_a_mark_above_the_questions_points(book):
    mark(book, Judgement(("who", "how")))

    with pytest.raises(InputError, match="1 of the marks"):
        change(book, replace(WHO, points=Fraction(2)), HOW)

    assert rubric(book).items == RUBRIC


def test_deductions_stop_at_zero(book):
    change(book, WHO, HOW, VAGUE)

    mark(book, Judgement(("who", "vague")))

    assert score(book) == 0


def test_a_rubric_of_deductions_counts_down_from_full_points(book):
    with with_rubric(book, replace(VAGUE, points=Fraction(-1))) as deducting:
        mark(deducting, Judgement(("vague",)))

        assert score(deducting) == 3


def test_a_student_is_not_shown_items_that_typed_points_replaced(book):
    mark(book, Judgement(("who", "how"), Fraction(0), "Copied."))

    assert (score(book), told(book)) == (0, [("Comment", "Copied.")])


def test_a_comment_keeps_its_key_whatever_is_saved_or_undone_later(book):
    first = mark(book, Judgement(("who",), comment="Good\nNot Good enough"))
    for number in [*range(12), 11, 11, 11]:
        mark(book, Judgement(("who",), comment=f"Remark {number}"))
    Marks(book).undo(first)

    offered = [(each.key, each.text) for each in comments_on(book.db, "harm")]

    assert offered[:3] == [(1, "Good"), (2, "Not Good enough"), (3, "Remark 0")]
    assert offered[8:10] == [(9, "Remark 6"), (None, "Remark 11")]
