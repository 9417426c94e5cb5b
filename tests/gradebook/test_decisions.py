"""Overrides and extensions."""

from dataclasses import replace
from datetime import timedelta
from fractions import Fraction

import pytest

from autograder.errors import InputError
from autograder.model.submission import Student
from tests.gradebook.office import DUE, POLICY, Reader, attempt, notebook

DAY = timedelta(days=1)


def override(office, target, points, reason="Regrade request.", key="ada"):
    with office.open() as book:
        book.override(key, target, Fraction(points), reason, "ta")


def test_the_total_is_unknown_until_every_score_is_known_and_then_bears_the_penalty(office):
    office.run(attempt("ada", notebook(), DUE + DAY))
    assert office.student_grade("ada").total is None

    override(office, "why", 6)

    grade = office.student_grade("ada")
    assert (grade.autograded, grade.total) == (4, 9)


@pytest.mark.parametrize(
    ("target", "points", "reason"),
    [
        ("double", 40, "Typo."),
        ("double", -1, "Typo."),
        ("total", 11, "Typo."),
        ("penalty", 101, "Typo."),
        ("treble", 1, "Typo."),
        ("double", 1, " "),
    ],
)
def test_an_override_is_checked(office, target, points, reason):
    office.run(attempt("ada", notebook()))

    with pytest.raises(InputError):
        override(office, target, points, reason)
    assert office.student_grade("ada").overrides == {}


def test_an_override_survives_a_regrade_and_can_be_removed_with_both_logged(office):
    office.run(attempt("ada", notebook(3)))
    override(office, "double", 2)
    office.change_tests()

    office.run(attempt("ada", notebook(3)), executor=Reader(harsh=True))

    grade = office.student_grade("ada")
    assert (grade.autograded, grade.needs) == (2, ())
    with office.open() as book:
        book.remove_override("ada", "double", "lead")
        assert book.student_grade("ada").autograded == 0
        assert [(entry.by, entry.text) for entry in book.log("ada")] == [
            ("ta", "Set double to 2: Regrade request."),
            ("lead", "Removed the override of double"),
        ]
        with pytest.raises(InputError, match="no override"):
            book.remove_override("ada", "double", "lead")


def test_an_override_is_flagged_when_the_work_changes_until_it_is_set_again(office):
    office.run(attempt("ada", notebook(1)))
    override(office, "double", 2)

    office.run(attempt("ada", notebook(4)))

    assert "work changed" in office.student_grade("ada").needs[0]
    override(office, "double", 2)
    assert office.student_grade("ada").needs == ()


def test_an_override_above_a_questions_new_worth_leaves_the_score_unknown(office):
    office.run(attempt("ada", notebook()))
    override(office, "why", 6)
    office.course = replace(office.course, written=(replace(office.course.written[0], points=2),))

    grade = office.student_grade("ada")

    assert (grade.scores["why"], grade.total) == (None, None)
    assert "no longer fits" in grade.needs[0]


def test_a_total_settles_a_file_that_cannot_be_graded(office):
    office.run(attempt("ada", b"", DUE + DAY))
    assert office.student_grade("ada").needs

    override(office, "total", 5)

    grade = office.student_grade("ada")
    assert (grade.total, grade.autograded, grade.needs) == (5, None, ())


def test_a_late_flag_with_no_time_needs_a_person_until_they_set_the_penalty(office):
    office.run(attempt("ada", notebook(), late=True))
    override(office, "why", 6)
    assert "Marked late" in office.student_grade("ada").needs[0]

    override(office, "penalty", 30, "Three days late on Canvas.")

    grade = office.student_grade("ada")
    assert (grade.total, grade.needs) == (7, ())
    assert "Three days late" in grade.lateness


def test_an_extension_takes_effect_at_once_for_the_whole_group(office):
    office.run(attempt(["ada", "bo"], notebook(), DUE + DAY), attempt("cy", notebook(), DUE + DAY))

    with office.open() as book:
        book.extend("ada", DUE + DAY, "Ill.", "ta")
        assert [each.late_share * 100 for each in book.student_grades()] == [0, 0, 10]
        book.remove_extension("ada", "ta")
        assert [each.late_share * 100 for each in book.student_grades()] == [10, 10, 10]
        with pytest.raises(InputError, match="later time"):
            book.extend("ada", DUE - DAY, "", "ta")


def test_a_group_with_one_row_gets_its_members_latest_extension(office):
    roster = [Student(key, ids=("group:Team Red",)) for key in ("ada", "bo")]
    office.policy = replace(POLICY, extensions={"ada": DUE + 2 * DAY, "bo": DUE + DAY})

    office.run(attempt(Student("88", "Team Red"), notebook(), DUE + 2 * DAY), roster=roster)

    assert office.scores() == {"88": 4}
    assert office.student_grade("88").late_share == 0


def test_extensions_in_the_settings_apply_by_any_name_and_strays_are_reported(office):
    extensions = {"ADA@example.edu": DUE + 3 * DAY, "nobody": DUE + DAY}
    office.policy = replace(POLICY, extensions=extensions)
    office.run(attempt(Student("1001", email="ada@example.edu"), notebook(), DUE + 3 * DAY))

    with office.open() as book:
        assert book.student_grade("1001").late_share == 0
        assert book.extensions.configured().strays == ("nobody",)
        book.extend("1001", DUE + 2 * DAY, "", "ta")
        assert book.student_grade("1001").late_share == Fraction(1, 10)
