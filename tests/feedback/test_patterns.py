"""A pattern is told only where it holds on every wrong call."""

import numpy as np
import pytest

from autograder.feedback.inside.inputs import Inventor
from autograder.feedback.inside.messages import Pattern, Relation
from autograder.feedback.inside.patterns import Call, find_pattern
from autograder.feedback.inside.samples import same

INPUTS = [[1.37, 2.91], [4.42, 0.53, 9.17], [7.76, 3.19, 5.55, 2.08], [6.61, 8.83], [3.33]]


def mean(values):
    return sum(values) / len(values)


def ends(values):
    return {"low": min(values), "mid": mean(values), "high": max(values) + 1}


def pattern_of(wrong, right):
    results = [(values, wrong(values), right(values)) for values in INPUTS]
    calls = [Call({0: values}, got, want, not same(got, want)) for values, got, want in results]
    return find_pattern(calls, lambda arguments: right(arguments[0]))


@pytest.mark.parametrize(
    ("wrong", "relation"),
    [
        (lambda v: -mean(v), Relation.SIGN),
        (lambda v: 100 * mean(v), Relation.PERCENT),
        (lambda v: mean(v) / 3, Relation.SMALLER),
        (sum, Relation.GROWS),
        (lambda v: mean(v) + 1, Relation.ABOVE),
        (lambda v: round(mean(v), 1), Relation.ROUNDED),
        (lambda v: mean([round(each, 1) for each in v]) + 1e-5, Relation.CLOSE),
        (lambda v: v[-1], Relation.LAST_ONLY),
        (lambda v: mean(v[1:] or v), Relation.WITHOUT_FIRST),
        (lambda v: mean(v) if v[2:] else None, Relation.NOTHING),
    ],
)
def test_a_relation_between_numbers_is_found(wrong, relation):
    assert pattern_of(wrong, mean) == Pattern(relation)


@pytest.mark.parametrize(
    ("change", "pattern"),
    [
        (lambda e: e | {"low": e["high"], "high": e["low"]}, Pattern(Relation.SWAPPED)),
        (lambda e: {"Mid": e.pop("mid")} | e, Pattern(Relation.MISSPELT_KEY, "Mid")),
        (lambda e: e | {"mid": e["mid"] ** 2}, Pattern(Relation.PART, "mid")),
        (lambda e: e | {"mid": -e["mid"]}, Pattern(Relation.SIGN, "mid")),
    ],
)
def test_a_wrong_part_is_found(change, pattern):
    assert pattern_of(lambda values: change(ends(values)), ends) == pattern


@pytest.mark.parametrize(
    "wrong",
    [
        lambda v: 7.5 if len(v) == 4 else -mean(v),
        lambda v: mean(v) * (2 if len(v) == 4 else 1),  # one number fits any factor
        lambda v: np.array([]),
        str,
    ],
)
def test_no_pattern_is_told_that_fails_once_or_could_be_chance(wrong):
    assert pattern_of(wrong, mean) is None


def test_further_inputs_keep_what_the_cases_have_in_common():
    calls = [{0: 3, 1: (1, 3, 8, 9), 2: np.arange(4) * 2}, {0: 7, 1: (2, 5), 2: np.arange(2)}]
    inventor = Inventor(calls)

    made = [new for _ in range(50) if (new := inventor.near(calls[0]))]

    assert len({(new[0], new[1]) for new in made}) > 10
    for new in made:
        assert 3 <= new[0] <= 7 and new[1] == tuple(sorted({*new[1]}))
        assert [calls[0][1].index(item) * 2 for item in new[1]] == new[2].tolist()
