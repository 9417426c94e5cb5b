"""What is stored about one student, gathered for `scoring`."""

import sqlite3
from dataclasses import dataclass

from autograder.errors import InputError
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.extensions import Extensions
from autograder.gradebook.students import Enrolment
from autograder.model.finding import Credit
from autograder.model.grade import Extension, Override, Settlement
from autograder.model.result import Doubt
from autograder.model.storage import load
from autograder.model.submission import Receipt, Student, Submission


@dataclass(frozen=True, slots=True)
class Facts:
    """What is stored about a student, except the result and the marks, which are slow to load."""

    student: Student
    enrolment: Enrolment
    attempt: Attempt | None
    tied: bool
    submission: Submission | None
    work: str | None  # its digest
    failure: str | None  # None until the work is judged by today's tests; empty if that went well
    doubts: tuple[Doubt, ...]
    settlements: dict[str, Settlement]  # by cause; only those that were made on this work
    credits: dict[str, Credit]  # by question; likewise
    overrides: dict[str, Override]
    decided_on: dict[str, str]  # the `basis` of each override when it was made
    extension: Extension | None
    stray_extensions: tuple[str, ...]  # names in the settings that may be meant for this student
    others: tuple[Receipt, ...]  # of their other hand-ins, when the one that counts has no time

    @property
    def basis(self) -> str:
        """A digest of the student's work, stored with a decision to show what it was made on."""
        return self.work or (self.attempt.digest if self.attempt else "")


class FactReader:
    def __init__(self, db: sqlite3.Connection, edition: str, extensions: Extensions) -> None:
        self._db = db
        self._edition = edition
        self._extensions = extensions

    def read(self, key: str) -> Facts:
        row = self._db.execute(
            """
            SELECT s.student, s.enrolment, a.attempt, s.tied, a.submission, a.work,
                r.failure, r.doubts
            FROM students s
            LEFT JOIN attempts a ON a.id = s.attempt
            LEFT JOIN results r ON r.work = a.work AND r.edition = ?
            WHERE s.key = ?
            """,
            (self._edition, key),
        ).fetchone()
        if row is None:
            raise InputError(key, "There is no such student.", "See grades.csv for the class.")
        person, enrolment, stored, tied, submission, work, failure, doubts = row
        student = load(person, Student)
        attempt = load(stored, Attempt) if stored else None
        query = "SELECT target, override, basis FROM overrides WHERE student = ?"
        overrides = self._db.execute(query, (key,)).fetchall()
        return Facts(
            student=student,
            enrolment=load(enrolment, Enrolment),
            attempt=attempt,
            tied=bool(tied),
            submission=load(submission, Submission) if submission else None,
            work=work,
            failure=failure,
            doubts=load(doubts, tuple[Doubt, ...]) if doubts else (),
            settlements=self._settlements(key, work) if doubts else {},
            credits=self._credits(key, work),
            overrides={target: load(override, Override) for target, override, _ in overrides},
            decided_on={target: basis for target, _, basis in overrides},
            extension=self._extensions.in_force(key, attempt.receipt.students if attempt else ()),
            stray_extensions=self._extensions.strays_like(student),
            others=self._other_receipts(key, attempt),
        )

    def _settlements(self, key: str, work: str) -> dict[str, Settlement]:
        query = "SELECT cause, settlement FROM settlements WHERE student = ? AND basis = ?"
        rows = self._db.execute(query, (key, work))
        return {cause: load(settlement, Settlement) for cause, settlement in rows}

    def _credits(self, key: str, work: str | None) -> dict[str, Credit]:
        query = "SELECT question, credit FROM credits WHERE student = ? AND basis = ?"
        return {name: load(credit, Credit) for name, credit in self._db.execute(query, (key, work))}

    def _other_receipts(self, key: str, attempt: Attempt | None) -> tuple[Receipt, ...]:
        if attempt is None or attempt.receipt.time:
            return ()
        query = (
            "SELECT a.attempt FROM attempts a JOIN students s ON s.key = a.student"
            " WHERE s.key = ? AND a.id != s.attempt"
        )
        rows = self._db.execute(query, (key,))
        others = (load(stored, Attempt) for (stored,) in rows)
        return tuple(each.receipt for each in others if not each.by)
