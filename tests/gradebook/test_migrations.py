"""Gradebooks that an earlier Triage wrote."""

import csv
import io
import json
import os
import shutil
import sqlite3
import stat
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import pytest

from autograder.commands.opening import open_gradebook
from autograder.errors import InputError
from autograder.gradebook import database, migrations
from autograder.gradebook.undo import undo
from autograder.model.submission import Status
from tests.gradebook.office import DUE, attempt, notebook
from tests.support import ROOT, run_triage, write_tiny_course

RELEASES = {1: "014a33b", 2: "3cfd9b8"}  # the commit that wrote each format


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


@pytest.fixture(scope="module", params=RELEASES, ids="format {}".format)
def version(request):
    return request.param


@pytest.fixture(scope="module")
def release(version, tmp_path_factory):
    """The environment in which Python runs that commit's own code."""
    commit, folder = RELEASES[version], tmp_path_factory.mktemp("release")
    command = ["git", "archive", commit, "autograder", "tests"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True)
    if archive.returncode:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs commit {commit}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(folder)
    (folder / "tests" / "__init__.py").touch()  # or today's tests would be found as well
    return os.environ | {"PYTHONPATH": str(folder)}


@pytest.fixture(scope="module")
def written(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    script = Path(__file__).with_name("released_term.txt").read_text(encoding="utf-8")
    subprocess.run([sys.executable, "-c", script], cwd=folder, env=release, check=True)
    return folder / "results"


@pytest.fixture
def old(office, written):
    """The path of a gradebook that a release wrote."""
    return shutil.copytree(written, office.folder / "results") / database.FILE_NAME


@pytest.fixture
def copy(version):
    return f"gradebook.format-{version}.sqlite"


def test_the_file_is_copied_aside_once_before_it_is_migrated(office, old, copy):
    before = contents(old)

    with ThreadPoolExecutor(3) as threads:
        assert [*threads.map(lambda _: len(office.scores()), range(3))] == [5] * 3

    assert contents(old)[0] == database.VERSION
    assert contents(old.with_name(copy)) == before
    assert stat.S_IMODE(old.with_name(copy).stat().st_mode) == 0o600
    assert {path.name for path in old.parent.iterdir()} == {old.name, copy}


def test_an_earlier_copy_is_never_overwritten(office, old, copy, version):
    old.with_name(copy).write_text("mine")

    office.open().close()

    assert old.with_name(copy).read_text() == "mine"
    assert contents(old.with_name(f"gradebook.format-{version}.1.sqlite"))[0] == version


def test_a_migration_that_fails_changes_nothing(office, old, monkeypatch):
    before, last = contents(old), database.VERSION
    monkeypatch.setitem(migrations.STEPS, last, (*migrations.STEPS[last], "DELETE FROM nowhere"))

    with pytest.raises(sqlite3.OperationalError):
        office.open()

    assert contents(old) == before
    assert [*old.parent.iterdir()] == [old]


def test_another_assignments_gradebook_is_not_migrated(old, version):
    with pytest.raises(InputError, match="its own results folder"):
        database.connect(old.parent, "halving", create=False)

    assert contents(old)[0] == version


def test_a_migrated_gradebook_has_the_layout_of_a_new_one(office, old):
    with office.open() as book, closing(sqlite3.connect(":memory:")) as fresh:
        database._create(fresh, "doubling")
        assert layout(book.db) == layout(fresh)
        assert book.db.execute("PRAGMA foreign_key_check").fetchall() == []


def test_work_choices_marks_and_the_roster_all_carry_over(office, old):
    office.run(source="later")

    assert office.scores() == {"ada": 4, "bo": 3, "cy": 2, "di": None, "ed": 1}
    assert office.student_grade("ada").total == Fraction(81, 10)
    assert office.student_grade("bo").late_share == 0
    assert office.student_grade("di").status is Status.MISSING
    assert office.student_grade("ed").provisional == ("double",)
    with office.open() as book:
        assert [each.student.key for each in book.student_grades() if each.needs] == []
        assert [stray.path for stray in book.strays()] == ["notes.txt"]


def test_undo_works_on_what_a_release_stored(office, old):
    later = office.run(attempt("cy", notebook(0)), attempt("ada", notebook(0), DUE.replace(2032)))

    with office.open() as book:
        undo(book, later.action, by="ta")
        (choice,) = book.history.actions("bo")
        undo(book, choice.id, by="ta")
    office.run()

    assert office.student_grade("ada").total == Fraction(81, 10)
    assert office.student_grade("bo").status is Status.AMBIGUOUS
    assert (office.student_grade("cy").result.earned, office.student_grade("cy").needs) == (1, ())


@pytest.fixture
def released(release):
    """Runs `triage` as it was released."""
    return lambda *arguments, cwd: succeeds(run_triage(*arguments, cwd=cwd, env=release))


def succeeds(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
def test_a_course_and_gradebook_from_a_release_open_whole(released, version, copy, tmp_path):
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
    assert before[0] == version

    assert succeeds(run_triage("override", "--log", cwd=course)) == log
    with open_gradebook(course, None) as book:
        assert [each.marks["outliers"].points for each in book.student_grades()] == [4, 4, 4]
        assert [each.late_share * 100 for each in book.student_grades()] == [0, 20, 20]
        assert book.student_grade("bo").overrides["mean"].reason == "Nearly."
    summary = succeeds(run_triage("grade", folder, cwd=course))

    assert "Needs a person" not in summary
    now = (results / "grades.csv").read_bytes().splitlines()
    assert [line.rpartition(b",")[0] for line in now] == grades.splitlines()
    assert contents(results / copy) == before


def give_marks(sheet, points):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | {"points": points} for row in csv.DictReader(file)]
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
