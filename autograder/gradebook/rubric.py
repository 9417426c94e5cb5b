"""A written question's rubric: the course's, with what markers have changed on the rubric page.

A rubric is a set of fields: each item's text and points, the order, and where the count starts.
An edit records what the course said of its field, and lasts while the course still says that. So
the last change wins, whether it was made on the page or in rubrics.yaml.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from fractions import Fraction
from hashlib import sha256

from autograder.errors import InputError
from autograder.model.course import Course, RubricItem, WrittenQuestion
from autograder.model.storage import dump, show_points, total

MOST_ITEMS = 100
LONGEST_ITEM = 500  # characters

_Fields = dict[tuple[str, str], str]  # by an item's key (empty for the whole rubric) and a name


@dataclass(frozen=True, slots=True)
class Rubric:
    name: str  # the question's
    points: Fraction  # the question's
    items: tuple[RubricItem, ...]
    removed: tuple[RubricItem, ...] = ()  # they count for nothing, and can be put back
    counts_down: bool = False  # from the question's full points, and not up from 0

    @property
    def start(self) -> Fraction:
        return self.points if self.counts_down else Fraction(0)

    @property
    def version(self) -> str:
        return sha256(dump(self)).hexdigest()[:16]

    def ticked(self, keys: Sequence[str]) -> tuple[RubricItem, ...]:
        return tuple(item for item in self.items if item.key in keys)

    def knows(self, keys: Iterable[str]) -> bool:
        return {item.key for item in (*self.items, *self.removed)}.issuperset(keys)

    def worth(self, keys: Sequence[str], typed: Fraction | None) -> Fraction | None:
        """A mark's points. None if they are out of range, or rest on an item that the course lost.

        Deductions stop at 0.
        """
        points = typed
        if points is None:
            if not self.knows(keys):
                return None
            points = max(self.start + total(item.points for item in self.ticked(keys)), Fraction(0))
        return points if 0 <= points <= self.points else None


def rubric_of(db: sqlite3.Connection, question: WrittenQuestion) -> Rubric:
    given = _given(question)
    query = "SELECT key, field, was, value FROM rubric_edits WHERE question = ? ORDER BY rowid"
    rows = db.execute(query, (question.name,)).fetchall()
    if not rows:
        return given
    said = _fields(given)
    edits = {(key, name): new for key, name, was, new in rows if said.get((key, name), "") == was}
    return _from_fields(question, said | edits)


def save_rubric(db: sqlite3.Connection, question: WrittenQuestion, new: Rubric, by: str) -> None:
    """Change the rubric for every mark that uses it, inside the caller's transaction."""
    before = rubric_of(db, question)
    _check_items(before, new)
    _check_marks(db, before, new)
    said, now = _fields(_given(question)), datetime.now(UTC).isoformat()
    db.execute("DELETE FROM rubric_edits WHERE question = ?", (question.name,))
    db.executemany(
        "INSERT INTO rubric_edits VALUES (?, ?, ?, ?, ?, ?, ?)",
        [
            (question.name, *field, said.get(field, ""), value, by, now)
            for field, value in _fields(new).items()
            if value != said.get(field, "")
        ],
    )


def forget_lapsed_edits(db: sqlite3.Connection, course: Course) -> None:
    """Otherwise they would apply again if the course went back to what it said before."""
    said = {question.name: _fields(_given(question)) for question in course.written}
    rows = db.execute("SELECT rowid, question, key, field, was FROM rubric_edits").fetchall()
    db.executemany(
        "DELETE FROM rubric_edits WHERE rowid = ?",
        [
            (row,)
            for row, question, key, name, was in rows
            if question in said and said[question].get((key, name), "") != was
        ],
    )


def _given(question: WrittenQuestion) -> Rubric:
    items = question.rubric
    only_deducts = bool(items) and all(item.points < 0 for item in items)
    return Rubric(question.name, question.points, items, counts_down=only_deducts)


def _fields(rubric: Rubric) -> _Fields:
    fields = {
        ("", "order"): json.dumps([item.key for item in rubric.items]),
        ("", "counts"): "down" if rubric.counts_down else "up",
    }
    for item in (*rubric.items, *rubric.removed):
        fields[item.key, "text"] = item.text
        fields[item.key, "points"] = str(item.points)
    return fields | {(item.key, "removed"): "yes" for item in rubric.removed}


def _from_fields(question: WrittenQuestion, fields: _Fields) -> Rubric:
    order = {key: at for at, key in enumerate(json.loads(fields["", "order"]))}
    every = [
        RubricItem(key, text, Fraction(fields[key, "points"]))
        for (key, name), text in fields.items()
        if name == "text" and (key, "points") in fields
    ]
    every.sort(key=lambda item: order.get(item.key, len(order)))
    return Rubric(
        question.name,
        question.points,
        tuple(item for item in every if (item.key, "removed") not in fields),
        tuple(item for item in every if (item.key, "removed") in fields),
        fields["", "counts"] == "down",
    )


def _check_items(before: Rubric, rubric: Rubric) -> None:
    if len(rubric.items) > max(MOST_ITEMS, len(before.items)):
        raise InputError(rubric.name, f"A rubric has at most {MOST_ITEMS} items.", "Remove one.")
    for item in set(rubric.items) - {*before.items, *before.removed}:
        if not 0 < len(item.text) <= LONGEST_ITEM:
            remedy = f"Write from 1 to {LONGEST_ITEM} characters."
            raise InputError(rubric.name, "An item needs a short text.", remedy)
        if abs(item.points) > rubric.points:
            problem = "An item cannot count for more than the whole question."
            remedy = f"The question is worth {show_points(rubric.points)}."
            raise InputError(rubric.name, problem, remedy)


def _check_marks(db: sqlite3.Connection, before: Rubric, after: Rubric) -> None:
    rows = db.execute(
        """SELECT items, count(*) FROM marked_answers
        WHERE question = ? AND mark NOT NULL AND points IS NULL GROUP BY items""",
        (after.name,),
    ).fetchall()
    broken = sum(
        times
        for keys, times in ((json.loads(items), times) for items, times in rows)
        if after.worth(keys, None) is None and before.worth(keys, None) is not None
    )
    if broken:
        problem = f"That would put {broken} of the marks above {show_points(after.points)}."
        raise InputError(after.name, problem, "Change another item to make up for it.")
