"""An nbgrader assignment of two notebooks, from its source folder to its grades."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from autograder.commands.check import check
from autograder.errors import InputError
from autograder.intake.download import open_download
from autograder.intake.several import choose_work, handouts_of
from autograder.model.submission import Upload
from tests.adopt.courses import contents
from tests.nbgrader.sources import (
    FIRST,
    HIDDEN_INPUT,
    SECOND,
    SOLVED,
    adopted,
    answered,
    grades,
    saved,
)
from tests.support import code, write

TESTS = (
    "one.squares_small",
    "total_partly",
    "total_uses_squares",
    "both_large",
    "two.squares_small",
)
NOTES = saved([code("print('A tutorial')")])
FULL = [2, 4, 1, 3, 1]
GIVE_UP = "def {}(n):\n    raise NotImplementedError()"
# Each student's changes to the solved notebooks, and the scores that they must get.
CLASS = {
    "solved": ({}, FULL),
    "wrong-when-hidden": (
        {"squares": "def squares(n):\n    return [1, 4, 9, 16][:n]"},
        [0, 4, 1, 0, 1],  # the error is not charged to `total`
    ),
    "wrong-only-when-large": (
        {"squares": "def squares(n):\n    return [i * i for i in range(1, min(n, 15) + 1)]"},
        [2, 4, 1, 0, 1],  # and one that only a later cell finds is charged there
    ),
    "partly-right": (
        {"total": "def total(n):\n    return sum(squares(min(n, 3)))"},
        [2, 3, 1, 0, 1],
    ),
    "on-its-own": (
        {"total": "def total(n):\n    return n * (n + 1) * (2 * n + 1) // 6"},
        [2, 4, 0, 3, 1],
    ),
    "edited-tests": (
        {"total": GIVE_UP.format("total"), "total_partly": "4", "limit": "LIMIT = 1"},
        [2, 0, 0, 0, 1],
    ),
    "deleted-tests": (dict.fromkeys(["squares_small", "total_partly", "both_large"]), FULL),
    "changes-a-library": (
        {
            "total": f"{SOLVED['total']}\nimport string\nstring.punctuation = '?'",
            "shout": "import string\ndef shout(text):\n    return 'A' + string.punctuation[0]",
        },
        FULL,
    ),
    "leaves-a-file-open": (
        {
            "total": f"{SOLVED['total']}\nkept = open('mark', 'w')\nkept.write('!')",
            "shout": "def shout(text):\n    return text.upper() + open('mark').read()",
        },
        FULL,
    ),
    "needs-a-classmates-file": (
        {"shout": "def shout(text):\n    return text.upper() + open('mark').read()"},
        [2, 4, 1, 3, 0],
    ),
    "removes-its-folder": (
        {"total": f"{SOLVED['total']}\nimport os, shutil\nshutil.rmtree(os.getcwd())"},
        FULL,
    ),
    "complains": (
        {"shout": "import sys\ndef shout(text):\n    print('x', file=sys.stderr)\n    return 'A!'"},
        [2, 4, 1, 3, 0],
    ),
    "warns": (
        {"shout": "import warnings\ndef shout(text):\n    warnings.warn('x')\n    return 'A!'"},
        FULL,
    ),
}


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    files = {"one_ipynb": saved(FIRST), "two_ipynb": saved(SECOND), "notes_ipynb": NOTES}
    return adopted(tmp_path_factory.mktemp("nbgrader"), **files, **{"solutions.txt": "42"})


@pytest.fixture(scope="module")
def rows(assignment, tmp_path_factory):
    course, folder = assignment[0], tmp_path_factory.mktemp("class")

    def hand_in(student, **notebooks):
        files = {f"{name}.ipynb": json.dumps(each) for name, each in notebooks.items()}
        write(
            folder / "submitted" / student / "ps1",
            files | {"timestamp.txt": "2031-03-04 12:00:00 UTC"},
        )

    def both(**changes):
        return {name: answered(course, f"{name}.ipynb", **changes) for name in ("one", "two")}

    for student, (changes, _) in CLASS.items():
        hand_in(student, **both(**changes))
    hand_in(
        "blank", **{n: json.loads((course / f"assignment/{n}.ipynb").read_bytes()) for n in both()}
    )
    bare = {
        n: nb | {"cells": [c | {"metadata": {}} for c in nb["cells"]]} for n, nb in both().items()
    }
    hand_in("no-ids", **bare)
    hand_in("renamed", first=both()["one"], other=both()["two"])
    hand_in("one-only", one=both()["one"], notes=json.loads(NOTES))
    hand_in("damaged", **both())
    write(folder / "submitted/damaged/ps1", {"two.ipynb": '{"cells": ['})
    write(
        folder / "submitted/solved/ps0",
        {"one.ipynb": saved([code("1")]), "timestamp.txt": "2031-01-01"},
    )
    return grades(course, folder / "submitted", folder / "results")


def scores(row):
    return [float(row[name]) for name in TESTS]


@pytest.mark.parametrize("student", CLASS)
def test_each_test_cell_gets_its_score(rows, student):
    assert scores(rows[student]) == CLASS[student][1]


def test_a_blank_earns_nothing_even_with_the_reference_put_in(rows):
    assert scores(rows["blank"]) == [0] * 5


@pytest.mark.parametrize("student", ["no-ids", "renamed"])
def test_lost_ids_and_new_names_cost_nothing(rows, student):
    assert scores(rows[student]) == FULL


def test_a_missing_notebook_costs_its_own_points_and_a_damaged_one_goes_to_a_person(rows):
    assert scores(rows["one-only"]) == [2, 4, 1, 3, 0]
    assert (rows["damaged"]["status"], rows["damaged"]["autograded"]) == ("damaged file", "")


def test_students_get_each_notebook_and_nothing_secret(assignment):
    student = contents(assignment[0] / "assignment")

    assert student.keys() == {
        "one.ipynb",
        "two.ipynb",
        "notes.ipynb",
        "requirements.txt",
        ".triage.json",
    }
    assert (
        b"raise NotImplementedError()" in student["one.ipynb"] and b"Colab" in student["one.ipynb"]
    )
    for secret in (HIDDEN_INPUT, "number**2", "pyramids", "upper", "Axes", "2870"):
        assert not any(secret.encode() in data for data in student.values())


def test_a_test_cell_is_sealed_unless_it_changes_what_the_answer_uses(assignment):
    unsealed = {
        q.name: q.why_unsealed for q in assignment[2].build.course.questions if not q.sealed
    }

    assert "`squares`" in unsealed.pop("total_uses_squares")
    assert not unsealed


def test_cells_marked_by_hand_keep_their_prompts_points_and_schemes(assignment):
    why, graph = assignment[2].build.course.written

    assert (why.name, why.points, graph.name, graph.points) == ("why", 5, "graph", 2)
    assert why.prompt.startswith("Why is the sum") and "pyramids" in why.model_answer
    assert (graph.prompt, graph.model_answer) == ("Draw a graph.", "Axes need labels.")


def test_a_student_can_check_one_notebook(assignment, tmp_path):
    course = assignment[0]
    write(tmp_path, {"two.ipynb": json.dumps(answered(course, "two.ipynb", shout="shout = str"))})

    feedback = check(tmp_path / "two.ipynb", course / "assignment")

    assert [question.name for question in feedback.questions] == ["two.squares_small"]
    assert "`assert shout('a') == 'A!' and" in str(feedback)


@pytest.mark.parametrize(
    "stamp",
    [
        "2031-03-04 12:00:00.000000 UTC",
        "2031-03-04 04:00:00.000000 America/Los_Angeles\r\n",
        "\ufeff2031-03-04 20:00:00 +0800",
        "2031-03-04 12:00:00",
        "2031-03-04T13:00:00+01:00",
    ],
)
def test_the_time_comes_from_the_timestamp(stamp, tmp_path):
    write(tmp_path / "ada/ps1", {"one.ipynb": saved(FIRST), "timestamp.txt": stamp})

    with open_download(tmp_path, (), "ps1") as download:
        (attempt,) = download.attempts

    assert attempt.receipt.time == datetime(2031, 3, 4, 12, tzinfo=UTC)
    assert [entry.path for entry in attempt.entries] == ["one.ipynb"]


def test_a_timestamp_that_is_no_time_is_reported(tmp_path):
    write(
        tmp_path / "ada/ps1", {"one.ipynb": saved(FIRST), "timestamp.txt": "2031-03-04 1:00 Mars"}
    )

    with open_download(tmp_path, (), "ps1") as download:
        assert download.unmatched == (("ada/ps1/timestamp.txt", "It does not hold a time."),)


def test_among_several_assignments_none_is_guessed(tmp_path):
    for name in ("ps1", "ps2"):
        write(tmp_path / "ada" / name, {"one.ipynb": saved(FIRST), "timestamp.txt": "2031-03-04"})

    with pytest.raises(InputError, match="ps1, ps2"), open_download(tmp_path, (), "lists"):
        pass


def test_a_course_of_one_notebook_passes_over_the_folders_others(assignment):
    whole = assignment[2].build.course
    course = replace(whole, notebooks=(), handout=handouts_of(whole)["one.ipynb"])
    uploads = [Upload(n, (assignment[0] / "assignment" / n).read_bytes()) for n in whole.notebooks]

    submission = choose_work(uploads, course)

    assert (submission.chosen, submission.notes) == ("one.ipynb", ())
