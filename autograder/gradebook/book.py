"""The gradebook's interface: it gives out students' grades and records staff's decisions."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path
from typing import Self, TypeVar

from autograder.config import LatePolicy
from autograder.errors import InputError
from autograder.gradebook import database, marks
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.causes import Affected, Cause, group_by_cause
from autograder.gradebook.policy import local, show_time, zone_of
from autograder.gradebook.scoring import TOTAL, Facts, Rules, status_of
from autograder.gradebook.store import Store
from autograder.gradebook.students import Enrolment, Students
from autograder.model.course import Course
from autograder.model.grade import Override, Settlement, StudentGrade
from autograder.model.result import Doubt
from autograder.model.storage import dump, load, show_points
from autograder.model.submission import Status, Student, Submission

T = TypeVar("T")

PAGE = 50  # students read under one lock
AUTOMATIC = "Triage"  # in the log, in place of a member of staff


@dataclass(frozen=True, slots=True)
class LogEntry:
    """A line of the log: a decision by staff, or a score that moved."""

    student: str
    text: str
    by: str
    at: datetime


@dataclass(frozen=True, slots=True)
class Move:
    key: str
    before: Fraction
    after: Fraction


class Gradebook:
    """One connection to a gradebook. Use it in a `with` block, and open one for each thread."""

    def __init__(
        self, db: sqlite3.Connection, folder: Path, course: Course, policy: LatePolicy
    ) -> None:
        self.db = db  # commits each statement by itself, outside `transaction()`
        self.folder = folder
        self.course = course
        self.policy = policy
        self.students = Students(db)
        self.store = Store(db, course, zone_of(policy))
        self.rules = Rules(course, policy)

    @classmethod
    def open(
        cls, folder: Path, course: Course, policy: LatePolicy, *, create: bool = False
    ) -> Self:
        return cls(database.connect(folder, course.name, create=create), folder, course, policy)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close()
        if isinstance(error, sqlite3.Error):
            with database.explained(self.folder / database.FILE_NAME):
                raise error

    def close(self) -> None:
        self.db.close()

    def transaction(self, *, write: bool = True) -> AbstractContextManager[None]:
        return database.transaction(self.db, write=write)

    def student_grade(self, key: str) -> StudentGrade:
        with self.transaction(write=False):
            return self._student_grade(self._facts(key, self._configured_extensions()))

    def student_grades(self) -> Iterator[StudentGrade]:
        """Every student's grade, in order of key."""
        return self._each(self._student_grade)

    def needs(self) -> list[tuple[Student, tuple[str, ...]]]:
        """Who needs a person for something other than a doubt, and why. It loads no results."""
        everyone = self._each(lambda facts: (facts.student, tuple(self.rules.needs(facts))))
        return [(student, needs) for student, needs in everyone if needs]

    def causes(self) -> list[Cause]:
        """Every cause of doubt in the class, open or settled, with its students."""
        with self.transaction(write=False):
            keys = self.db.execute(
                "SELECT s.key FROM students s JOIN attempts a ON a.id = s.attempt"
                " JOIN results r ON r.work = a.work AND r.edition = ?"
                " WHERE r.doubts != '' ORDER BY s.key",
                (self.store.judge_edition,),
            ).fetchall()
            doubted = [self.facts(key) for (key,) in keys]
        return group_by_cause(
            Affected(facts.student, doubt)
            for facts in doubted
            for doubt in self.rules.doubts(facts)
        )

    def facts(self, key: str) -> Facts:
        """What is stored about a student. Extensions in the course's settings are left out."""
        return self._facts(key, {})

    def statuses(self) -> Counter[Status]:
        return Counter(self._each(lambda facts: status_of(facts)[0]))

    def unmarked(self) -> int:
        """How many written answers wait for a mark."""
        rows = self.db.execute(
            "SELECT student, question FROM answers a WHERE NOT EXISTS"
            " (SELECT 1 FROM overrides WHERE student = a.student AND target IN (a.question, ?))",
            (TOTAL,),
        ).fetchall()
        with self.transaction(write=False):  # a change to the rubric can void a stored mark
            given = {key: {*marks.marks_of(self.db, key, self.course)} for key in dict(rows)}
        return sum(question not in given[key] for key, question in rows)

    def take_moves(self) -> list[Move]:
        """Log and return each score from the tests that has changed since it was last reported."""
        moves = []
        with self.transaction():
            rows = self.db.execute(
                "SELECT s.key, s.reported, r.earned FROM students s"
                " JOIN attempts a ON a.id = s.attempt JOIN results r ON r.work = a.work"
                " WHERE r.edition = ? AND NOT s.tied AND r.earned != coalesce(s.reported, '')"
                " ORDER BY s.key",
                (self.store.judge_edition,),
            ).fetchall()
            for key, before, after in rows:
                self.db.execute("UPDATE students SET reported = ? WHERE key = ?", (after, key))
                if before is not None:
                    moves.append(move := Move(key, Fraction(before), Fraction(after)))
                    points = f"{show_points(move.before)} to {show_points(move.after)}"
                    self.note(key, f"The score from the tests moved from {points}", AUTOMATIC)
        return moves

    def unmatched(self) -> list[tuple[str, str]]:
        """Each file that belongs to nobody, with the reason."""
        rows = self.db.execute("SELECT DISTINCT path, reason FROM unmatched ORDER BY path")
        return [(path, reason) for path, reason in rows]

    def set_unmatched(self, source: str, files: Iterable[tuple[str, str]]) -> None:
        with self.transaction():
            self.db.execute("DELETE FROM unmatched WHERE source = ?", (source,))
            self.db.executemany(
                "INSERT OR IGNORE INTO unmatched VALUES (?, ?, ?)",
                [(source, path, reason) for path, reason in files],
            )

    def override(self, key: str, target: str, points: Fraction, reason: str, by: str) -> None:
        """Set a question's points, the `total`, or the late `penalty` in percent."""
        maxima = self.rules.maxima
        if target not in maxima:
            raise InputError(target, "There is no such question.", f"Use {', '.join(maxima)}.")
        if not 0 <= points <= maxima[target]:
            remedy = f"Give a number from 0 to {show_points(maxima[target])}."
            raise InputError(target, "That number is out of range.", remedy)
        if not (reason := reason.strip()):
            raise InputError(target, "An override needs a reason.", "The student will see it.")
        with self.transaction():
            override = Override(points, reason, by, datetime.now(UTC))
            self.db.execute(
                "INSERT OR REPLACE INTO overrides VALUES (?, ?, ?, ?)",
                (key, target, dump(override), self.facts(key).basis),
            )
            self.note(key, f"Set {target} to {show_points(points)}: {reason}", by)

    def remove_override(self, key: str, target: str, by: str) -> None:
        with self.transaction():
            query = "DELETE FROM overrides WHERE student = ? AND target = ?"
            if not self.db.execute(query, (key, target)).rowcount:
                raise InputError(key, f"There is no override of {target}.", "Nothing was changed.")
            self.note(key, f"Removed the override of {target}", by)

    def extend(self, key: str, until: datetime, reason: str, by: str) -> datetime:
        """Move a student's deadline. A time with no zone is on the course's clock."""
        if self.policy.due is None:
            remedy = "Set `due` under `late` in grading_config.yaml."
            raise InputError(key, "The assignment has no due date to extend.", remedy)
        until = local(until, self.policy)
        if until.timestamp() < self.policy.due.timestamp():
            due = show_time(local(self.policy.due, self.policy))
            raise InputError(show_time(until), f"The work is due {due}.", "Give a later time.")
        with self.transaction():
            query = "INSERT OR REPLACE INTO extensions VALUES (?, ?)"
            self.db.execute(query, (key, until.isoformat()))
            self.note(key, f"Extended to {show_time(until)}{reason and f': {reason}'}", by)
        return until

    def remove_extension(self, key: str, by: str) -> None:
        with self.transaction():
            if not self.db.execute("DELETE FROM extensions WHERE student = ?", (key,)).rowcount:
                remedy = "One in grading_config.yaml is removed there."
                raise InputError(key, "`triage extend` gave this student no extension.", remedy)
            self.note(key, "Removed the extension", by)

    def stray_extensions(self) -> list[str]:
        """Names among the settings' extensions that match nobody, or more than one student."""
        return [name for name in self.policy.extensions if len(self.students.called(name)) != 1]

    def note(self, key: str, text: str, by: str) -> None:
        at = datetime.now(UTC).isoformat()
        self.db.execute("INSERT INTO log VALUES (NULL, ?, ?, ?, ?)", (key, text, by, at))

    def log(self, key: str | None = None) -> list[LogEntry]:
        whose, values = ("", ()) if key is None else ("WHERE student = ?", (key,))
        rows = self.db.execute(f"SELECT * FROM log {whose} ORDER BY id", values)
        return [
            LogEntry(student, text, by, datetime.fromisoformat(at))
            for _, student, text, by, at in rows
        ]

    def _each(self, view: Callable[[Facts], T]) -> Iterator[T]:
        extensions = self._configured_extensions()
        query = "SELECT key FROM students WHERE key > ? ORDER BY key LIMIT ?"
        last = ""
        while True:
            with self.transaction(write=False):
                keys = [key for (key,) in self.db.execute(query, (last, PAGE))]
                page = [view(self._facts(key, extensions)) for key in keys]
            if not keys:
                return
            yield from page
            last = keys[-1]

    def _student_grade(self, facts: Facts) -> StudentGrade:
        given = marks.marks_of(self.db, facts.student.key, self.course)
        return self.rules.student_grade(facts, self.store.result(facts.work), given)

    def _facts(self, key: str, extensions: dict[str, datetime]) -> Facts:
        row = self.db.execute(
            """
            SELECT s.student, s.enrolment, a.attempt, s.tied, a.submission, a.work,
                r.failure, r.doubts
            FROM students s
            LEFT JOIN attempts a ON a.id = s.attempt
            LEFT JOIN results r ON r.work = a.work AND r.edition = ?
            WHERE s.key = ?
            """,
            (self.store.judge_edition, key),
        ).fetchone()
        if row is None:
            raise InputError(key, "There is no such student.", "See grades.csv for the class.")
        student, enrolment, stored, tied, submission, work, failure, doubts = row
        attempt = load(stored, Attempt) if stored else None
        query = "SELECT target, override, basis FROM overrides WHERE student = ?"
        overrides = self.db.execute(query, (key,)).fetchall()
        return Facts(
            student=load(student, Student),
            enrolment=load(enrolment, Enrolment),
            attempt=attempt,
            tied=bool(tied),
            submission=load(submission, Submission) if submission else None,
            work=work,
            failure=failure,
            doubts=load(doubts, tuple[Doubt, ...]) if doubts else (),
            settlements=self._settlements(key, work) if doubts else {},
            overrides={target: load(override, Override) for target, override, _ in overrides},
            decided_on={target: basis for target, _, basis in overrides},
            extension=self._extension(key, attempt, extensions),
        )

    def _settlements(self, key: str, work: str) -> dict[str, Settlement]:
        query = "SELECT cause, settlement FROM settlements WHERE student = ? AND basis = ?"
        rows = self.db.execute(query, (key, work))
        return {cause: load(settlement, Settlement) for cause, settlement in rows}

    def _extension(
        self, key: str, attempt: Attempt | None, configured: dict[str, datetime]
    ) -> datetime | None:
        """A group hands in once, so the latest of its members' deadlines holds for them all."""
        group = attempt.receipt.students if attempt else ()
        deadlines = []
        for member in {key, *(student.key for student in group)}:
            query = "SELECT until FROM extensions WHERE student = ?"
            if row := self.db.execute(query, (member,)).fetchone():
                deadlines.append(datetime.fromisoformat(row[0]))
            elif member in configured:
                deadlines.append(configured[member])
        return max(deadlines, key=datetime.timestamp, default=None)

    def _configured_extensions(self) -> dict[str, datetime]:
        deadlines = sorted(self.policy.extensions.items(), key=lambda item: item[1].timestamp())
        found = [(self.students.called(name), time) for name, time in deadlines]
        return {keys[0]: time for keys, time in found if len(keys) == 1}  # the latest time wins
