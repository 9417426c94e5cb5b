"""A student who filled in the handout of an earlier release is graded by today's build."""

import json
import subprocess

import pytest

from autograder.authoring.catalogue import read_key
from autograder.config import load_config
from autograder.intake.answers import find_answers
from autograder.intake.notebook import read_cells
from autograder.model.course import Build
from autograder.model.submission import Work
from autograder.model.task import Task
from autograder.workers.pool import Pool
from tests.support import ROOT

pytestmark = pytest.mark.slow  # the course is slow to build

RELEASE = "3cfd9b8"  # Triage 0.3.0, whose notebook is also that of 0.2.0
PLACEHOLDER = "_Type your answer here, replacing this text._"
WITH_A_HELPER = """
def predict(X, w, b):
    return sigmoid(X @ w + b)

def gradient(X, y, w, b):
    errors = predict(X, w, b) - y
    return X.T @ errors / len(y), errors.mean()
"""


@pytest.fixture(scope="module")
def build(triage_course):
    return Build.open(triage_course / "dist" / "grader")


@pytest.fixture(scope="module")
def filled_in(triage_course, build):
    command = ["git", "show", f"{RELEASE}:assignment/triage.ipynb"]
    shown = subprocess.run(command, cwd=ROOT, capture_output=True)
    if shown.returncode:
        pytest.skip("This copy of the repository lacks its history.")
    notebook, solved = json.loads(shown.stdout), read_key(load_config(triage_course)).solved
    answers = {q.name: solved.answer(q.name) for q in build.course.questions}
    answers["gradient"] = WITH_A_HELPER
    for cell in notebook["cells"]:
        source = "".join(cell["source"]).replace(PLACEHOLDER, "My answer.")
        cell["source"] = answers.get(source.partition("(")[0].removeprefix("def "), source)
    return read_cells(json.dumps(notebook).encode(), "triage.ipynb")


def test_its_code_earns_full_marks(build, filled_in):
    with Pool(build, jobs=1, own_code=True) as pool:
        result = pool.judge(Task(Work(filled_in)))

    assert [question.earned for question in result.questions] == [10, 10, 15, 20, 15, 15]


def test_none_of_its_text_is_taken_for_the_students(build, filled_in):
    answers = find_answers(filled_in, build.course).values()

    assert [(answer.text, answer.elsewhere) for answer in answers] == [("My answer.", "")] * 3
