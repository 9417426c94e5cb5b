from datetime import timedelta
from fractions import Fraction
from itertools import permutations

import pytest

from autograder.errors import InputError
from autograder.gradebook.marks_entry import Judgement, Marks
from autograder.model.submission import Status, Student, Upload
from tests.gradebook.office import DUE, attempt, notebook

DAY = timedelta(days=1)
ADA = Student("1001", "Ada Quill", "ada@example.edu", ("aquill", "canvas:4711"))
BO = Student("1002", "Bo Reed", "bo@example.edu", ("breed",))
CY = Student("1003", "Cy Marsh")
ROSTER = (ADA, BO, CY)
CANVAS_ADA = Student("4711", "quillada", ids=("canvas:4711",))


@pytest.mark.parametrize("roster_with", [0, 1, 2])
@pytest.mark.parametrize("order", list(permutations(["aquill", "breed"])))
def test_the_class_is_the_same_whenever_the_roster_is_given(office, order, roster_with):
    for turn, key in enumerate([*order, order[0]]):
        roster = ROSTER if turn == roster_with else None
        office.run(attempt(key, notebook()), source=key, roster=roster)

    assert office.scores() == {"1003": None, "aquill": 4, "breed": 4}
    assert office.student_grade("aquill").student.name == "Ada Quill"
    missing = office.student_grade("1003")
    assert (missing.status, missing.total, missing.needs) == (Status.MISSING, None, ())


@pytest.mark.parametrize("roster_with", [0, 1, 2])
def test_a_late_file_under_another_of_a_students_names_is_theirs(office, roster_with):
    canvas, late = attempt(CANVAS_ADA, notebook(1)), attempt("aquill", notebook(4))
    for turn, (each, source) in enumerate([(canvas, "zip"), (late, "mail"), (canvas, "zip")]):
        office.run(each, source=source, roster=ROSTER if turn == roster_with else None)
    office.run(late, source="mail")

    assert office.scores() == {"1002": None, "1003": None, "4711": 4}
    with office.open() as book:
        assert len(book.store.attempts("4711")) == 2
        assert book.needs() == []


def test_two_names_in_one_download_are_never_merged(office):
    both = attempt("aquill", notebook(4)), attempt("Ada Quill", notebook(1))
    office.run(*both, roster=[ADA])
    office.run(attempt("aquill", notebook(3)), source="late")

    assert office.scores() == {"aquill": 3, "Ada Quill": 1}
    assert "could also be" in office.student_grade("Ada Quill").needs[0]


def test_removing_one_of_two_such_files_settles_it(office):
    office.run(attempt("aquill", notebook(4)), attempt("Ada Quill", notebook(1)), roster=[ADA])

    office.run(attempt("aquill", notebook(4)))

    assert office.scores() == {"aquill": 4}


def test_namesakes_whom_the_lms_tells_apart_stay_apart(office):
    office.run(attempt(Student("cm1", "Cy Marsh"), notebook(4)), roster=[CY])
    office.run(attempt(Student("cm2", "Cy Marsh"), notebook(1)), source="later")

    assert office.scores() == {"1003": None, "cm1": 4, "cm2": 1}


def test_work_that_is_on_no_roster_is_graded_and_flagged_until_it_is_renamed(office):
    folder = office.folder / "handed in"
    folder.mkdir()
    (folder / "Untitled.ipynb").write_bytes(notebook())
    office.run_folder(folder, [ADA])
    assert office.scores() == {"1001": None, "Untitled": 4}
    assert "Untitled.ipynb" in office.student_grade("Untitled").needs[0]

    with office.open() as book:
        (answer,) = Marks(book).of_student("Untitled")
        Marks(book).save([(answer, Judgement(points=Fraction(5)))], "ta")

    (folder / "Untitled.ipynb").rename(folder / "aquill.ipynb")
    office.run_folder(folder)

    assert office.scores() == {"aquill": 4}
    assert office.student_grade("aquill").total == 9


def test_decisions_made_before_a_student_hands_in_follow_them(office):
    office.run(attempt("breed", notebook()), roster=ROSTER)
    with office.open() as book:
        book.extend("1001", DUE + 2 * DAY, "Ill.", "ta")
        book.override("1001", "why", Fraction(6), "Oral exam.", "ta")

    office.run(attempt(CANVAS_ADA, notebook(), DUE + DAY), source="late")

    assert office.student_grade("4711").total == 10
    with office.open() as book:
        assert len(book.log("4711")) == 2
        assert list(book.students.everyone()) == ["1003", "4711", "breed"]


def test_a_new_roster_replaces_the_old_but_loses_no_work_or_decision(office):
    gone = Student("1004", "Di Holt")
    office.run(attempt("breed", notebook()), roster=[*ROSTER, gone])
    with office.open() as book:
        book.extend("1001", DUE + DAY, "", "ta")
    office.choose("1003", attach=Upload("x.ipynb", notebook(3)))

    office.run(attempt("breed", notebook()), roster=[Student(ADA.email, email=ADA.email)])

    assert office.scores() == {"1003": 3, ADA.email: None, "breed": 4}
    with office.open() as book:
        assert len(book.log(ADA.email)) == 1
        assert [student.key for student, _ in book.needs()] == ["1003", "breed"]


def test_a_student_is_found_by_any_name_that_is_theirs_alone(office):
    twin = Student("1004", "Cy Marsh")
    office.run(attempt(CANVAS_ADA, notebook()), roster=[*ROSTER, twin])

    with office.open() as book:
        for name in ("4711", "1001", "AQuill", "Ada@Example.edu", "ada quill", "Quill, Ada"):
            assert book.students.find(name) == "4711"
        book.students.save(Student("9", "de la Cruz, Ana Maria"))
        assert book.students.find("Ana Maria de la Cruz") == "9"
        with pytest.raises(InputError, match="1003 or 1004"):
            book.students.find("Cy Marsh")
        with pytest.raises(InputError, match="no such student"):
            book.students.find("Ada")
