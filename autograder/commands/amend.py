"""Overrides and extensions. Each takes effect in the published files at once."""

from dataclasses import dataclass
from pathlib import Path

from autograder.commands.opening import open_gradebook
from autograder.config.dates import parse_moment
from autograder.errors import InputError
from autograder.gradebook import Gradebook
from autograder.gradebook.book import LogEntry
from autograder.gradebook.policy import zone_of
from autograder.gradebook.scoring import read_override
from autograder.model.grade import StudentGrade
from autograder.model.storage import show_points
from autograder.model.submission import Status
from autograder.publish import publish


@dataclass(frozen=True, slots=True)
class Amended:
    entry: LogEntry
    grade: StudentGrade  # afterwards
    pending: int  # students in the class who are not graded with the current tests
    notices: list[str]


def override(
    course: Path,
    out: Path | None,
    student: str,
    target: str,
    points: str | None,
    reason: str,
    by: str,
    replace: bool = False,
) -> Amended:
    """With no `points`, remove the override. Only `replace` changes someone else's."""
    with open_gradebook(course, out) as book:
        key = book.students.find(student)
        number = None if points is None else read_override(target, points)
        with book.transaction():
            theirs = book.facts(key).overrides.get(target)
            if number is None:
                book.remove_override(key, target, by)
            elif theirs and theirs.by != by and theirs.points != number and not replace:
                problem = f"{theirs.by} set {target} to {show_points(theirs.points)}"
                remedy = "Nothing was changed. Give --replace to overrule that."
                raise InputError(key, f"{problem} ({theirs.reason}).", remedy)
            else:
                book.override(key, target, number, reason, by)
        return _published(book, key)


def extend(
    course: Path, out: Path | None, student: str, until: str | None, reason: str, by: str
) -> Amended:
    """With no `until`, remove the extension."""
    with open_gradebook(course, out) as book:
        key = book.students.find(student)
        if until is None:
            book.remove_extension(key, by)
        else:
            try:
                moment = parse_moment(until, zone_of(book.policy))
            except ValueError as error:
                raise InputError(key, str(error), "Nothing was changed.") from error
            book.extend(key, moment, reason, by)
        return _published(book, key)


def log(course: Path, out: Path | None, student: str | None) -> list[LogEntry]:
    with open_gradebook(course, out) as book:
        return book.log(book.students.find(student) if student else None)


def _published(book: Gradebook, key: str) -> Amended:
    pending = book.statuses()[Status.PENDING]
    amended = Amended(book.log(key)[-1], book.student_grade(key), pending, book.notices())
    publish(book, book.course, book.folder)
    return amended
