"""The check cell, the replay with the reference, and what students may see of them."""

import pytest

from autograder.model.course import CarryForward, Role
from autograder.model.task import Task
from autograder.publish.gradescope import graded
from tests.judge.bench import (
    DOUBLE,
    HIDDEN_INPUT,
    QUADRUPLE,
    answers,
    check,
    doctest_case,
    open_bench,
    work,
)

WRONG = "def double(x): return x + 1"


def seen_at_once(bench, *cells):
    results = graded(bench.pool.judge(Task(work(*cells), early=True)), bench.course)
    return results["output"], [t for t in results["tests"] if t["visibility"] == "visible"]


@pytest.mark.parametrize(
    ("keep", "recall"),
    [
        ("open('kept', 'a').write(str(x))", "os.path.exists('kept') and open('kept').read()"),
        ("memory[:5] = str(x).encode().ljust(5)", "memory[:].decode()"),
    ],
    ids=["a file", "shared memory"],
)
def test_what_gradescope_shows_at_once_cannot_confirm_a_guess_at_a_hidden_input(
    bench, keep, recall
):
    def guessing(guess):
        given = "import mmap, os\nmemory = mmap.mmap(-1, 5)"
        double = f"def double(x):\n    if x > 9: {keep}\n    return 0"
        right_if_guessed = f"4 * x if '{guess}' in ({recall} or '') else double(0)"
        quadruple = f"def quadruple(x):\n    double(x)\n    return {right_if_guessed}"
        return seen_at_once(bench, given, *answers(double, quadruple))

    assert guessing(HIDDEN_INPUT) == guessing(HIDDEN_INPUT + 1)


def test_what_gradescope_shows_at_once_tells_nothing_of_the_reference(bench):
    def guessing(name):
        quadruple = f"def quadruple(x): return 4 * x * ({name!r} in double.__code__.co_names)"
        return seen_at_once(bench, *answers(WRONG, quadruple))

    assert guessing("multiply") == guessing("subtract")


def test_the_check_cell_counts_in_what_is_shown_at_once(bench):
    assert seen_at_once(bench, *answers(), "double = double(4)") == seen_at_once(bench, *answers())


@pytest.mark.parametrize(
    "cells",
    [
        [*answers("", ""), f"{WRONG}\ntwice = double\ndef quadruple(x): return twice(twice(x))"],
        [*answers(WRONG), "def quadruple(x): return 0"],
        ["import numpy as np", WRONG, QUADRUPLE, "def negate(x): return -x"],
        answers(
            "def double(x):\n    while True: pass",
            "factor = double(2)\ndef quadruple(x): return factor * x",
        ),
    ],
    ids=["at the bottom", "redefined later", "no check cells", "hung on the wrong answer"],
)
def test_an_error_is_charged_once_however_the_notebook_is_laid_out(bench, cells):
    assert bench.judge(*cells).questions_losing_points == {"double"}


def test_a_check_in_the_middle_of_a_cell_sees_the_state_there(bench):
    cell = f"{DOUBLE}\n{check('double')}\ndouble = None"

    assert bench.judge("import numpy as np", cell).question("double").passed


def test_a_file_that_is_open_for_reading_keeps_its_place_for_each_question(bench):
    reads = "def {}(x, text=[]):\n    text += file.read()\n    return {} * x * (len(text) == 5)"
    cells = answers(reads.format("double", 2), reads.format("quadruple", 4))

    assert bench.judge("file = open('data/small.txt')", *cells).earned == 6


TABLE = "table = pd.DataFrame({'a': [1, 2, None]})"
CLEANED = "table = table.dropna()"
TOTAL = "total = float(table.a.sum()) / len(table)"


def lab(table=TABLE, cleaned=CLEANED, total=TOTAL):
    cells = [table, check("table"), cleaned, check("cleaned"), total, check("total")]
    return ["import pandas as pd", *cells]


def open_lab(folder, **fields):
    stubs = ["table = ...", "table = ... ", "total = ..."]
    questions = [
        ("table", doctest_case(">>> table.a.size\n3")),
        ("cleaned", doctest_case(">>> table.a.max()\n2.0"), doctest_case(">>> len(table)\n2")),
        ("total", doctest_case(">>> total\n1.5")),
    ]
    handout = [(cell, Role.ANSWER if cell in stubs else Role.GIVEN) for cell in lab(*stubs)]
    return open_bench(folder, handout, lab(), questions, **fields)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    with open_lab(tmp_path_factory.mktemp("tables")) as opened:
        yield opened


def test_a_wrong_table_is_charged_once_though_later_questions_reuse_its_name(tables):
    result = tables.judge(*lab(table="table = pd.DataFrame({'a': [7]})"))

    assert result.questions_losing_points == {"table"}
    assert result.question("total").stood_in == ("table",)


def test_a_deleted_answer_is_not_given_a_case_that_the_reference_passes_for_it(tables):
    result = tables.judge(*lab(table="", cleaned=""))

    assert [question.earned for question in result.questions] == [0, 0, 1]


def test_an_instructor_can_carry_functions_forward_and_not_variables(tmp_path):
    with open_lab(tmp_path, carry_forward=CarryForward.FUNCTIONS) as bench:
        assert bench.judge(*lab(table="table = pd.DataFrame({'a': [7]})")).earned == 0
