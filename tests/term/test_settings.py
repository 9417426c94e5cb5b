import re
import shutil
from datetime import UTC, datetime

import pytest

from autograder.commands.init_term import init_term
from autograder.config import load_config
from autograder.config.late import TermPolicy
from autograder.config.term import Role, load_term
from autograder.errors import CourseError, InputError
from autograder.intake.roster import current_roster
from tests.support import write
from tests.term.school import HEAD


def test_a_term_gives_its_staff_and_assignments(school):
    settings = """\
staff:
  - {name: An instructor, email: Lead@Example.edu, role: Instructor}
  - {username: helper, role: Teaching Assistant}
assignments:
  - hw1
  - {folder: hw2, opens: 2031-02-05, attempts: 4}
"""
    write(school.root, {"term.yaml": HEAD + settings})

    term = load_term(school.root)

    first, second = term.assignments
    staff = [(each.key, each.role) for each in term.staff]
    assert staff == [("lead@example.edu", Role.INSTRUCTOR), ("helper", Role.TA)]
    assert (first.attempts, second.attempts) == (None, 4)
    assert first.late.due == datetime(2031, 2, 4, 22, tzinfo=UTC)
    assert not second.is_open(datetime(2031, 2, 5, 4, 59, tzinfo=UTC))
    assert second.is_open(datetime(2031, 2, 5, 5, tzinfo=UTC))


def test_a_course_keeps_its_own_time_zone(school):
    school.set_course("hw1", "timezone: Europe/Paris, due: 2031-02-04 17:00")

    assert load_config(school.root / "hw1").late.due == datetime(2031, 2, 4, 16, tzinfo=UTC)


def test_a_course_that_no_term_lists_is_a_term_of_one(school):
    school.set_course("extra", "timezone: UTC")

    term = load_term(school.root / "extra")

    assert ([each.name for each in term.assignments], term.slip_days) == (["extra"], 0)
    assert not isinstance(load_config(term.root).late, TermPolicy)


def test_a_copy_of_a_term_refers_to_its_own_courses(school, tmp_path):
    copy = shutil.copytree(school.root, tmp_path / "next year").resolve()

    assert load_config(copy / "hw1").late.term == copy


def test_an_unfinished_course_does_not_stop_the_others(school):
    (school.root / "hw3" / "m.ipynb").unlink()

    school.hand_in("hw2", "1001", 1)

    assert school.outcome("hw2") == (1, 0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("slipdays: 3", "line 4.*Did you mean `slip_days`"),
        ("slip_days: 3 days", "a whole number"),
        ("slip_days: -1", "greater than or equal to 0"),
        ("staff: [{name: Al, role: ta}]", "Add an `email` or a `username`"),
        ("staff: [{email: a@b.c, role: boss}]", "Write instructor or ta"),
        ("staff: [{email: a@b.c, rol: ta}]", "Did you mean `role`"),
        ("staff: [{email: a@b.c, role: ta}, {email: A@b.c, role: ta}]", "more than once"),
        ("staff: [a@b.c]", "`key: value` lines"),
        ("assignments: [hw1, ./hw1/]", "more than once"),
        ("assignments: [../elsewhere]", "not inside the term's folder"),
        ("assignments: [hw9]", "There is no .*hw9"),
        ("assignments: hw1", "a list"),
        ("assignments: [{folder: hw1, opens: 01/02/2031}]", "January or in February"),
        ("assignments: [{folder: hw1, attempts: 0}]", "greater than or equal to 1"),
        ("assignments: [{folder: hw1, due: 2031-02-04}]", "no setting `due` here"),
    ],
)
def test_a_mistake_in_the_term_is_explained(school, settings, message):
    write(school.root, {"term.yaml": HEAD + settings})

    with pytest.raises(CourseError, match=message):
        load_term(school.root)


def test_two_assignments_cannot_share_a_name(school):
    shutil.copy(school.root / "hw1" / "grading_config.yaml", school.root / "hw2")

    with pytest.raises(CourseError, match="hw1 and hw2 both have the name"):
        load_term(school.root)


def test_one_assignments_worksheet_is_no_roster_for_a_term(school):
    header = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade)"
    write(school.root, {"roster.csv": f"{header}\nParticipant 7,Ada,a@b.c,Submitted,,4,-\n"})

    with pytest.raises(InputError, match="one assignment alone"):
        current_roster(school.root / "roster.csv")


def test_init_lists_the_courses_that_are_there_and_overwrites_nothing(school):
    (school.root / "term.yaml").unlink()
    school.set_course("week #4", "")

    init_term(school.root, None)

    with pytest.raises(InputError, match="never overwrites"):
        init_term(school.root, None)
    with pytest.raises(InputError, match="This is a course folder"):
        init_term(school.root / "hw1", None)
    assert (school.root / "term.yaml").read_text(encoding="utf-8").count("- folder:") == 4
    assert len(current_roster(school.root / "roster.csv")) == 2


def test_init_gives_a_new_term_one_course_and_settings_that_work_when_uncommented(tmp_path):
    init_term(tmp_path / "2031", "blank")
    path = tmp_path / "2031" / "term.yaml"
    assert current_roster(load_term(path.parent).roster) == ()

    path.write_text(re.sub(r"(?m)^( +)# ", r"\1", path.read_text("utf-8")), encoding="utf-8")
    with pytest.raises(CourseError, match="has no time zone"):  # and is not taken to be in UTC
        load_term(path.parent)
    path.write_text(path.read_text("utf-8").replace("timezone:", "timezone: UTC"), encoding="utf-8")

    term = load_term(path.parent)
    assert (term.title, len(term.staff), term.assignments[0].attempts) == ("2031", 2, 10)
