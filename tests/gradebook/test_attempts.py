"""Which attempt counts, and when it is judged."""

from dataclasses import replace
from datetime import timedelta
from fractions import Fraction
from itertools import permutations

import pytest

from autograder.errors import InputError
from autograder.gradebook import store
from autograder.gradebook.book import Move
from autograder.intake.download import Attempt
from autograder.intake.entries import FileEntry
from autograder.model.course import HandoutCell
from autograder.model.submission import Cell, CellKind, Status, Upload
from tests.gradebook.office import DUE, Reader, attempt, notebook

HOUR = timedelta(hours=1)
TWO_VERSIONS = {"a.ipynb": notebook(1), "b.ipynb": notebook(3), "helper.py": b"x = 1\n"}


def test_unchanged_work_starts_no_executor(office):
    office.run(attempt("ada", notebook()))
    again = Reader()

    office.run(attempt("ada", notebook()), executor=again)

    assert again.starts == 0
    assert office.scores() == {"ada": 4}


def test_identical_work_is_stored_and_judged_once(office):
    reader = Reader()

    office.run(attempt("ada", notebook()), attempt("bo", notebook()), executor=reader)

    assert len(reader.tasks) == 1
    assert office.scores() == {"ada": 4, "bo": 4}
    with office.open() as book:
        query = "SELECT count(*) FROM contents WHERE data = ?"
        assert book.db.execute(query, (notebook(),)).fetchone() == (1,)


@pytest.mark.parametrize("change", ["tests", "grader"])
def test_a_stale_result_is_never_shown(office, monkeypatch, change):
    office.run(attempt("ada", notebook()))
    if change == "tests":
        office.change_tests()
    else:
        monkeypatch.setattr(store, "__version__", "99")

    grade = office.student_grade("ada")

    assert (grade.status, grade.autograded, grade.result) == (Status.PENDING, None, None)
    assert grade.needs


def test_rewording_the_handout_costs_no_grade_and_no_run(office):
    office.run(attempt("ada", notebook()))
    closing = HandoutCell(Cell(CellKind.MARKDOWN, "Good luck."))
    office.course = replace(office.course, handout=(*office.course.handout, closing))
    assert office.scores() == {"ada": 4}
    again = Reader()

    office.run(attempt("ada", notebook()), executor=again)

    assert (again.starts, office.scores()) == (0, {"ada": 4})


def test_new_tests_regrade_those_absent_from_the_download_and_say_who_moved(office):
    office.run(attempt("ada", notebook(4)), attempt("bo", notebook(1)))
    with office.open() as book:
        assert book.take_moves() == []
    office.change_tests()

    office.run(attempt("cy", notebook(0)), source="late", executor=Reader(harsh=True))

    assert office.scores() == {"ada": 1, "bo": 1, "cy": 0}
    with office.open() as book:
        assert book.take_moves() == [Move("ada", Fraction(4), Fraction(1))]
        assert book.take_moves() == []
        assert "from 4 to 1" in book.log("ada")[-1].text


def test_our_failure_is_no_zero_and_is_tried_again(office):
    office.run(attempt("ada", notebook()), executor=Reader(failing=True))
    grade = office.student_grade("ada")
    assert (grade.status, grade.autograded) == (Status.GRADER_FAILED, None)
    assert "A worker died." in grade.needs[0]

    office.run(attempt("bo", notebook(1)), source="late")

    assert office.scores() == {"ada": 4, "bo": 1}


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize("together", [False, True])
def test_the_latest_counts_in_whatever_order_downloads_come(office, order, together):
    attempts = [attempt("ada", notebook((4, 1, 3)[n]), DUE - (3 - n) * HOUR) for n in order]

    for download in [attempts] if together else [[each] for each in attempts]:
        office.run(*download)

    assert office.scores() == {"ada": 3}
    with office.open() as book:
        kept = {book.store.uploads(each)[0].data for each in book.store.attempts("ada")}
    assert kept == {notebook(4), notebook(1), notebook(3)}


def test_an_older_download_is_reported(office):
    office.run(attempt("ada", notebook(4), DUE))

    assert office.run(attempt("ada", notebook(1), DUE - HOUR)).outdated == ("ada",)


def test_without_times_the_first_download_again_does_not_undo_a_late_file(office):
    office.run(attempt("ada", notebook(1)), attempt("bo", notebook(3)))
    office.run(attempt("ada", notebook(4)), source="late")

    intake = office.run(attempt("ada", notebook(1)), attempt("bo", notebook(3)))

    assert office.scores() == {"ada": 4, "bo": 3}
    assert intake.outdated == ("ada",)


def test_a_file_that_is_put_back_in_its_folder_counts_again(office):
    for points in (4, 1, 4):
        office.run(attempt("ada", notebook(points)))
        assert office.scores() == {"ada": points}


def test_a_sound_copy_replaces_a_download_that_could_not_be_read(office):
    good = attempt("ada", notebook(), DUE)
    office.run(good)
    office.run(Attempt(good.receipt, (FileEntry("x.ipynb", refusal="is a link"),)), source="bad")
    assert office.student_grade("ada").status is Status.UNSAFE_ARCHIVE

    office.run(good, source="again")

    assert office.scores() == {"ada": 4}


def test_the_same_file_without_its_time_stays_late(office):
    office.run(attempt("ada", notebook(), DUE + HOUR))

    office.run(attempt("ada", notebook()), source="copy")

    assert office.student_grade("ada").late_share == Fraction(1, 10)


def test_a_loose_file_keeps_what_the_lms_said(office):
    first = attempt("ada", notebook(1), late=True)
    office.run(replace(first, receipt=replace(first.receipt, feedback_name="ada_1/feedback.html")))

    office.run(attempt("ada", notebook(1)), source="copy")
    assert office.student_grade("ada").receipt.flagged_late
    office.run(attempt("ada", notebook(4)), source="mail")
    assert office.student_grade("ada").receipt.feedback_name == "ada_1/feedback.html"


def test_two_hand_ins_at_one_time_are_left_to_a_person(office):
    both = [attempt("ada", notebook(points), DUE, origin=str(points)) for points in (1, 4)]
    office.run(*both)
    grade = office.student_grade("ada")
    assert (grade.status, grade.autograded) == (Status.AMBIGUOUS, None)

    with office.open() as book:
        first = book.store.attempts("ada")[0]
    office.choose("ada", attempt=first.id)
    office.run(*both)

    assert office.scores() == {"ada": 1}


def test_a_choice_survives_until_the_student_hands_in_again(office):
    ambiguous = attempt("ada", TWO_VERSIONS, DUE + HOUR)
    office.run(ambiguous)
    assert office.student_grade("ada").status is Status.AMBIGUOUS

    office.choose("ada", prefer="b.ipynb")
    assert office.scores() == {"ada": 3}
    office.change_tests()
    office.run(ambiguous)
    office.run(attempt("ada", notebook(0), DUE - HOUR), source="older")

    grade = office.student_grade("ada")
    assert (grade.autograded, grade.late_share) == (3, Fraction(1, 10))
    with office.open() as book:
        assert [(entry.by, entry.text) for entry in book.log()] == [
            ("ta", "Chose b.ipynb from ada")
        ]
    office.run(attempt("ada", notebook(4), DUE + 2 * HOUR))
    assert office.scores() == {"ada": 4}


def test_a_repaired_notebook_keeps_its_helpers_and_serves_the_whole_group(office):
    files = {"hw/work.ipynb": notebook()[:-20], "hw/helper.py": b"x = 1\n"}
    office.run(attempt(["ada", "bo"], files))
    assert office.student_grade("bo").status is Status.DAMAGED
    reader = Reader()

    changed = office.choose("ada", reader, attach=Upload("fixed.ipynb", notebook(3)))
    office.run(attempt(["ada", "bo"], files))

    assert changed == ["ada", "bo"]
    assert office.scores() == {"ada": 3, "bo": 3}
    assert list(reader.tasks[0].work.files) == ["helper.py"]


@pytest.mark.parametrize(
    "choice",
    [
        {"prefer": "c.ipynb"},
        {"attempt": 99},
        {"attach": Upload("c.ipynb", b"{")},
        {"attach": Upload("c.py", b"print(1)")},
        {},
    ],
)
def test_a_choice_that_cannot_be_graded_changes_nothing(office, choice):
    office.run(attempt("ada", TWO_VERSIONS))

    with pytest.raises(InputError):
        office.choose("ada", **choice)

    with office.open() as book:
        assert (len(book.store.attempts("ada")), book.log()) == (1, [])
