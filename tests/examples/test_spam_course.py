import json
import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.authoring.build import ensure_built
from autograder.config import load_config
from tests.support import ROOT, run_triage, solved_notebook

pytestmark = pytest.mark.slow


@pytest.fixture
def spam(tmp_path):
    generated = shutil.ignore_patterns("assignment", "dist", "prepared", "results")
    return shutil.copytree(ROOT / "examples" / "spam", tmp_path / "spam", ignore=generated)


def test_every_question_is_sealed_and_the_points_make_100(spam):
    course = ensure_built(load_config(spam)).course
    assert [question.sealed for question in course.questions] == [True] * 5
    assert course.points == 100


def test_verify_passes_on_both_data_sets(spam):
    assert run_triage("data", cwd=spam).returncode == 0
    done = run_triage("verify", cwd=spam)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_solved_and_renamed_handout_runs_under_stock_otter(spam, tmp_path):
    config = load_config(spam)
    ensure_built(config)
    folder = tmp_path / "student"
    shutil.unpack_archive(config.dist / "student.zip", folder)
    (blank,) = folder.rglob("spam.ipynb")
    renamed = blank.rename(blank.with_name("spam (1).ipynb"))
    renamed.write_text(json.dumps(solved_notebook(config)), encoding="utf-8")

    notebook = nbformat.read(renamed, 4)
    NotebookClient(notebook).execute(cwd=renamed.parent)

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = "".join(o.get("text") or o["data"]["text/plain"] for o in outputs)
    assert shown.count("All test cases passed") == 5
    assert shown.count("Same as scikit-learn: True") == 5
    assert "missing from font" not in shown
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 4
