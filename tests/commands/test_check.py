import json
import zipfile

import pytest

from autograder.config import load_config
from autograder.model.course import PUBLIC_MANIFEST
from tests.support import run_triage, solved_notebook


@pytest.fixture
def folder(tiny_course, tmp_path):
    """All that a student has."""
    with zipfile.ZipFile(tiny_course / "dist" / "student.zip") as archive:
        archive.extractall(tmp_path / "unzipped")
    return next((tmp_path / "unzipped").rglob(PUBLIC_MANIFEST)).parent


@pytest.fixture
def save(tiny_course):
    def save(folder, **answers):
        notebook = solved_notebook(load_config(tiny_course), answers)
        (folder / "mine (1).ipynb").write_text(json.dumps(notebook), encoding="utf-8")
        return folder / "mine (1).ipynb"

    return save


def test_a_pass_says_that_hidden_cases_remain(folder, save):
    run = run_triage("check", save(folder), cwd=folder.parent)

    assert run.returncode == 0, run.stderr
    assert "2 of 2 public cases passed" in run.stdout
    assert "hidden cases remain" in run.stdout
    assert "A longer list" not in run.stdout


def test_a_failure_shows_the_real_error_and_where_it_is(folder, save):
    run = run_triage("check", save(folder, mean="def mean(values)\n    return 3").name, cwd=folder)

    assert run.returncode == 1
    assert "SyntaxError: expected ':'" in run.stdout
    assert "line 1: def mean(values)" in run.stdout
    assert "Start with mean" in run.stdout


def test_a_helper_beside_the_notebook_is_used_and_should_be_handed_in(folder, save):
    (folder / "my_maths.py").write_text("from statistics import mean", encoding="utf-8")
    (folder / "tools").mkdir()
    (folder / "tools" / "spread.py").write_text("from statistics import pvariance", "utf-8")
    variance = "from tools.spread import pvariance as variance"
    (folder / "unrelated.py").write_text("raise SystemExit", encoding="utf-8")

    run = run_triage("check", save(folder, mean="from my_maths import mean", variance=variance))

    assert run.returncode == 0, run.stdout
    assert "uses my_maths.py, tools/spread.py. Hand in" in run.stdout


def test_the_assignment_is_found_in_the_current_folder_or_a_course(
    folder, save, tiny_course, tmp_path
):
    notebook = save(tmp_path)

    here = run_triage("check", notebook, cwd=folder)
    instructor = run_triage("check", notebook, "--course", tiny_course)
    nowhere = run_triage("check", notebook, cwd=tmp_path)

    assert (here.returncode, instructor.returncode, nowhere.returncode) == (0, 0, 2)
    assert here.stdout == instructor.stdout
    assert "--course" in nowhere.stderr


def test_student_text_reaches_the_terminal_as_text(folder, save):
    answer = r"def mean(values): raise ValueError('\x1b]0;title\x07[bold red]x[/]')"

    run = run_triage("check", save(folder, mean=answer))

    assert "[bold red]x[/]" in run.stdout
    assert run.stdout.replace("\n", "").isprintable()


@pytest.mark.parametrize("name", ["mine (1).ipynb", PUBLIC_MANIFEST])
def test_a_damaged_file_is_named_without_a_traceback(folder, save, name):
    notebook = save(folder)
    (folder / name).write_bytes((folder / name).read_bytes()[:200])

    run = run_triage("check", notebook)

    assert run.returncode == 2
    assert name in run.stderr and "damaged" in run.stderr
    assert "Traceback" not in run.stderr
