"""Gradebooks that an earlier Triage wrote."""

import csv
import io
import json
import os
import sqlite3
import stat
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from autograder.commands.opening import open_gradebook
from autograder.errors import InputError
from autograder.gradebook import database, migrations
from autograder.model.submission import Status
from tests.gradebook.office import attempt, doubtful, notebook
from tests.support import ROOT, run_triage, write_tiny_course

RELEASE = "014a33b"  # Triage 0.2.0, which writes format 1
COPY = "gradebook.format-1.sqlite"


def contents(path):
    with closing(sqlite3.connect(path)) as db:
        return migrations.version_of(db), list(db.iterdump())


def layout(db):
    names = db.execute("SELECT type, name FROM sqlite_master").fetchall()
    pragmas = ("table_info", "foreign_key_list", "index_info")
    return {
        (kind, name): [db.execute(f"PRAGMA {pragma}({name})").fetchall() for pragma in pragmas]
        for kind, name in names
    }


@pytest.fixture
def old(office):
    """The path of a gradebook in format 1."""
    office.run(attempt("ada", notebook()), attempt("bo", doubtful("No network.")))
    with office.open() as book:
        book.db.executescript(
            "DROP TABLE settlements; DROP INDEX log_by_student; PRAGMA user_version = 1;"
            "UPDATE results SET doubts = 'No network.' WHERE doubts != ''"
        )
    return book.folder / database.FILE_NAME


def test_the_file_is_copied_aside_once_before_it_is_migrated(office, old):
    before = contents(old)

    with ThreadPoolExecutor(3) as threads:
        assert [*threads.map(lambda _: office.scores()["ada"], range(3))] == [4] * 3

    assert contents(old)[0] == database.VERSION
    assert contents(old.with_name(COPY)) == before
    assert stat.S_IMODE(old.with_name(COPY).stat().st_mode) == 0o600
    assert {path.name for path in old.parent.iterdir()} == {old.name, COPY}


def test_an_earlier_copy_is_never_overwritten(office, old):
    old.with_name(COPY).write_text("mine")

    office.open().close()

    assert old.with_name(COPY).read_text() == "mine"
    assert contents(old.with_name("gradebook.format-1.1.sqlite"))[0] == 1


def test_a_migration_that_fails_changes_nothing(office, old, monkeypatch):
    before = contents(old)
    monkeypatch.setitem(migrations.STEPS, 2, (*migrations.STEPS[2], "DELETE FROM nowhere"))

    with pytest.raises(sqlite3.OperationalError):
        office.open()

    assert contents(old) == before
    assert [*old.parent.iterdir()] == [old]


def test_another_assignments_gradebook_is_not_migrated(old):
    with pytest.raises(InputError, match="its own results folder"):
        database.connect(old.parent, "halving", create=False)

    assert contents(old)[0] == 1


def test_a_doubt_in_the_old_format_is_judged_again_and_not_lost(office, old):
    assert office.student_grade("bo").status is Status.PENDING

    office.run()

    assert office.student_grade("bo").provisional == ("double",)


@pytest.fixture
def released(tmp_path):
    """Runs `triage` as it was released, from that commit's own code."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs commit {RELEASE}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(tmp_path / "released")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "released")}
    return lambda *arguments, cwd: succeeds(run_triage(*arguments, cwd=cwd, env=environment))


def succeeds(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
def test_a_course_and_gradebook_from_the_last_release_open_whole(released, tmp_path):
    course, folder = write_tiny_course(tmp_path / "course"), tmp_path / "download"
    with (course / "grading_config.yaml").open("a", encoding="utf-8") as file:
        file.write("late:\n  timezone: UTC\n  due: 2031-03-04 17:00\n  penalty_per_day: 20%\n")
    released("build", cwd=course)
    folder.mkdir()
    for key, body in {"ada": "sum(values) / len(values)", "bo": "3", "cy": "0"}.items():
        saved = json.loads((course / "assignment" / "tiny.ipynb").read_bytes())
        for cell in saved["cells"]:
            if "def mean" in "".join(cell["source"]):
                cell["source"] = f"def mean(values):\n    return {body}"
            elif "Type your" in "".join(cell["source"]):
                cell["source"] = f"When one value is extreme, says {key}."
        name = f"HW1_{key}_attempt_2031-03-05-09-00-00_tiny.ipynb"
        (folder / name).write_text(json.dumps(saved), encoding="utf-8")
    released("grade", folder, cwd=course)
    released("marks", "export", tmp_path / "marks.csv", cwd=course)
    give_marks(tmp_path / "marks.csv", "4")
    released("marks", "import", tmp_path / "marks.csv", cwd=course)
    released("override", "bo", "mean", "2.5", "--reason", "Nearly.", cwd=course)
    released("extend", "ada", "2031-03-06", cwd=course)
    log = released("override", "--log", cwd=course)
    results = course / "results"
    grades, before = (results / "grades.csv").read_bytes(), contents(results / database.FILE_NAME)
    assert before[0] == 1

    assert succeeds(run_triage("override", "--log", cwd=course)) == log
    with open_gradebook(course, None) as book, closing(sqlite3.connect(":memory:")) as fresh:
        assert [each.marks["outliers"].points for each in book.student_grades()] == [4, 4, 4]
        assert [each.late_share * 100 for each in book.student_grades()] == [0, 20, 20]
        assert book.student_grade("bo").overrides["mean"].reason == "Nearly."
        database._create(fresh, "tiny")
        assert layout(book.db) == layout(fresh)
    summary = succeeds(run_triage("grade", folder, cwd=course))

    assert "Needs a person" not in summary
    assert (results / "grades.csv").read_bytes() == grades
    assert contents(results / COPY) == before


def give_marks(sheet, points):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | {"points": points} for row in csv.DictReader(file)]
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
