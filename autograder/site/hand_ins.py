"""What students uploaded, as they uploaded it. Nothing here is ever deleted."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from io import BytesIO
from secrets import token_hex

from autograder.errors import InputError
from autograder.intake.attempt import Attempt
from autograder.intake.entries import FileEntry
from autograder.model.files import digest
from autograder.model.storage import dump, load
from autograder.model.submission import Receipt, Student, Upload
from autograder.site.checks import Check
from autograder.site.database import Database, moment

SOURCE = "site"  # in a gradebook, in place of a download's address
ORIGIN = "receipt "  # with the receipt's code, in place of a path in a download

MOST_A_MINUTE = 10
MOST_A_DAY = 200
MOST_MB_A_DAY = 1_000
_DAY = 86_400
_NOT_TAKEN = "This upload was not handed in."


class TooFast(InputError):
    """The student has passed a limit on the rate of uploads."""


@dataclass(frozen=True, slots=True)
class HandIn:
    number: int  # in order of arrival
    receipt: str
    assignment: str
    student: str
    at: datetime
    digest: str
    problem: str  # why its files cannot be graded, once they have been read
    is_checked: bool

    @property
    def origin(self) -> str:
        return ORIGIN + self.receipt


def attempts_used(hand_ins: Sequence[HandIn]) -> int:
    return sum(not each.problem for each in hand_ins)


class HandIns:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self,
        assignment: str,
        student: str,
        uploads: Sequence[Upload],
        at: datetime,
        most_attempts: int | None,
    ) -> HandIn:
        """Returns once the files are on the disk. A repeat of the latest hand-in is that one."""
        content = digest(sorted((upload.path, upload.data) for upload in uploads))
        size = sum(len(upload.data) for upload in uploads)
        with self._db.transaction():
            earlier = self.of_student(student, assignment)
            if earlier and earlier[-1].digest == content:
                return earlier[-1]
            if most_attempts and attempts_used(earlier) >= most_attempts:
                raise InputError(assignment, "You have no attempts left.", _NOT_TAKEN)
            self._check_rate(student, size, at.timestamp())
            row = token_hex(6), assignment, student, at.timestamp(), size, content
            query = "INSERT INTO hand_ins VALUES (NULL, ?, ?, ?, ?, ?, ?, '', NULL)"
            number = self._db.execute(query, *row).lastrowid
            for upload in uploads:
                query = "INSERT INTO files VALUES (?, ?, ?)"
                self._db.execute(query, number, upload.path, upload.data)
            return self._where("number = ?", number)[0]

    def find(self, receipt: str) -> HandIn | None:
        return next(iter(self._where("receipt = ?", receipt)), None)

    def of_student(self, student: str, assignment: str) -> list[HandIn]:
        return self._where("student = ? AND assignment = ?", student, assignment)

    def after(self, number: int, assignment: str) -> list[HandIn]:
        return self._where("number > ? AND assignment = ?", number, assignment)

    def unchecked(self, assignment: str) -> list[HandIn]:
        return self._where("checked IS NULL AND assignment = ?", assignment)

    def students(self, assignment: str) -> int:
        query = "SELECT count(DISTINCT student) FROM hand_ins WHERE assignment = ?"
        return int(self._db.execute(query, assignment).fetchone()[0])

    def file_names(self, hand_in: HandIn) -> list[str]:
        query = "SELECT name FROM files WHERE hand_in = ? ORDER BY rowid"
        return [name for (name,) in self._db.execute(query, hand_in.number)]

    def uploads(self, hand_in: HandIn) -> list[Upload]:
        query = "SELECT name, data FROM files WHERE hand_in = ? ORDER BY rowid"
        return [Upload(*row) for row in self._db.execute(query, hand_in.number)]

    def as_attempt(self, hand_in: HandIn, student: Student) -> Attempt:
        """In the form that an LMS's download has, so that it is read in the same way."""
        entries = tuple(
            FileEntry(each.path, len(each.data), partial(BytesIO, each.data))
            for each in self.uploads(hand_in)
        )
        return Attempt(Receipt((student,), hand_in.origin, hand_in.at), entries)

    def check_of(self, hand_in: HandIn) -> Check | None:
        query = "SELECT checked FROM hand_ins WHERE number = ?"
        (stored,) = self._db.execute(query, hand_in.number).fetchone()
        return load(stored, Check) if stored else None

    def record_check(self, hand_in: HandIn, check: Check) -> None:
        query = "UPDATE hand_ins SET problem = ?, checked = ? WHERE number = ?"
        self._db.execute(query, check.submission.problem or "", dump(check), hand_in.number)

    def _check_rate(self, student: str, size: int, now: float) -> None:
        last_minute, last_day, bytes_last_day = self._db.execute(
            "SELECT total(at > ?), count(*), total(size) FROM hand_ins"
            " WHERE student = ? AND at > ?",
            now - 60,
            student,
            now - _DAY,
        ).fetchone()
        if last_minute >= MOST_A_MINUTE:
            problem = f"You have handed in {MOST_A_MINUTE} times in a minute, which is the limit."
            raise TooFast(student, problem, f"{_NOT_TAKEN} Wait a minute, and send it again.")
        if last_day >= MOST_A_DAY or bytes_last_day + size > MOST_MB_A_DAY * 2**20:
            problem = f"The limit for 24 hours is {MOST_A_DAY} hand-ins or {MOST_MB_A_DAY:,} MB."
            raise TooFast(student, problem, f"{_NOT_TAKEN} If it is due, tell the course staff.")

    def _where(self, condition: str, *values: object) -> list[HandIn]:
        rows = self._db.execute(
            "SELECT number, receipt, assignment, student, at, digest, problem, checked NOT NULL"
            f" FROM hand_ins WHERE {condition} ORDER BY number",
            *values,
        )
        return [
            HandIn(number, receipt, assignment, student, moment(at), content, problem, bool(done))
            for number, receipt, assignment, student, at, content, problem, done in rows
        ]
