import csv
import unicodedata
from dataclasses import replace
from fractions import Fraction
from pathlib import Path, PureWindowsPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.errors import InputError
from autograder.model.result import Result
from autograder.model.submission import Student
from autograder.publish import grades, pages, publish
from autograder.publish.feedback import feedback_page
from autograder.publish.pages import PageNames
from autograder.publish.results import Results
from tests.publish.classroom import COURSE, hand_in, open_book, result


@pytest.fixture
def book(tmp_path):
    with open_book(tmp_path) as book:
        yield book


def rows(folder):
    with (folder / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def published(folder):
    files = [folder / "grades.csv", folder / "report.html", *(folder / "feedback").iterdir()]
    return {path.name: path.read_bytes() for path in files}


def test_an_unknown_score_is_empty_and_a_zero_is_zero(book, tmp_path):
    hand_in(book, "blank", result(False, False))
    hand_in(book, "damaged", data=b'{"cells": [')
    hand_in(book, "failed", Result(staff_failure="The worker died."))
    hand_in(book, "marked", result())
    hand_in(book, "waiting")
    book.override("marked", "why", Fraction(5, 2), "Marked on paper.", "ta")
    book.students.save(Student("absent"))

    publish(book, COURSE, tmp_path)

    columns = ("status", "double", "why", "autograded", "total")
    assert {key: [row[name] for name in columns] for key, row in rows(tmp_path).items()} == {
        "absent": ["nothing handed in", "", "", "", ""],
        "blank": ["graded", "0", "", "0", ""],
        "damaged": ["damaged file", "", "", "", ""],
        "failed": ["grader failed", "", "", "", ""],
        "marked": ["graded", "4", "2.5", "4", "6.5"],
        "waiting": ["not graded yet", "", "", "", ""],
    }
    assert {page.stem for page in (tmp_path / "feedback").iterdir()} == set(rows(tmp_path))


def test_names_stay_text_in_a_spreadsheet(book, tmp_path):
    hand_in(book, "=1+1", result(), name='@SUM(A1), "王"\nsecond line')

    publish(book, COURSE, tmp_path)

    assert rows(tmp_path)["'=1+1"]["name"] == '\'@SUM(A1), "王"\nsecond line'


def test_a_question_named_like_another_column_gets_its_own():
    names = ["total", "question_total", "Status", "q1", "Q1"]
    course = replace(COURSE, questions=tuple(replace(COURSE.questions[0], name=n) for n in names))

    header = grades.header(course)

    assert header[2:7] == [
        "question_question_total",
        "question_total",
        "question_Status",
        "q1",
        "question_Q1",
    ]
    assert len({column.lower() for column in header}) == len(header)


def test_the_files_do_not_depend_on_the_run_or_the_order_of_arrival(tmp_path):
    for folder, keys in (("one", "abc"), ("two", "cab")):
        with open_book(tmp_path / folder) as book:
            for key in keys:
                hand_in(book, key, result(hidden=key == "a", staff_signature="x" * (key != "a")))
            publish(book, COURSE, tmp_path / folder)

    assert published(tmp_path / "one") == published(tmp_path / "two")


def test_only_changed_pages_are_written_again(book, tmp_path):
    hand_in(book, "same", result())
    hand_in(book, "changed", result())
    publish(book, COURSE, tmp_path)
    files = sorted((tmp_path / "feedback").iterdir())
    before = [page.stat().st_ino for page in files]

    book.override("changed", "double", Fraction(1), "Copied.", "ta")
    publish(book, COURSE, tmp_path)

    kept = [p.stem for p, inode in zip(files, before, strict=True) if p.stat().st_ino == inode]
    assert kept == ["same"]


def test_a_page_is_made_again_only_after_a_change_to_it_or_to_the_course(
    book, tmp_path, monkeypatch
):
    for key in ("edited", "removed", "same"):
        hand_in(book, key, result())
    publish(book, COURSE, tmp_path)
    before, made = published(tmp_path), []
    monkeypatch.setattr(
        pages, "feedback_page", lambda *a: made.append(a[0].student.key) or feedback_page(*a)
    )

    (tmp_path / "feedback/edited.html").write_text("Full marks", encoding="utf-8")
    (tmp_path / "feedback/removed.html").unlink()
    publish(book, COURSE, tmp_path)
    assert (made, published(tmp_path)) == (["edited", "removed"], before)

    publish(book, replace(COURSE, title="Another title"), tmp_path)
    assert "Another title" in (tmp_path / "feedback/same.html").read_text(encoding="utf-8")


def test_stale_pages_go_and_other_peoples_files_stay(book, tmp_path):
    hand_in(book, "kept", result())
    publish(book, COURSE, tmp_path)
    folder = tmp_path / "feedback"
    (folder / "gone.html").write_bytes((folder / "kept.html").read_bytes())
    (folder / "letter.html").write_text("<p>Dear class</p>", encoding="utf-8")

    publish(book, COURSE, tmp_path)

    assert sorted(page.name for page in folder.iterdir()) == ["kept.html", "letter.html"]


def test_an_interrupted_run_leaves_the_old_grades_whole(book, tmp_path, monkeypatch):
    hand_in(book, "a", result())
    hand_in(book, "b", result())
    publish(book, COURSE, tmp_path)
    before = published(tmp_path)

    def interrupted():
        yield book.student_grade("a")
        raise KeyboardInterrupt

    monkeypatch.setattr(book, "student_grades", interrupted)
    with pytest.raises(KeyboardInterrupt):
        publish(book, COURSE, tmp_path)

    assert published(tmp_path) == before
    assert not list(tmp_path.rglob("*.tmp"))


def test_a_sheet_that_a_spreadsheet_holds_open_is_named(book, tmp_path, monkeypatch):
    def refuse(self, target):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "replace", refuse)

    with pytest.raises(InputError, match=r"grades\.csv.*Close it"):
        publish(book, COURSE, tmp_path)


@pytest.mark.parametrize(
    "key", ["ada", "Ada Quill", "student-001", "a.b@x.edu", "王小明", "hw (1)"]
)
def test_a_plain_key_is_its_pages_name(key):
    assert PageNames().claim(key) == f"{key}.html"


AWKWARD = ["ada", "ADA", "é", "e\u0301", "../x", "a/b", "a_b", "CON", "nul.x", "..", "王" * 300]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(AWKWARD) | st.text(), unique=True))
def test_any_keys_get_safe_and_distinct_pages(keys):
    pages = PageNames()

    names = [pages.claim(key) for key in keys]

    assert len({unicodedata.normalize("NFC", name).lower() for name in names}) == len(keys)
    for name in names:
        assert PureWindowsPath(name).parts == (name,)
        assert name.partition(".")[0].upper() not in ("", "CON", "NUL")
        assert name.isprintable() and not set(name) & set('<>:"|?*')
        assert len(name.encode()) < 256


def test_a_key_cannot_take_the_page_made_up_for_another():
    pages = PageNames()
    made_up = pages.claim("a/b")

    assert pages.claim(made_up.removesuffix(".html")) != made_up


def test_a_page_written_ahead_ends_up_as_any_other_would(book, tmp_path):
    keys = ["changed", "deleted", "same", "Same"]
    for key in keys:
        hand_in(book, key, result())
    results = Results(book, COURSE, tmp_path)

    results.write_ahead(keys)
    book.override("changed", "why", Fraction(1), "Marked meanwhile.", "ta")
    (tmp_path / "feedback/deleted.html").unlink()
    results.write()

    publish(book, COURSE, tmp_path / "afresh")
    assert published(tmp_path) == published(tmp_path / "afresh")
