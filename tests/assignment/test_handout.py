import json
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.authoring.catalogue import read_key
from autograder.config import load_config
from autograder.model.course import Build, Role
from tests.support import solved_notebook

pytestmark = pytest.mark.slow  # the course is slow to build

ROOT = Path(__file__).parents[2]
LEFT_BY_JUPYTER = {"__pycache__", ".ipynb_checkpoints", ".OTTER_LOG"}


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and LEFT_BY_JUPYTER.isdisjoint(path.parts)
    }


@pytest.fixture
def course(triage_course):
    return Build.open(triage_course / "dist" / "grader").course


def test_the_committed_student_version_is_not_stale(triage_course):
    committed, fresh = contents(ROOT / "assignment"), contents(triage_course / "assignment")

    stale = {name for name in committed | fresh if committed.get(name) != fresh.get(name)}

    assert not stale, "Run `triage build` on the bundled sample, and commit assignment/."


def test_the_points_are_those_that_the_lesson_announces(course):
    public = [case for question in course.questions for case in question.cases if not case.hidden]

    assert [question.points for question in course.questions] == [10, 10, 15, 20, 15, 15]
    assert [question.points for question in course.written] == [5, 5, 5]
    assert sum(case.worth for case in public) == 16


def test_every_question_is_sealed(course):
    assert [question.why_unsealed for question in course.questions if not question.sealed] == []


def test_grading_runs_only_the_imports_the_answers_and_the_checks(course):
    given = [h.cell for h in course.handout if h.role is Role.GIVEN and h.cell.kind == "code"]

    imports, *checks = (cell.source for cell in given)

    assert "matplotlib" not in imports
    assert checks == [f'grader.check("{question.name}")' for question in course.questions]


@pytest.mark.parametrize(
    ("blank_beside", "answers"),
    [
        (False, {}),
        (
            True,
            {  # These return one-element arrays, lists and tuples, which the pictures must accept.
                "sigmoid": "masks_on_an_array",
                "loss": "one_element_array",
                "gradient": "bias_as_a_column",
                "train": "shuffles_a_copy_in_place",
                "nb_scores": "counters",
                "evaluate": "python_loops",
            },
        ),
    ],
    ids=["renamed", "other right answers, beside the blank"],
)
def test_a_solved_notebook_runs_from_the_student_zip(
    triage_course, tmp_path, blank_beside, answers
):
    config = load_config(triage_course)
    code = {
        e.question: e.code for e in read_key(config).entries if answers.get(e.question) == e.name
    }
    assert code.keys() == answers.keys()
    with zipfile.ZipFile(triage_course / "dist" / "student.zip") as archive:
        archive.extractall(tmp_path)
    (blank,) = tmp_path.rglob("triage.ipynb")
    mine = blank.with_name("triage (1).ipynb")
    mine.write_text(json.dumps(solved_notebook(config, code)), encoding="utf-8")
    if not blank_beside:
        blank.unlink()
    notebook = nbformat.read(mine, as_version=4)

    NotebookClient(notebook, timeout=60, resources={"metadata": {"path": mine.parent}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.data for output in outputs if "data" in output]
    assert sum("All test cases passed" in data["text/plain"] for data in shown) == 6
    assert sum("image/png" in data for data in shown) == 12
    assert [output.text for output in outputs if "Warning" in output.get("text", "")] == []


@pytest.mark.parametrize(
    ("term", "explanation"),
    [
        ("certain miss", "gives the true label a probability of 0"),
        ("$w_1", "`w[0]`"),
        ("recall among short messages", "10 words or fewer"),
    ],
)
def test_a_term_is_explained_wherever_it_is_used(course, term, explanation):
    uses = [each.cell.source for each in course.handout if term in each.cell.source]

    assert uses and all(explanation in source for source in uses)
