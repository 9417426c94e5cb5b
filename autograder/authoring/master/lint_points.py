"""Points that otter would count differently from how they read."""

from collections.abc import Iterator, Sequence
from math import isclose

from autograder.authoring.master.lint_tests import Outlined, header_of, is_hidden
from autograder.errors import CourseError


def impossible_points(question: Outlined) -> Iterator[CourseError]:
    """What otter itself refuses, though without naming the cell."""
    total, given = _points(question)
    listed = question.start.settings().get("points")
    if isinstance(listed, list) and len(listed) != len(given):
        yield question.start.error(
            f"`points` lists {len(listed)} values for {len(given)} cases.", "Give one for each."
        )
    stated = sum(points for points in given if points is not None)
    if total is not None and stated > total:
        yield _disagreement(question, total, stated)


def doubtful_points(questions: Sequence[Outlined]) -> Iterator[CourseError]:
    # Some courses give points to hidden cases only. That is taken as meant if it is repeated.
    habit = sum(map(_only_hidden_cases_count, questions)) > 1
    for question in questions:
        yield from _doubts(question, habit and _only_hidden_cases_count(question))


def _only_hidden_cases_count(question: Outlined) -> bool:
    kinds = {(is_hidden(test), "points" in header_of(test)) for test in question.tests}
    return kinds == {(True, True), (False, False)}


def _doubts(question: Outlined, zeros_are_meant: bool) -> Iterator[CourseError]:
    total, given = _points(question)
    manual = question.start.settings().get("manual")
    stated = sum(points for points in given if points is not None)
    if manual and question.tests:
        yield question.start.error(
            f"{question.name} is manual and has tests, so only its tests would earn points.",
            "Make it two questions, or remove `manual`.",
        )
    elif not question.tests:
        if total and not manual:
            yield question.start.error(
                f"{question.name} has points but no tests, so nobody could earn them.",
                "Add tests, or `manual: true`.",
            )
    elif None not in given:
        if total is not None and not isclose(stated, total):
            yield _disagreement(question, total, stated)
    elif stated and not zeros_are_meant and (total is None or isclose(stated, total)):
        yield question.tests[given.index(None)].error(
            "This case gives no `points` while others do, so it would be worth 0.",
            "Give it points, or write `points: 0` if that is meant.",
        )


def _points(question: Outlined) -> tuple[float | None, list[float | None]]:
    """The question's total and each case's points, where the author gave them."""
    total = question.start.settings().get("points")
    if isinstance(total, list):
        return None, total if len(total) == len(question.tests) else [0.0] * len(question.tests)
    if isinstance(total, dict):
        total = total.get("each", 1) * len(question.tests)
    return total, [header_of(test).get("points") for test in question.tests]


def _disagreement(question: Outlined, total: float, stated: float) -> CourseError:
    return question.start.error(
        f"{question.name} is worth {total:g} points, but its cases add up to {stated!r}.",
        "Make them agree, or remove the question's `points`.",
    )
