"""Entering marks: range checks, undo, and never overwriting what the marker has not seen."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from fractions import Fraction
from typing import Any

from autograder.errors import InputError
from autograder.gradebook.book import Gradebook
from autograder.gradebook.marks import with_changes, worth
from autograder.intake.answers import Answer, Place
from autograder.model.course import WrittenQuestion
from autograder.model.storage import show_points

LONGEST_COMMENT = 5000

_SELECT = """SELECT id, student, question, digest, notebook, place, text, elsewhere,
    mark, items, points, comment, marker, at FROM marked_answers"""


@dataclass(frozen=True, slots=True)
class Judgement:
    items: tuple[str, ...] = ()  # rubric keys
    points: Fraction | None = None  # in place of the items' sum
    comment: str = ""

    @classmethod
    def stored(cls, items: str, points: str | None, comment: str = "") -> "Judgement":
        return cls(tuple(json.loads(items)), None if points is None else Fraction(points), comment)

    def worth(self, question: WrittenQuestion) -> Fraction | None:
        return worth(question, self.items, self.points)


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
        self.questions = {q.name: with_changes(book.db, q) for q in book.course.written}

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

    def comments(self, name: str, most: int, keyed: int) -> list[str]:
        """The commonest comments. The first `keyed` keep a fixed order, for their shortcut keys."""
        rows = self._db.execute(
            """SELECT min(id), comment FROM marks
            WHERE question = ? AND comment != '' AND NOT undone
            GROUP BY comment ORDER BY count(*) DESC, min(id) LIMIT ?""",
            (name, most),
        ).fetchall()
        return [comment for _, comment in sorted(rows[:keyed]) + rows[keyed:]]

    def check(self, name: str, judgement: Judgement) -> None:
        question = self.questions[name]
        if len(judgement.comment) > LONGEST_COMMENT:
            remedy = f"Keep it to {LONGEST_COMMENT:,} characters."
            raise InputError(name, "The comment is too long.", remedy)
        if not set(judgement.items) <= {item.key for item in question.rubric}:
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

    def set_points(self, name: str, points: Mapping[str, Fraction], by: str) -> None:
        """Change what rubric items are worth, for everyone who has them."""
        given = next(question for question in self._book.course.written if question.name == name)
        before = self.questions[name]
        rubric = tuple(replace(i, points=points.get(i.key, i.points)) for i in before.rubric)
        with self._book.transaction():
            self._check_rubric(before, replace(before, rubric=rubric))
            now = datetime.now(UTC).isoformat()
            self._db.executemany(
                "INSERT OR REPLACE INTO rubric_changes VALUES (?, ?, ?, ?, ?, ?)",
                [
                    (name, item.key, str(item.points), str(points[item.key]), by, now)
                    for item in given.rubric
                    if item.key in points
                ],
            )
        self.questions[name] = with_changes(self._db, given)

    def forget_lapsed_changes(self) -> None:
        """Delete rubric changes that an edit to the course has replaced.

        Otherwise they would apply again if the course returned to its earlier points.
        """
        given = {
            (question.name, item.key, str(item.points))
            for question in self._book.course.written
            for item in question.rubric
        }
        changes = self._db.execute("SELECT question, key, course_points FROM rubric_changes")
        self._db.executemany(
            "DELETE FROM rubric_changes WHERE (question, key, course_points) = (?, ?, ?)",
            set(changes) - given,
        )

    def _check_rubric(self, before: WrittenQuestion, after: WrittenQuestion) -> None:
        most = show_points(after.points)
        if any(abs(item.points) > after.points for item in after.rubric):
            problem = "An item cannot count for more than the whole question."
            raise InputError(after.name, problem, f"The question is worth {most}.")
        given = filter(None, (written.judgement for written in self.to_question(after.name)))
        broken = sum(j.worth(after) is None and j.worth(before) is not None for j in given)
        if broken:
            problem = f"That would put {broken} of the marks outside 0 to {most}."
            raise InputError(after.name, problem, "Change another item to make up for it.")

    def _select(self, condition: str, *values: object) -> Iterator[Written]:
        rows = self._db.execute(f"{_SELECT} WHERE {condition}", values).fetchall()
        return (_written(row) for row in rows if row[2] in self.questions)


def _written(row: Sequence[Any]) -> Written:
    number, student, question, digest, notebook, place, text, elsewhere, *mark = row
    answer = Answer(Place(place), text, elsewhere)
    saved = _saved(*mark) if mark[0] else None
    return Written(number, student, question, digest, notebook, answer, saved)


def _saved(number: int, items: str, points: str | None, comment: str, by: str, at: str) -> Saved:
    return Saved(number, Judgement.stored(items, points, comment), by, datetime.fromisoformat(at))
