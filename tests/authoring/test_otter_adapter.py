from fractions import Fraction

import pytest

from autograder import otter_adapter
from autograder.errors import CourseError
from tests.support import write

DOCTEST = {"code": "\n    >>> x\n    1\n", "hidden": False}
FUNCTIONS = '''
from otter.test_files import test_case
name = "q1"
all_or_nothing = True

@test_case(points=1, failure_message="Look again.")
def test_first(x):
    """Described

    at length."""

@test_case(points=0.5, hidden=True)
def test_empty_list(x): ...
'''


def spec(cases, **more):
    return {"name": "q", "suites": [{"cases": cases}], **more}


def load(text):
    return otter_adapter.load_question("q", text, "tests/q.py")


@pytest.mark.parametrize(
    ("test", "worth"),
    [
        (spec([DOCTEST] * 3, points=None), [Fraction(1, 3)] * 3),
        (spec([DOCTEST | {"points": 1}, DOCTEST], points=5), [1, 4]),
        (spec([DOCTEST | {"points": 2}, DOCTEST]), [2, 0]),
        (spec([DOCTEST] * 2, points=[1, 3]), [1, 3]),
        (spec([], points=1), []),
        ({"name": "q", "suites": []}, []),
    ],
)
def test_an_old_file_without_ok_format_gets_otters_points(test, worth):
    assert [case.worth for case in load(f"test = {test!r}").cases] == worth


def test_an_exception_file_gives_titles_hints_and_functions():
    question = load(FUNCTIONS)

    assert question.all_or_nothing
    assert [(c.title, c.function, c.hidden, c.hint) for c in question.cases] == [
        ("Described", "test_first", False, "Look again."),
        ("Empty list", "test_empty_list", True, ""),
    ]


def test_files_and_metadata_give_the_same_questions(tmp_path):
    tests = {"question 3a": spec([DOCTEST]), "q1.1": FUNCTIONS}
    files = {"question 3a.py": f"\ufefftest = {spec([DOCTEST])}", "q1.1.py": FUNCTIONS}
    write(tmp_path, files | {"__init__.py": ""})

    from_files = otter_adapter.tests_in_folder(tmp_path)
    from_metadata = otter_adapter.tests_in_metadata({"metadata": {"otter": {"tests": tests}}})

    assert from_files.keys() == tests.keys()
    assert all(load(from_files[name]) == load(from_metadata[name]) for name in tests)


@pytest.mark.parametrize("text", ["test = {", "x = 1", "test = {'name': 'q', 'suites': [{}, {}]}"])
def test_a_file_that_otter_cannot_load_is_named(text):
    with pytest.raises(CourseError, match=r"tests/q\.py"):
        load(text)
