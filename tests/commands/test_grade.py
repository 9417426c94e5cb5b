"""`triage grade`, `override` and `extend` as a TA runs them, with real sandboxes."""

import csv
import json
import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from autograder.config import load_config
from tests.support import edit_master, run_triage, solved_notebook

# Of 10 points: all, the mean's public case and the variance, and the mean alone.
ANSWERS = {
    "10": {},
    "7": {"mean": "def mean(values):\n    return 3"},
    "4": {"variance": "def variance(values):\n    return 0"},
}


def hand_in(course, path, points="10", remark=""):
    notebook = solved_notebook(load_config(course), ANSWERS[points])
    notebook["cells"].append(
        {"cell_type": "markdown", "metadata": {}, "source": path.name + remark}
    )
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(notebook), encoding="utf-8")
    return path


def column(out, name="autograded"):
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row[name] for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def class_of(tiny_course, tmp_path_factory):
    """A folder of different notebooks, and what each earns."""
    folder = tmp_path_factory.mktemp("class")
    scores = {f"s{number:02}": list(ANSWERS)[number % 3] for number in range(24)}
    for key, points in scores.items():
        hand_in(tiny_course, folder / f"{key}.ipynb", points)
    return folder, scores


@pytest.fixture
def start(tiny_course, class_of, tmp_path):
    started = []

    def start(**options):
        arguments = ["grade", class_of[0], "--course", tiny_course, "--out", tmp_path / "out"]
        arguments.append("--no-hints")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        command = [sys.executable, "-m", "autograder", *arguments]
        started.append(subprocess.Popen(command, start_new_session=True, **pipes, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def finish(process, status=0):
    output, errors = process.communicate()
    assert process.returncode == status, output + errors
    assert "Traceback" not in errors
    return output + errors


def saved(out):
    """How many results are committed; -1 before there is a gradebook."""
    try:
        with closing(sqlite3.connect(f"{out.as_uri()}/gradebook.sqlite?mode=rw", uri=True)) as db:
            return db.execute("SELECT count(*) FROM results").fetchone()[0]
    except sqlite3.OperationalError:
        return -1


def wait_for(results, out, process):
    while saved(out) < results and process.poll() is None:
        time.sleep(0.002)


def test_a_term_from_first_download_to_regrade(course_copy, tmp_path):
    folder, out = tmp_path / "download", course_copy / "results"
    hand_in(course_copy, folder / "ada.ipynb", "7")
    (folder / "bo.ipynb").write_bytes(b"")
    (folder / "notes.csv").write_text("a,b\n", encoding="utf-8")
    (folder / "roster.csv").write_text("username\nada\nbo\ncy\n", encoding="utf-8")

    first = run_triage(
        "grade", "--no-hints", folder, "--roster", folder / "roster.csv", cwd=course_copy
    )

    assert first.returncode == 1, first.stderr
    assert column(out) == {"ada": "7", "bo": "", "cy": ""}
    for text in ("plain folder", "bo: Empty file", "notes.csv", "1 nothing handed in", "results"):
        assert text in first.stdout
    assert "roster.csv" not in first.stdout

    assert run_triage("assign", "notes.csv", "--dismiss", cwd=course_copy).returncode == 0
    edit_master(course_copy, "mean([1, 2, 6]) == 3", "mean([1, 2, 9]) == 4")
    late = run_triage(
        "grade", "--no-hints", hand_in(course_copy, tmp_path / "bo.ipynb"), cwd=course_copy
    )

    assert late.returncode == 0, late.stdout + late.stderr
    assert column(out) == {"ada": "6", "bo": "10", "cy": ""}
    assert "ada: 7 -> 6" in late.stdout


def test_the_courses_own_folders_are_never_taken_for_students(course_copy):
    hand_in(course_copy, course_copy / "ada.ipynb")

    assert run_triage("grade", "--no-hints", ".", cwd=course_copy).returncode == 0
    assert [*column(course_copy / "results")] == ["ada"]


def test_overrides_and_extensions_are_published_at_once(course_copy, tmp_path):
    def triage(*arguments, status=0):
        done = run_triage(*arguments, cwd=course_copy)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    with (course_copy / "grading_config.yaml").open("a", encoding="utf-8") as file:
        file.write("late:\n  timezone: Europe/Paris\n  due: 2031-03-04 17:00\n")
        file.write("  penalty_per_day: 20%\n  extensions: {nobody: 2031-03-09}\n")
    out, folder = course_copy / "results", tmp_path / "download"
    hand_in(course_copy, folder / "HW1_ada_attempt_2031-03-05-09-00-00_tiny.ipynb")
    summary = triage("grade", "--no-hints", folder, status=1)
    assert "Blackboard" in summary
    assert "extension for nobody" in summary

    triage("override", "ada", "outliers", "5", "--reason", "Oral exam.", "--by", "Kim")
    assert column(out, "total") == {"ada": "12"}
    assert "Oral exam." in (out / "feedback" / "ada.html").read_text(encoding="utf-8")
    triage("extend", "ada", "2031-03-05", "09:00")
    assert column(out, "total") == {"ada": "15"}
    triage("extend", "ada", "--remove")
    assert column(out, "total") == {"ada": "12"}
    assert "0 to 4" in triage("override", "ada", "mean", "-1", "--reason", "Typo.", status=2)
    assert "March or in April" in triage("extend", "ada", "03/04/2031", status=2)
    triage("override", "ada", "outliers", "--remove")
    assert column(out, "total") == {"ada": ""}
    assert "Kim  ada: Set outliers to 5: Oral exam." in triage("override", "--log")


@pytest.mark.slow
def test_a_batch_killed_at_random_moments_resumes_to_the_same_grades(start, class_of, tmp_path):
    out, draw = tmp_path / "out", random.Random(4)
    for results in (0, *sorted(draw.sample(range(1, 14), 3))):
        process = start()
        wait_for(results, out, process)
        time.sleep(draw.uniform(0, 0.01))
        process.kill()
        process.communicate()
        assert saved(out) >= results
    left = len(class_of[1]) - saved(out)

    summary = finish(start())

    assert f"Ran {left} notebook" in summary
    assert column(out) == class_of[1]


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), pytest.param(os.kill, signal.SIGTERM, marks=pytest.mark.slow)],
)
def test_stopping_a_run_says_how_to_go_on(start, class_of, tmp_path, send, number):
    process = start()
    wait_for(1, tmp_path / "out", process)

    send(process.pid, number)

    assert "run the same command" in finish(process, 130)
    finish(start())
    assert column(tmp_path / "out") == class_of[1]


@pytest.mark.slow
def test_two_runs_at_once_agree_and_leave_nothing_to_do(start, class_of, tmp_path):
    for process in [start(), start()]:
        finish(process)

    assert column(tmp_path / "out") == class_of[1]
    assert "Nothing new to run" in finish(start())
    with closing(sqlite3.connect(tmp_path / "out" / "gradebook.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("SELECT count(*) FROM attempts").fetchone() == (len(class_of[1]),)


@pytest.mark.slow
def test_a_disk_that_takes_no_more_stops_the_run_with_a_remedy(start, class_of, tmp_path):
    def with_room_for(size):
        limit = (size, resource.RLIM_INFINITY)
        return start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))

    assert "Free some space" in finish(with_room_for(200_000), 2)
    finish(start())
    (tmp_path / "out" / "feedback" / "s00.html").unlink()
    assert "Free some space" in finish(with_room_for(1_000), 2)

    assert column(tmp_path / "out") == class_of[1]


def test_other_peoples_code_is_refused_where_it_cannot_be_confined(start, tmp_path):
    process = start(env=os.environ | {"TRIAGE_CONFINEMENT": "none"})

    assert "--container" in finish(process, 2)
    assert saved(tmp_path / "out") == 0


def test_points_lost_to_a_package_that_we_lack_go_to_a_person(tiny_course, tmp_path):
    answer = "import absent_package\ndef mean(values):\n    return absent_package.mean(values)"
    notebook = solved_notebook(load_config(tiny_course), {"mean": answer})
    (tmp_path / "ada.ipynb").write_text(json.dumps(notebook), encoding="utf-8")

    done = run_triage(
        "grade", "--no-hints", "ada.ipynb", "--course", tiny_course, "--out", "out", cwd=tmp_path
    )

    assert done.returncode == 1
    assert "absent_package" in done.stdout
