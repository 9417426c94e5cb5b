"""Entering marks: range checks, undo, and never overwriting what the marker has not seen."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from fractions import Fraction
from typing import Any

from autograder.errors import InputError
from autograder.gradebook.book import Gradebook
from autograder.gradebook.rubric import Rubric
from autograder.intake.answers import Answer, Place
from autograder.model.storage import show_points

LONGEST_COMMENT = 5000

_SELECT = """SELECT id, student, question, digest, notebook, place, text, elsewhere, displays,
    mark, items, points, comment, marker, at FROM marked_answers"""


@dataclass(frozen=True, slots=True)
class Judgement:
    items: tuple[str, ...] = ()  # rubric keys
    points: Fraction | None = None  # in place of the items' sum
    comment: str = ""

    @classmethod
    def stored(cls, items: str, points: str | None, comment: str = "") -> Judgement:
        return cls(tuple(json.loads(items)), None if points is None else Fraction(points), comment)

    def worth(self, rubric: Rubric) -> Fraction | None:
        return rubric.worth(self.items, self.points)


@dataclass(frozen=True, slots=True)
class Saved:
    id: int
    judgement: Judgement
    by: str
    at: datetime


@dataclass(frozen=True, slots=True)
class Written:
    """One student's current answer to one question."""

    id: int
    student: str
    question: str
    digest: str
    notebook: str
    answer: Answer
    displays: int  # how many pictures and outputs go with its text
    saved: Saved | None

    @property
    def version(self) -> str:
        """Changes when the answer or its mark does."""
        return f"{self.digest}-{self.saved.id if self.saved else 0}"

    @property
    def judgement(self) -> Judgement | None:
        return self.saved.judgement if self.saved else None


class Marks:
    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._db = book.db
        self.questions = book.rubrics()

    def answer(self, number: int) -> Written | None:
        return next(self._select("id = ?", number), None)

    def of_student(self, key: str) -> list[Written]:
        return list(self._select("student = ?", key))

    def to_question(self, name: str) -> list[Written]:
        return list(self._select("question = ? ORDER BY student", name))

    def sharing(self, written: Written) -> list[Written]:
        """This answer and those that are marked with it: the ones in identical notebooks."""
        query = """id IN (SELECT id FROM answers WHERE question = ? AND notebook = ?)"""
        same = self._select(query, written.question, written.notebook)
        return [other for other in same if other.judgement == written.judgement]

    def lapsed(self, written: Written) -> Saved | None:
        """The last mark on an earlier answer of this student's."""
        row = self._db.execute(
            """SELECT id, items, points, comment, marker, at FROM marks
            WHERE student = ? AND question = ? AND digest != ? AND NOT undone ORDER BY id DESC""",
            (written.student, written.question, written.digest),
        ).fetchall()
        return _saved(*row[0]) if row else None

    def check(self, name: str, judgement: Judgement) -> None:
        question = self.questions[name]
        if len(judgement.comment) > LONGEST_COMMENT:
            remedy = f"Keep it to {LONGEST_COMMENT:,} characters."
            raise InputError(name, "The comment is too long.", remedy)
        if not question.knows(judgement.items):
            raise InputError(name, "The rubric has changed.", "Tick its items again.")
        if judgement.worth(question) is None:
            remedy = f"Give from 0 to {show_points(question.points)} points."
            raise InputError(name, "The mark is out of range.", remedy)

    def save(self, marks: Iterable[tuple[Written, Judgement]], by: str) -> int:
        """Save all or none, and give the number of the action, for `undo`.

        Read the answers in the same transaction, and compare their versions with those seen.
        """
        now = datetime.now(UTC).isoformat()
        with self._book.transaction():
            action: int = self._db.execute("SELECT ifnull(max(id), 0) + 1 FROM marks").fetchone()[0]
            for written, judgement in marks:
                self.check(written.question, judgement)
                points = None if judgement.points is None else str(judgement.points)
                self._db.execute(
                    "INSERT INTO marks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
                    (
                        *(written.student, written.question, written.digest),
                        *(json.dumps(judgement.items), points, judgement.comment, by, now, action),
                    ),
                )
        return action

    def undo(self, action: int) -> None:
        """Restore the marks that this action replaced. Someone else's later mark still counts."""
        self._db.execute("UPDATE marks SET undone = 1 WHERE action = ?", (action,))

    def _select(self, condition: str, *values: object) -> Iterator[Written]:
        rows = self._db.execute(f"{_SELECT} WHERE {condition}", values).fetchall()
        return (_written(row) for row in rows if row[2] in self.questions)


def _written(row: Sequence[Any]) -> Written:
    number, student, question, digest, notebook, place, text, elsewhere, displays, *mark = row
    answer = Answer(Place(place), text, elsewhere)
    saved = _saved(*mark) if mark[0] else None
    return Written(number, student, question, digest, notebook, answer, displays, saved)


def _saved(number: int, items: str, points: str | None, comment: str, by: str, at: str) -> Saved:
    return Saved(number, Judgement.stored(items, points, comment), by, datetime.fromisoformat(at))
