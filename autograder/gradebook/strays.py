"""Files and hand-ins that belong to nobody, until staff assign or dismiss them."""

import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from autograder.gradebook.attempts import Attempt, digest_of
from autograder.gradebook.store import Store
from autograder.gradebook.students import Enrolment
from autograder.model.storage import dump, load
from autograder.model.submission import Receipt, Status

ID_LENGTH = 8


@dataclass(frozen=True, slots=True)
class Stray:
    path: str
    reason: str
    attempt: Attempt  # it has no files when they could not be kept
    key: str = ""  # the row of a hand-in that is on no roster; empty for a mere file

    @property
    def id(self) -> str:
        """It depends on the content too, so a decision does not cover another file of that name."""
        return digest_of(dump((self.key or self.path, self.attempt.digest)))[:ID_LENGTH]


def loose_file(path: str, reason: str, files: dict[str, str]) -> Stray:
    return Stray(path, reason, Attempt(Receipt((), path), files, datetime.now(UTC)))


def record_strays(
    db: sqlite3.Connection, action: int, source: str, strays: Iterable[Stray]
) -> None:
    db.execute("DELETE FROM strays WHERE action = ?", (action,))
    db.executemany(
        "INSERT INTO strays VALUES (?, ?, ?, ?, ?)",
        [(action, source, each.path, each.reason, dump(each.attempt.files)) for each in strays],
    )


def open_strays(db: sqlite3.Connection, store: Store) -> list[Stray]:
    return [*_files(db), *_hand_ins(db, store)]


def is_set_aside(attempt: Attempt) -> bool:
    return attempt.refusal is not None and attempt.refusal.problem is Status.SET_ASIDE


def _files(db: sqlite3.Connection) -> Iterable[Stray]:
    """Those of the download that was last graded at each place, since staff may remove a file."""
    rows = db.execute(
        """SELECT path, reason, files FROM strays WHERE action IS (
            SELECT id FROM actions WHERE source = strays.source AND undone_by IS NULL
            ORDER BY at DESC, id DESC LIMIT 1
        ) ORDER BY path"""
    ).fetchall()
    query = "SELECT subject FROM actions WHERE undone_by IS NULL AND length(subject) = ?"
    decided = {subject for (subject,) in db.execute(query, (ID_LENGTH,))}
    strays = (loose_file(path, why, load(files, dict[str, str])) for path, why, files in rows)
    return {stray.id: stray for stray in strays if stray.id not in decided}.values()


def _hand_ins(db: sqlite3.Connection, store: Store) -> Iterator[Stray]:
    query = "SELECT key, enrolment FROM students WHERE attempt NOT NULL ORDER BY key"
    for key, stored in db.execute(query).fetchall():
        unlisted = load(stored, Enrolment).unlisted
        if unlisted and (attempt := store.counting(key)) and not is_set_aside(attempt):
            yield Stray(attempt.receipt.origin, unlisted, attempt, key)
