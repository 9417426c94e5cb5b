"""`rubrics.yaml`: what a marker can tick for each written question."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.config import read_yaml, strict, suggestion
from autograder.errors import CourseError
from autograder.model.course import RubricItem, WrittenQuestion
from autograder.model.storage import as_points, show_points

RUBRICS = "rubrics.yaml"


@strict
@dataclass(frozen=True)
class _Item:
    key: str
    text: str
    points: float


def with_rubrics(written: Sequence[WrittenQuestion], home: Path) -> tuple[WrittenQuestion, ...]:
    path = home / RUBRICS
    rubrics = read_yaml(path, dict[str, tuple[_Item, ...]]) if path.exists() else {}
    names = [question.name for question in written]
    for name in rubrics:
        if name not in names:
            remedy = suggestion(name, names) if names else "Remove it."
            raise CourseError(RUBRICS, f"There is no written question `{name}`.", remedy)
    return tuple(_with_rubric(question, rubrics.get(question.name, ())) for question in written)


def _with_rubric(question: WrittenQuestion, items: Sequence[_Item]) -> WrittenQuestion:
    where = f"{RUBRICS} ({question.name})"
    rubric = tuple(RubricItem(item.key, item.text, as_points(item.points)) for item in items)
    keys = [item.key for item in rubric]
    for item in rubric:
        if keys.count(item.key) > 1:
            raise CourseError(where, f"Two items have the key `{item.key}`.", "Rename one.")
        if item.points > question.points:
            problem = (
                f"`{item.key}` is worth more than the question's {show_points(question.points)}."
            )
            raise CourseError(where, problem, "Lower it, or raise the question's `points`.")
    return replace(question, rubric=rubric)
