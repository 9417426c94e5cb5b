"""otter's rules and the habits of real courses, all in one handout with no solved notebook."""

import random
from fractions import Fraction

import pytest

from autograder.authoring.solved import as_work
from autograder.config import load_config
from autograder.model.task import Task
from autograder.workers.pool import Pool
from tests.adopt.courses import adopted, check, doctests, hidden, saved
from tests.support import code, markdown, notebook, write

FIRST_DRAW = repr(random.Random(11).random())
READS_AT_IMPORT = """\
from otter.test_files import test_case
OK_FORMAT = False
name = "opens"
WANTED = int(open("count.txt").read())

@test_case(hidden=True)
def test_count(count):
    import marking
    assert count == WANTED == marking.wanted()
"""
TESTS = {
    "old": doctests("old", ">>> old\n1", header=""),
    "numpy": doctests("numpy", ">>> values.sum() == 3\nTrue", ">>> values.mean()\n1.5"),
    "vacuous": doctests("vacuous", ">>> def test():\n...     assert never_set == 1"),
    "question 3a": doctests("3a", ">>> size\n1", points=None),
    "q1.1": doctests("q1.1", ">>> size\n2", points=3),
    "empty": doctests("empty", points=5),
    "prose": doctests("prose", ">>> late\n2"),
    "all": doctests("all", ">>> a\n1", hidden(">>> b\n2"), points=4, all_or_nothing=True),
    "shares": doctests("shares", hidden(">>> a\n1", points=1), ">>> a\n1", ">>> b\n2", points=4),
    "seeded": doctests("seeded", f">>> drawn\n{FIRST_DRAW}", f">>> draw()\n{FIRST_DRAW}"),
    "ignored": doctests("ignored", ">>> kept\n1"),
    "opens": READS_AT_IMPORT,
    "suites": "test = {'name': 'suites', 'suites': [{'cases': []}, {'cases': []}]}",
}
FILES = {
    "count.txt": "7",
    "marking.py": "def wanted():\n    return int(open('secret/0.txt').read())",
    "secret/0.txt": "7",
    "otter_config.json": '{\n\t"seed": 11\n}',
}


def cells(answer=str):
    return [
        code("import random\nimport numpy as np"),
        code(f"old = {answer(1)}\nvalues = {answer('np.array([1, 2])')}"),
        code(f"size = {answer(1)}"),
        code('print(grader.check("question 3a"))'),
        code(f"size = {answer(2)}"),
        code('result = grader.check("q1.1")'),
        code(f"size = {answer(3)}\nlate = {answer(1)}"),
        markdown('grader.check("prose")'),
        code(f"late = {answer(2)}\na = {answer(1)}\nb = {answer(2)}"),
        code(f"drawn = {answer('random.random()')}\ndraw = {answer('lambda: random.random()')}"),
        check("seeded"),
        code(f"kept = {answer(1)}\ncount = {answer(7)}"),
        code("kept = 0", tags=["otter_ignore"]),
    ]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rules")
    files = {f"tests/{name}.py": text for name, text in TESTS.items()}
    write(folder / "hw", files | FILES | {"hw.ipynb": saved(cells(lambda _: "..."))})
    return adopted(folder, folder / "hw")


@pytest.fixture(scope="module")
def scores(course):
    with Pool(course[2].build, jobs=1, own_code=True) as pool:

        def judged(cells):
            result = pool.judge(Task(as_work(notebook(cells))))
            return {question.name: question.earned for question in result.questions}

        yield judged


@pytest.fixture(scope="module")
def right(scores):
    return scores(cells())


def test_a_file_without_ok_format_counts(right):
    assert right["old"] == 1


def test_numpy_scalars_satisfy_plain_ones(right):
    assert right["numpy"] == 1


def test_a_check_sees_the_state_at_its_cell_however_it_is_called(right):
    assert (right["question 3a"], right["q1.1"]) == (1, 3)


def test_a_check_turned_into_markdown_sees_the_end(right):
    assert right["prose"] == 1


def test_every_cell_and_check_starts_from_the_seed(right):
    assert right["seeded"] == 1


def test_an_ignored_cell_does_not_run(right):
    assert right["ignored"] == 1


def test_a_test_can_open_and_import_files_that_students_do_not_get(right, course):
    assert right["opens"] == 1
    assert not course[2].build.course.files


def test_points_are_shared_out_as_otter_does(right, scores):
    partly = scores([code("a, b = 1, 0")])

    assert (right["all"], right["shares"], right["empty"]) == (4, 4, 0)
    assert (partly["all"], partly["shares"]) == (0, Fraction(5, 2))


def test_what_a_blank_passes_is_reported_and_listed(course):
    assert "vacuous (1 of 1)" in course[1]
    assert load_config(course[0]).blank_passes == ("vacuous",)


def test_a_test_that_otter_cannot_load_is_left_out_and_named(right, course):
    assert "suites" not in right
    assert "cannot load the tests of suites" in course[1]
