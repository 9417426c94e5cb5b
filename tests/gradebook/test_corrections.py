"""Undo, unmatched files, stale pages and renamed questions. `test_terms` mixes them at random."""

from dataclasses import replace
from datetime import timedelta
from fractions import Fraction

import pytest

from autograder.errors import InputError
from autograder.gradebook import choices
from autograder.gradebook.marks_entry import Judgement, Marks
from autograder.gradebook.renames import follow_questions
from autograder.gradebook.store import Store
from autograder.model.submission import Status, Student, Upload
from tests.gradebook.office import DUE, POLICY, attempt, notebook
from tests.intake import samples
from tests.intake.samples import folder_of, zipped
from tests.web import lesson

DAY = timedelta(days=1)
OTHER = samples.notebook("def parse(text): ...")


def mark(book, key, points, question="why"):
    (answer,) = (each for each in Marks(book).of_student(key) if each.question == question)
    Marks(book).save([(answer, Judgement(points=Fraction(points)))], "ta")


def test_a_download_that_is_mostly_another_assignment_leaves_no_trace(office):
    office.run(attempt("ada", notebook()), attempt("bo", OTHER))

    with pytest.raises(InputError, match="2 of its 3 hand-ins are another assignment"):
        office.run(attempt("ada", OTHER), attempt("cy", OTHER), attempt("di", notebook()))

    assert office.scores() == {"ada": 4, "bo": None}


def test_one_undo_takes_back_a_download_that_was_graded_twice(office):
    office.run(attempt("ada", notebook(4)))
    for _ in range(2):
        office.run(attempt(Student("ada", "Wrong Name"), notebook(1)), attempt("bo", notebook()))

    office.undo()

    assert office.scores() == {"ada": 4}
    assert office.student_grade("ada").student.name == ""
    with pytest.raises(InputError, match="already undone"):
        office.undo(2)


def test_a_download_that_was_stopped_half_way_can_be_undone(office, monkeypatch):
    office.run(attempt("ada", notebook()))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Store, "hand_in", lambda *_: 1 / 0)
        office.run(attempt("bo", notebook()))

    office.undo()

    assert office.scores() == {"ada": 4}


def test_a_roster_can_be_undone_and_says_whom_it_drops(office):
    work = attempt("ada", notebook())
    office.run(work, roster=[Student("ada"), Student("bo", "Bo Reed")])

    assert office.run(work, roster=[Student("ada")]).news == ("No longer on the roster: Bo Reed.",)
    office.undo()

    assert office.scores() == {"ada": 4, "bo": None}


def test_an_attached_zip_is_opened_keeps_the_time_and_can_be_undone(office):
    office.run(attempt("ada", b"{", DUE + DAY))

    office.choose("ada", attach=Upload("mended.zip", zipped({"hw/a.ipynb": notebook(3)})))
    grade = office.student_grade("ada")
    assert (grade.autograded, grade.late_share) == (3, Fraction(1, 10))

    office.undo()
    assert office.student_grade("ada").status is Status.DAMAGED


def test_a_decision_from_a_stale_page_is_refused_and_names_the_other(office):
    office.run(attempt("ada", notebook()))
    with office.open() as book:
        seen = book.version("ada")
        book.override("ada", "double", Fraction(2), "Nearly.", "kim", seen)

        for act in (
            lambda: book.override("ada", "double", Fraction(1), "No.", "lee", seen),
            lambda: book.remove_override("ada", "double", "lee", seen),
            lambda: choices.choose(book, "ada", by="lee", seen=seen),
        ):
            with pytest.raises(InputError, match="by kim: Set double to 2"):
                act()
    assert office.scores() == {"ada": 2}


def test_a_file_added_to_a_download_can_be_assigned_or_dismissed(office, tmp_path):
    files = {f"li_47{n}_9{n}_hw.ipynb": notebook(1) for n in (11, 12)}
    folder = folder_of(tmp_path / "all", {**files, "mailed.ipynb": notebook(4), "notes.txt": "Hi"})
    office.run_folder(folder)

    with office.open() as book:
        assert [stray.path for stray in book.outstanding().strays] == ["mailed.ipynb", "notes.txt"]
        choices.dismiss(book, "notes.txt", by="ta")
        choices.assign(book, "mailed.ipynb", "4711", by="ta")
    office.run_folder(folder)

    assert office.scores() == {"4711": 4, "4712": 1}
    with office.open() as book:
        assert not book.outstanding()
    office.undo()
    assert office.scores() == {"4711": 1, "4712": 1}
    with office.open() as book:
        assert [stray.path for stray in book.strays()] == ["mailed.ipynb"]


def test_an_assigned_hand_in_brings_its_time_and_marks_and_its_row_needs_nobody(office):
    work = attempt("Untitled", notebook(), DUE + DAY)
    office.run(work, roster=[Student("ada")])
    with office.open() as book:
        mark(book, "Untitled", 6)
        choices.assign(book, "Untitled", "ada", by="ta")

    office.run(work)

    assert office.student_grade("ada").total == 9
    assert office.student_grade("Untitled").status is Status.SET_ASIDE
    with office.open() as book:
        assert not book.outstanding()


def test_a_dismissal_covers_neither_new_work_nor_a_student_who_enrols(office):
    office.run(attempt("x", notebook(1)), attempt("y", notebook(3)), roster=[Student("ada")])
    with office.open() as book:
        for key in "xy":
            choices.dismiss(book, key, by="ta")

    office.run(attempt("x", notebook(4)), source="late", roster=[Student("y")])

    assert "Unmatched file" in office.student_grade("x").needs[0]
    assert "on the roster" in office.student_grade("y").needs[0]


def test_deleting_a_dismissed_copy_costs_its_original_nothing(office):
    original = attempt("ada", notebook())
    office.run(attempt("Copy", notebook()), original, roster=[Student("ada")])
    with office.open() as book:
        choices.dismiss(book, "Copy", by="ta")

    office.run(original)

    assert office.scores()["ada"] == 4


def test_a_student_number_with_a_new_address_is_the_same_student(office):
    def sent(email, name="Ada Quill"):
        return Student(email, name, email, ("1001",))

    roster = [sent("ada@new.edu")]
    office.run(attempt(sent("ada@old.edu"), notebook(1), DUE - DAY), roster=roster)
    office.run(attempt(sent("ada@new.edu"), notebook(4), DUE), source="later")
    assert office.scores() == {"ada@old.edu": 4}

    office.run(attempt(sent("bo@new.edu", "Bo Reed"), notebook(3), DUE), source="mistyped")
    assert office.scores().items() >= {"ada@old.edu": 4, "bo@new.edu": 3}.items()


def test_an_extension_in_the_settings_matches_a_name_either_way_round(office):
    office.run(attempt(Student("1", "Extended, Ada"), notebook(), DUE + DAY))

    office.policy = replace(POLICY, extensions={"Ada Extended": DUE + DAY})

    assert office.student_grade("1").late_share == 0


@pytest.mark.parametrize(
    ("names", "scores"),
    [
        (("danger", "cut"), {"danger": 3, "cut": 1}),
        (("cut", "harm"), {"cut": 3, "harm": 1}),
        (("cut", "later"), {"cut": 3, "later": 1}),
    ],
    ids=["renamed", "swapped", "renumbered"],
)
def test_marks_and_overrides_follow_their_questions_to_new_names(tmp_path, names, scores):
    with lesson.open_book(tmp_path / "results") as book:
        cells = lesson.answered("Villagers.")
        cells[-2] = lesson.text("A lower one, to miss nobody.")
        lesson.hand_in(book, cells, "ann")
        mark(book, "ann", 3, "harm")
        book.override("ann", "cut", Fraction(1), "Said in class.", "ta")
    written = tuple(replace(q, name=n) for q, n in zip(lesson.COURSE.written, names, strict=True))

    with lesson.open_book(book.folder, replace(lesson.COURSE, written=written)) as book:
        news = follow_questions(book)
        book.store.read_latest("ann")

        assert scores.items() <= book.student_grade("ann").scores.items()
        assert (book.unmarked(), book.notices()) == (0, [])
        assert any(f"harm is now {names[0]}" in line for line in news)


def test_a_question_that_leaves_the_course_leaves_nothing_to_mark(office):
    work, course = attempt("ada", notebook()), office.course
    office.run(work)
    with office.open() as book:
        mark(book, "ada", 5)

    office.course = replace(course, written=())
    assert "has left the course" in office.run(work).news[0]
    office.course = course
    office.run(work)

    assert office.student_grade("ada").total == 9
