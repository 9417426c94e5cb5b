from dataclasses import replace
from datetime import timedelta
from fractions import Fraction
from itertools import permutations

import pytest

from autograder.config.term import load_term
from autograder.errors import InputError
from autograder.gradebook.scoring import read_override
from autograder.gradebook.slip_days import balance
from autograder.model.submission import Student
from tests.gradebook.office import attempt, notebook
from tests.support import write
from tests.term.school import ROSTER

ADA_ON_CANVAS = Student("4711", "quillada", ids=("canvas:4711",))


@pytest.mark.parametrize("order", [*permutations(["hw1", "hw2", "hw3"])])
def test_slip_days_go_by_due_date_in_whatever_order_the_work_is_graded(school, order):
    for name in order:
        school.hand_in(name, "1001", 2)

    assert [school.outcome(name) for name in ("hw1", "hw2", "hw3")] == [(2, 0), (1, 10), (0, 20)]
    assert (school.left(), school.left("1002")) == (0, 3)


def test_the_student_is_told_what_was_spent_and_what_is_left(school):
    school.hand_in("hw1", "1001", 1)
    school.hand_in("hw2", "1001", 3)

    first, second = (school.office(name).student_grade("1001") for name in ("hw1", "hw2"))

    assert first.lateness.endswith("This takes 1 slip day, and leaves 2. No penalty applies.")
    assert second.lateness.endswith("2 slip days, and leaves none. The late penalty is 10%.")
    assert (first.total, second.total) == (4, Fraction("3.6"))
    assert balance(load_term(school.root / "hw3"), "1001").spent == {"hw1": 1, "hw2": 2}


@pytest.mark.parametrize("change", ["extend", "penalty", "total", "undo"])
def test_days_come_back_when_the_earlier_work_is_no_longer_late(school, change):
    school.hand_in("hw1", "1001", 3)
    school.hand_in("hw2", "1001", 1)
    assert school.outcome("hw2") == (0, 10)

    with school.office("hw1").open() as book:
        if change == "extend":
            book.extend("1001", book.policy.due + timedelta(days=3), "Ill", "ta")
        elif change != "undo":
            book.override("1001", change, Fraction(0), "Decided", "ta")
    if change == "undo":
        school.office("hw1").undo()

    assert (school.outcome("hw2"), school.left()) == ((1, 0), 2)


@pytest.mark.parametrize(
    ("late", "penalty"),
    [
        ("penalty_per_day: 0%", 0),
        ("penalty_per_day: 10%, lms_penalises: true", 0),
        ("penalty_per_day: 10%, max_penalty: 20%", 20),
    ],
)
def test_no_day_is_spent_where_it_would_not_lower_the_penalty(school, late, penalty):
    school.set_course("hw1", f"due: 2031-02-04 17:00, {late}")

    school.hand_in("hw1", "1001", 5)

    assert (school.outcome("hw1"), school.left()) == ((0, penalty), 3)


def test_a_file_that_cannot_be_graded_spends_days_only_once_staff_give_it_points(school):
    office = school.office("hw1")
    office.run(attempt("1001", b"{", office.policy.due + timedelta(days=2)))
    assert school.left() == 3

    with office.open() as book:
        book.override("1001", "double", Fraction(4), "Read by hand", "ta")

    assert (school.outcome("hw1"), school.left()) == ((2, 0), 1)


@pytest.mark.parametrize(("most", "outcome"), [(0, (0, 20)), (1, (1, 10))])
def test_an_assignment_can_limit_the_days_spent_on_it(school, most, outcome):
    school.set_term(assignments=f"[{{folder: hw1, slip_days: {most}}}, hw2]")

    school.hand_in("hw1", "1001", 2)

    assert (school.outcome("hw1"), school.left()) == (outcome, 3 - most)


def test_a_student_has_one_balance_under_every_key_that_downloads_give_them(school):
    school.hand_in("hw1", ADA_ON_CANVAS, 1)
    school.hand_in("hw2", "ada@example.edu", 1)
    school.hand_in("hw3", "1001", 2)

    assert (school.outcome("hw3"), school.left()) == ((1, 10), 0)


@pytest.mark.parametrize("own_roster", [None, [Student("aq", "Ada Quill", "ada@example.edu")]])
def test_work_that_was_graded_before_the_term_began_counts(school, own_roster):
    office = school.office("hw1")
    (school.root / "roster.csv").write_text("id,name,email\n", encoding="utf-8")
    time = office.policy.due + timedelta(days=2)
    office.run(attempt(ADA_ON_CANVAS, notebook(), time), roster=own_roster)
    write(school.root, {"roster.csv": ROSTER})

    school.hand_in("hw2", "1001", 2)

    assert school.outcome("hw2") == (1, 10)


def test_each_member_of_a_group_with_one_row_spends_what_they_all_have(school):
    school.hand_in("hw1", "1001", 2)
    teams = [
        Student(key, name, ids=("group:Team A",))
        for key, name in (("1001", "Ada Quill"), ("1002", "Bo Reed"))
    ]

    school.hand_in("hw2", Student("77", "Team A", ids=("moodle:77",)), 3, roster=teams)

    assert school.outcome("hw2", "77") == (1, 20)
    assert (school.left("1001"), school.left("1002")) == (0, 2)


def test_staff_can_count_the_days_of_work_that_has_no_time(school):
    office = school.office("hw1")
    office.run(attempt(ADA_ON_CANVAS, notebook(), late=True))
    assert "Override days-late" in office.student_grade("4711").needs[0]

    with office.open() as book:
        book.override("4711", "days-late", Fraction(4), "As on Canvas", "ta")

    grade = office.student_grade("4711")
    assert (grade.slip_days, grade.total, grade.needs) == (3, Fraction("3.6"), ())
    assert (grade.scores, school.left()) == ({"double": 4}, 0)
    with pytest.raises(InputError, match="not a whole number"):
        read_override("days-late", "1.5")


def test_a_gradebook_elsewhere_gives_the_same_grade_and_says_that_it_is_not_counted(school):
    school.hand_in("hw1", "1001", 2)
    office = replace(school.office("hw2"), folder=school.root / "trial")

    office.run(attempt("1001", notebook(), office.policy.due + timedelta(days=2)))

    with office.open() as book:
        assert book.student_grade("1001").late_share == Fraction(1, 10)
        assert "Leave out --out" in book.notices()[0]


def test_the_terms_roster_reaches_an_assignment_each_time_it_changes(school):
    school.hand_in("hw1", "1001", 0)
    write(school.root, {"roster.csv": ROSTER.replace("1002,Bo Reed,bo", "1003,Cy Moss,cy")})

    intake = school.office("hw1").run()

    assert set(school.office("hw1").scores()) == {"1001", "1003"}
    assert intake.news == ("No longer on the roster: Bo Reed.",)
    assert school.office("hw1").run().news == ()
