"""What the test files promise under stock otter, which runs them beside the student's code."""

from functools import partial
from unittest.mock import ANY

import numpy as np
import pytest
from otter.test_files import ExceptionTestFile

pytestmark = pytest.mark.slow  # the course is slow to build

POINTS = {"sigmoid": 10, "loss": 10, "gradient": 15, "train": 20, "nb_scores": 15, "evaluate": 15}
each_question = pytest.mark.parametrize("name", POINTS)


@pytest.fixture
def check(solution):
    def run(name, function):
        tests = ExceptionTestFile.from_file(solution / "tests" / f"{name}.py")
        tests.run({name: function})
        return tests

    return run


def public_messages(tests):
    return [result.message for result in tests.test_case_results if not result.test_case.hidden]


@each_question
def test_an_unwritten_function_is_told_what_was_expected(check, name):
    tests = check(name, lambda *args, **options: None)

    assert tests.score == 0
    assert "got None, expected " in public_messages(tests)[0]
    assert not any(result.passed for result in tests.test_case_results)


@each_question
def test_a_function_whose_cell_never_ran_is_named(check, name):
    assert all(f"{name} is not defined" in text for text in public_messages(check(name, None)))


@each_question
@pytest.mark.parametrize("value", [ANY, (ANY, ANY), np.array([]), (np.array([]), np.array([]))])
def test_values_that_would_pass_a_careless_comparison_earn_nothing(check, name, value):
    assert check(name, lambda *args, **options: value).score == 0


def test_a_column_does_not_pass_for_a_vector(check, reference):
    def column(*args):
        dw, db = reference.gradient(*args)
        return dw[:, None], db

    assert "The shape is (2, 1) and should be (2,)" in public_messages(check("gradient", column))[0]


@each_question
def test_code_that_wrecks_its_arguments_does_not_spoil_later_cases(check, reference, name):
    def wreck(*args, **options):
        for arg in args:
            if isinstance(arg, np.ndarray):
                arg.fill(0)
            elif isinstance(arg, list):
                wreck(*arg)
                arg.clear()

    check(name, wreck)

    assert check(name, getattr(reference, name)).score == POINTS[name]


def test_what_no_rule_forbids_costs_nothing(check, reference):
    def sigmoid(z):
        z *= -1
        return reference.sigmoid(-z)

    def evaluate(*args, **options):
        return reference.evaluate(*args, **options) | {"note": "an extra key"}

    assert check("sigmoid", sigmoid).passed_all
    assert check("evaluate", evaluate).passed_all


def test_every_way_of_shuffling_earns_full_marks(check, reference):
    def train(X, y, *, offset, seed=0, **options):
        return reference.train(X, y, seed=[seed, offset], **options)

    assert all(check("train", partial(train, offset=n)).passed_all for n in range(100))


def test_the_test_files_read_the_same_in_any_system_encoding(solution):
    assert [(solution / "tests" / f"{name}.py").read_bytes().isascii() for name in POINTS] == [
        True
    ] * len(POINTS)


def test_shuffling_the_rows_without_their_labels_fails_in_public(check, reference):
    def train(X, y, batch_size=None, **options):
        rows = np.random.default_rng(0).permutation(X) if batch_size else X
        return reference.train(rows, y, batch_size=batch_size, **options)

    assert any("towards the wrong label" in text for text in public_messages(check("train", train)))
