"""site.sqlite: sign-ins, hand-ins, releases and regrades, for a whole term.

It is apart from the gradebooks, so that no marking or grading can hold up a receipt. Students are
named by their key on the roster. Times are seconds since 1970.
"""

import sqlite3
import threading
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path

from autograder.errors import InputError
from autograder.gradebook import database

FILE_NAME = "site.sqlite"

# The file's format is the number of these steps that it has had. Add a step, and never edit one.
_STEPS = (
    """
    CREATE TABLE cookie_key (secret BLOB NOT NULL);
    INSERT INTO cookie_key VALUES (randomblob(32));
    CREATE TABLE links (digest TEXT PRIMARY KEY, person TEXT NOT NULL, expires REAL NOT NULL);
    CREATE TABLE sign_ins (digest TEXT PRIMARY KEY, person TEXT NOT NULL, expires REAL NOT NULL);
    CREATE INDEX sign_ins_by_person ON sign_ins (person);
    CREATE TABLE hand_ins (
        number INTEGER PRIMARY KEY,
        receipt TEXT NOT NULL UNIQUE,
        assignment TEXT NOT NULL,
        student TEXT NOT NULL,
        at REAL NOT NULL,
        size INTEGER NOT NULL,
        digest TEXT NOT NULL,
        problem TEXT NOT NULL DEFAULT '',
        checked BLOB
    );
    CREATE INDEX hand_ins_by_student ON hand_ins (student, assignment);
    CREATE TABLE files (
        hand_in INTEGER NOT NULL REFERENCES hand_ins,
        name TEXT NOT NULL,
        data BLOB NOT NULL
    );
    CREATE INDEX files_by_hand_in ON files (hand_in);
    CREATE TABLE releases (
        number INTEGER PRIMARY KEY,
        assignment TEXT NOT NULL,
        released INTEGER NOT NULL,
        by TEXT NOT NULL,
        at REAL NOT NULL
    );
    CREATE TABLE regrades (
        number INTEGER PRIMARY KEY,
        assignment TEXT NOT NULL,
        student TEXT NOT NULL,
        question TEXT NOT NULL,
        reason TEXT NOT NULL,
        at REAL NOT NULL,
        answer TEXT NOT NULL DEFAULT '',
        by TEXT NOT NULL DEFAULT ''
    );
    CREATE INDEX regrades_by_student ON regrades (student, assignment)
    """,
)


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


class Database:
    """Any thread may use it, since each gets a connection of its own."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self._own = threading.local()
        if not self.path.exists():
            folder.mkdir(mode=0o700, exist_ok=True)
            self.path.touch(mode=0o600)
        with database.explained(self.path), self.transaction():
            self._migrate()

    @property
    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._own, "db"):
            db = sqlite3.connect(self.path, timeout=database.WAIT_SECONDS, isolation_level=None)
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = FULL")  # a commit returns once it is on the disk
            self._own.db = db
        connection: sqlite3.Connection = self._own.db
        return connection

    def execute(self, query: str, *values: object) -> sqlite3.Cursor:
        return self._connection.execute(query, values)

    def transaction(self) -> AbstractContextManager[None]:
        return database.transaction(self._connection)

    def _migrate(self) -> None:
        (version,) = self.execute("PRAGMA user_version").fetchone()
        if version > len(_STEPS):
            raise InputError(str(self.path), "A newer Triage wrote this file.", "Upgrade Triage.")
        for number, step in enumerate(_STEPS[version:], version + 1):
            for statement in step.split(";"):
                self.execute(statement)
            self.execute(f"PRAGMA user_version = {number}")
