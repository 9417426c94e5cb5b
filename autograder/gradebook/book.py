"""The gradebook's interface: it gives out students' grades and records staff's decisions."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path
from typing import Self

from autograder.config import LatePolicy
from autograder.config.term import load_term
from autograder.errors import InputError
from autograder.gradebook import database, marks
from autograder.gradebook.attempts import digest_of
from autograder.gradebook.causes import Affected, Cause, group_by_cause
from autograder.gradebook.extensions import Extensions
from autograder.gradebook.facts import FactReader, Facts
from autograder.gradebook.history import History
from autograder.gradebook.members import Members
from autograder.gradebook.policy import Lateness, has_slip_days, local, show_time, zone_of
from autograder.gradebook.rubric import Rubric, rubric_of
from autograder.gradebook.scoring import TOTAL, Rules, status_of
from autograder.gradebook.slip_days import Ledger
from autograder.gradebook.store import Store
from autograder.gradebook.strays import Stray, open_strays
from autograder.gradebook.students import Students
from autograder.model.course import Course
from autograder.model.grade import Override, StudentGrade
from autograder.model.storage import dump, show_points
from autograder.model.submission import Status, Student

PAGE = 50  # students read under one lock
AUTOMATIC = "Triage"  # in the log, in place of a member of staff
_OUTSIDE_THE_TERM = (
    "The term reads only the gradebook in the course's results/, so slip days that are spent in "
    "this one do not count in later assignments. Leave out --out."
)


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


@dataclass(frozen=True, slots=True)
class Outstanding:
    """All that waits for a person, apart from marking."""

    needs: list[tuple[Student, tuple[str, ...]]]
    causes: list[Cause]  # the open ones
    strays: list[Stray]  # files alone: a hand-in that is on no roster is among the `needs`
    notices: list[str]

    def __bool__(self) -> bool:
        return bool(self.needs or self.causes or self.strays or self.notices)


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
        self.history = History(db)
        self.extensions = Extensions(db, self.students, policy)
        self._reader = FactReader(db, self.store.judge_edition, self.extensions)
        self.members = Members(db, policy)
        self.rules = Rules(course, policy, self._spend_slip_days)
        self._ledger: Ledger | None = None  # opened for the first late student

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
        if self._ledger:
            self._ledger.close()

    def transaction(self, *, write: bool = True) -> AbstractContextManager[None]:
        return database.transaction(self.db, write=write)

    def student_grade(self, key: str) -> StudentGrade:
        with self.transaction(write=False):
            return self._student_grade(self.facts(key), self.rubrics(), results=True)

    def student_grades(self, *, results: bool = True) -> Iterator[StudentGrade]:
        """Every student's grade, in order of key. A sheet is quicker without the `results`."""

        def grades(page: list[Facts]) -> list[StudentGrade]:
            rubrics = self.rubrics()
            return [self._student_grade(facts, rubrics, results=results) for facts in page]

        return self._pages(grades)

    def rubrics(self) -> dict[str, Rubric]:
        return {question.name: rubric_of(self.db, question) for question in self.course.written}

    def outstanding(self) -> Outstanding:
        causes = [cause for cause in self.causes() if cause.open]
        files = [stray for stray in self.strays() if not stray.key]
        return Outstanding(self.needs(), causes, files, self.notices())

    def needs(self) -> list[tuple[Student, tuple[str, ...]]]:
        """Who needs a person for something other than a doubt, and why. It loads no results."""
        everyone = self._each(lambda facts: (facts.student, tuple(self.rules.needs(facts))))
        return [(who, tuple(need.text for need in needs)) for who, needs in everyone if needs]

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

    def notices(self) -> list[str]:
        """What is wrong for the class as a whole."""
        stored = self.db.execute("SELECT DISTINCT question FROM answers ORDER BY question")
        written = {question.name for question in self.course.written}
        astray = has_slip_days(self.policy) and not self.policy.counts(self.folder)
        return [
            *([_OUTSIDE_THE_TERM] if astray else []),
            *(
                f"The extension for {name} in grading_config.yaml matches no one student."
                for name in self.extensions.configured().strays
            ),
            *(
                f"The written question {name} is no longer in the course. If it was renamed, "
                "`triage grade` makes its marks follow."
                for (name,) in stored.fetchall()
                if name not in written
            ),
        ]

    def strays(self) -> list[Stray]:
        """The files that belong to nobody, then the hand-ins that are on no roster."""
        with self.transaction(write=False):
            return open_strays(self.db, self.store)

    def version(self, key: str) -> str:
        """Changes with the student's work and overrides, so that a stale page can be told."""
        facts = self.facts(key)
        state = facts.attempt and facts.attempt.stored, facts.tied, facts.basis, facts.overrides
        return digest_of(dump(state))[:16]

    def check_seen(self, key: str, seen: str | None) -> None:
        """Refuse a decision that was made on another `version`. None skips the check."""
        if seen is None or seen == self.version(key):
            return
        last = "".join(f" The last change, by {e.by}: {e.text}" for e in self.log(key)[-1:])
        problem = f"This student's work or overrides changed while your page was open.{last}"
        raise InputError(key, f"{problem.rstrip('.')}.", "Yours is not saved. Look again.")

    def facts(self, key: str) -> Facts:
        return self._reader.read(key)

    def late_students(self) -> dict[str, Lateness]:
        """Those who have a penalty or spend slip days, by key. It loads no results."""
        everyone = self._each(lambda facts: (facts.student.key, self.rules.lateness(facts)))
        return {key: late for key, late in everyone if late.days}

    def statuses(self) -> Counter[Status]:
        return Counter(self._each(lambda facts: status_of(facts)[0]))

    def unmarked(self) -> int:
        """How many written answers wait for a mark."""
        with self.transaction(write=False):  # a change to the rubric can void a stored mark
            rubrics = self.rubrics()
            rows = self.db.execute(
                "SELECT question, items, points, count(*) FROM marked_answers a WHERE NOT EXISTS"
                " (SELECT 1 FROM overrides WHERE student = a.student AND target IN (a.question, ?))"
                " GROUP BY 1, 2, 3",
                (TOTAL,),
            ).fetchall()
        return sum(
            answers
            for name, items, typed, answers in rows
            if name in rubrics and marks.worth(rubrics[name], items, typed) is None
        )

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

    def override(
        self, key: str, target: str, points: Fraction, reason: str, by: str, seen: str | None = None
    ) -> None:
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
            self.check_seen(key, seen)
            override = Override(points, reason, by, datetime.now(UTC))
            self.db.execute(
                "INSERT OR REPLACE INTO overrides VALUES (?, ?, ?, ?)",
                (key, target, dump(override), self.facts(key).basis),
            )
            self.note(key, f"Set {target} to {show_points(points)}: {reason}", by)

    def remove_override(self, key: str, target: str, by: str, seen: str | None = None) -> None:
        with self.transaction():
            self.check_seen(key, seen)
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
            text = f"Extended to {show_time(until)}"
            if before := self.extensions.own(key):
                text += f", in place of {show_time(local(before.until, self.policy))}"
            query = "INSERT OR REPLACE INTO extensions VALUES (?, ?)"
            self.db.execute(query, (key, until.isoformat()))
            self.note(key, f"{text}: {reason}" if reason else text, by)
        return until

    def remove_extension(self, key: str, by: str) -> None:
        with self.transaction():
            if not self.db.execute("DELETE FROM extensions WHERE student = ?", (key,)).rowcount:
                remedy = "One in grading_config.yaml is removed there."
                raise InputError(key, "`triage extend` gave this student no extension.", remedy)
            self.note(key, "Removed the extension", by)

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

    def _spend_slip_days(self, late: Lateness, key: str) -> Lateness:
        if not has_slip_days(self.policy):
            return late
        self._ledger = self._ledger or Ledger(load_term(self.policy.term))
        return self._ledger.apply(late, self.course.name, self.members.on_roster(key))

    def _each[T](self, view: Callable[[Facts], T]) -> Iterator[T]:
        return self._pages(lambda page: [view(facts) for facts in page])

    def _pages[T](self, view: Callable[[list[Facts]], list[T]]) -> Iterator[T]:
        query = "SELECT key FROM students WHERE key > ? ORDER BY key LIMIT ?"
        last = ""
        while True:
            with self.transaction(write=False):
                keys = [key for (key,) in self.db.execute(query, (last, PAGE))]
                page = view([self.facts(key) for key in keys])
            if not keys:
                return
            yield from page
            last = keys[-1]

    def _student_grade(
        self, facts: Facts, rubrics: dict[str, Rubric], *, results: bool
    ) -> StudentGrade:
        store, work = self.store, facts.work
        given = marks.marks_of(self.db, facts.student.key, rubrics)
        shown = (store.result(work), store.findings(work)) if results else (None, {})
        return self.rules.student_grade(facts, store.points(work), given, *shown)
