"""What recent versions of Python changed in students' code, and in how we read it."""

import pytest

from autograder.feedback.search.lines import expressions, split
from autograder.notebook.statements import parse_cell
from tests.jupyter.courses import function, open_course, write_master
from tests.support import code


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    cells = [
        code("import math"),
        *function("root", "return math.sqrt(x)", "assert root(4) == 2"),
        *function("table", "return {x: 1}", "assert table(2) == frozendict({2: 1})"),
    ]
    with open_course(write_master(tmp_path_factory.mktemp("course"), cells)) as opened:
        yield opened


POOL = """
    import multiprocessing
    def half_power(x):
        return x ** 0.5
    def root(x):
        with multiprocessing.Pool(1) as pool:
            return pool.map(half_power, [x])[0]
"""


@pytest.mark.parametrize(
    "answer",
    [
        {"root": "lazy from math import sqrt as root"},
        {"root": POOL},
        {"table": "def table(x):\n    return frozendict({x: 1})"},
    ],
    ids=["a lazy import", "a pool that needs to fork", "a frozendict"],
)
def test_a_right_answer_earns_its_points(course, answer):
    assert course.judge(**answer).questions_losing_points == set()


@pytest.mark.parametrize(
    "value", ["[x for x in z]", "{x: 1 for x in z}", "{*x for x in z}", "{**x for x in z}", "z"]
)
def test_only_the_notebooks_own_names_are_bound_and_read(value):
    (statement,) = parse_cell(f"y: z = {value}")

    assert (statement.binds, statement.reads) == ({"y"}, {"z"})


def test_the_search_does_not_edit_the_text_of_a_template():
    line = "shown = t'mean {x}'"

    assert [split(line, node)[1] for node, _ in expressions(line)] == ["shown", "t'mean {x}'"]
