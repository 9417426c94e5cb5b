"""On honest notebooks, `triage grade` and `otter run` agree on the same test files."""

import csv
import json
import shutil
import subprocess
import sys

import pytest

from autograder.authoring.catalogue import read_key
from autograder.config import load_config
from tests.support import run_triage, solved_notebook

pytestmark = pytest.mark.slow

# Mistakes in functions that nothing else calls, since only otter charges an error again downstream.
HONEST = {
    "reference": {},
    "right": {
        "sigmoid": "two_branches",
        "loss": "tiny_added_guard",
        "gradient": "python_loops",
        "train": "global_generator",
        "nb_scores": "count_matrix",
        "evaluate": "confusion_matrix",
    },
    "wrong_formulas": {
        "loss": "summed",
        "train": "bias_never_updated",
        "nb_scores": "no_prior",
        "evaluate": "f1_as_a_mean",
    },
    "missed_edges": {
        "sigmoid": "stored_as_integers",
        "loss": "unguarded",
        "train": "shuffles_the_callers_arrays",
        "nb_scores": "product_underflows",
        "evaluate": "division_by_zero",
    },
}
NOTEBOOKS = HONEST | {"upstream": {"sigmoid": "sign_flipped"}}


def otter(*args, cwd):
    subprocess.run([sys.executable, "-m", "otter", *args], cwd=cwd, check=True, capture_output=True)


@pytest.fixture(scope="module")
def submissions(triage_course, tmp_path_factory):
    folder, config = tmp_path_factory.mktemp("submissions"), load_config(triage_course)
    code = {(entry.question, entry.name): entry.code for entry in read_key(config).entries}
    for student, entries in NOTEBOOKS.items():
        notebook = solved_notebook(config, {q: code[q, name] for q, name in entries.items()})
        (folder / f"{student}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    shutil.copy(triage_course / "assignment" / "triage.ipynb", folder / "blank.ipynb")
    return folder


@pytest.fixture(scope="module")
def ours(triage_course, submissions, tmp_path_factory):
    out = tmp_path_factory.mktemp("results")
    run_triage("grade", submissions, "--out", out, "--no-hints", cwd=triage_course)
    with open(out / "grades.csv", encoding="utf-8-sig", newline="") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    return lambda student: {name: float(rows[student][name]) for name in HONEST["right"]}


@pytest.fixture(scope="module")
def theirs(triage_course, submissions, tmp_path_factory):
    folder = tmp_path_factory.mktemp("otter") / "solution"
    shutil.copytree(triage_course / "dist" / "solution", folder)
    files = [path.name for path in folder.glob("*.py")]
    otter("generate", "--output-path", "autograder.zip", *files, "data", "hidden", cwd=folder)

    def scores(student):
        otter("run", submissions / f"{student}.ipynb", cwd=folder)
        tests = json.loads((folder / "results.json").read_text(encoding="utf-8"))["tests"]
        return {test["name"]: test["score"] for test in tests if "score" in test}

    return scores


@pytest.mark.parametrize("student", [*HONEST, "blank"])
def test_each_question_gets_the_score_that_otter_gives(ours, theirs, student):
    assert ours(student) == theirs(student)


def test_only_otter_charges_a_wrong_sigmoid_again(ours, theirs):
    assert ours("upstream") == ours("reference") | {"sigmoid": 0}
    assert theirs("upstream")["gradient"] < ours("upstream")["gradient"]
