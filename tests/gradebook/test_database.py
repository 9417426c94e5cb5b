import sqlite3
import stat
from contextlib import closing
from dataclasses import replace

import pytest

from autograder.commands import batch
from autograder.errors import InputError, TriageError
from autograder.gradebook import Gradebook, database
from tests.gradebook.office import POLICY, Reader, attempt, notebook


def test_a_newer_format_is_refused_and_left_alone(office):
    with office.open() as book:
        book.db.execute(f"PRAGMA user_version = {database.VERSION + 1}")
    path = book.folder / database.FILE_NAME
    before = path.read_bytes()

    with pytest.raises(InputError, match="newer Triage"):
        office.open()
    assert path.read_bytes() == before


def test_two_assignments_cannot_share_a_gradebook(office):
    office.open().close()
    office.course = replace(office.course, name="halving")

    with pytest.raises(InputError, match="'doubling', not 'halving'"):
        office.open()


def test_a_file_that_is_no_gradebook_is_named(office):
    path = office.folder / "results" / database.FILE_NAME
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as other:
        other.execute("CREATE TABLE recipes (name)")
    with pytest.raises(InputError, match="not a Triage gradebook"):
        office.open()

    path.write_bytes(b"student,total\n" * 100)
    with pytest.raises(TriageError, match="backup"):
        office.open()


def test_reading_creates_nothing(office):
    with pytest.raises(InputError, match="no gradebook"):
        Gradebook.open(office.folder / "typo", office.course, POLICY)
    assert not (office.folder / "typo").exists()


@pytest.mark.parametrize("exists", [False, True])
def test_results_are_private_to_their_owner(office, exists):
    folder = office.folder / "results"
    if exists:
        folder.mkdir(mode=0o755)

    office.open().close()

    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_a_shared_folder_is_refused_rather_than_taken_over(office):
    folder = office.folder / "results"
    folder.mkdir()
    folder.chmod(0o1777)

    with pytest.raises(InputError, match="of its own"):
        office.open()
    assert stat.S_IMODE(folder.stat().st_mode) == 0o1777


def test_a_reader_part_way_through_does_not_hold_up_a_run(office, monkeypatch):
    monkeypatch.setattr(database, "WAIT_SECONDS", 0)
    office.run(*(attempt(f"s{n:03}", notebook()) for n in range(120)))

    with office.open() as reader:
        grades = reader.student_grades()
        next(grades)
        office.run(attempt("zed", notebook(1)))
        assert [each.autograded for each in grades] == [4] * 119 + [1]


def test_a_full_disk_keeps_every_result_before_it(office):
    office.run(*(attempt(f"s{n:02}", notebook(remark=n)) for n in range(60)))
    office.change_tests()

    with pytest.raises(TriageError, match="Free some space"), office.open() as book:
        (pages,) = book.db.execute("PRAGMA page_count").fetchone()
        book.db.execute(f"PRAGMA max_page_count = {pages + 2}")
        batch.grade(book, Reader())

    kept = list(office.scores().values()).count(4)
    assert 0 < kept < 60
    with office.open() as book:
        assert batch.grade(book, Reader()) == 60 - kept
    assert set(office.scores().values()) == {4}


def test_a_lock_that_is_never_let_go_is_explained(office, monkeypatch):
    monkeypatch.setattr(database, "WAIT_SECONDS", 0)

    with office.open() as other, other.transaction():
        with pytest.raises(TriageError, match="Another program"):
            office.run(attempt("ada", notebook()))
        assert other.students.everyone() == {}
