"""The SQLite file: its schema, and how it is opened and written.

It keeps a rollback journal, because a write-ahead log needs shared memory, which bind mounts and
network disks do not provide. A reader therefore holds up a writer, so no read stays open while
other work is done: long lists are fetched a page at a time.
"""

import sqlite3
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.errors import InputError, TriageError
from autograder.gradebook import marks
from autograder.gradebook.migrations import VERSION, migrate, version_of

FILE_NAME = "gradebook.sqlite"
WAIT_SECONDS = 60

# A BLOB column holds the value that it is named after, as JSON. Points are exact fractions.
# A change here needs a step in migrations.py.
SCHEMA = """
CREATE TABLE assignment (name TEXT NOT NULL);

CREATE TABLE students (
    key TEXT PRIMARY KEY,
    student BLOB NOT NULL,
    enrolment BLOB NOT NULL,
    attempt INTEGER,                    -- the one that counts
    tied INTEGER NOT NULL DEFAULT 0,    -- with another, for being the latest
    reported TEXT                       -- the `earned` that staff were last told
);
CREATE TABLE aliases (                  -- other keys that downloads have had for a student
    name TEXT PRIMARY KEY,
    student TEXT NOT NULL REFERENCES students (key)
);
CREATE TABLE names (                    -- all that staff may call them, best rank first
    name TEXT NOT NULL,
    rank INTEGER NOT NULL,
    student TEXT NOT NULL REFERENCES students (key) ON DELETE CASCADE,
    PRIMARY KEY (name, rank, student)
) WITHOUT ROWID;
CREATE INDEX names_by_student ON names (student);

CREATE TABLE contents (digest TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    student TEXT NOT NULL REFERENCES students (key),
    turn INTEGER NOT NULL,
    attempt BLOB NOT NULL,
    edition TEXT,                       -- of the course and grader that the next two were read by
    submission BLOB,
    work TEXT REFERENCES contents (digest)
);
CREATE INDEX attempts_by_student ON attempts (student);

CREATE TABLE actions (                  -- what staff did, and can undo
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,              -- see history.Kind
    source TEXT NOT NULL,               -- where a download was
    text TEXT NOT NULL,
    by TEXT NOT NULL,
    at TEXT NOT NULL,
    undone_by TEXT
);
CREATE TABLE arrivals (                 -- `attempts` is these, applied in order
    turn INTEGER PRIMARY KEY,
    action INTEGER REFERENCES actions (id),
    student TEXT NOT NULL REFERENCES students (key),
    attempts BLOB NOT NULL,
    migrated INTEGER NOT NULL DEFAULT 0 -- from format 2, where it already had its turn
);
CREATE INDEX arrivals_by_student ON arrivals (student);

CREATE TABLE results (
    work TEXT NOT NULL REFERENCES contents (digest),
    edition TEXT NOT NULL,
    failure TEXT NOT NULL,
    doubts TEXT NOT NULL,               -- the result's `staff_doubts` as JSON; empty for none
    earned TEXT,
    result BLOB NOT NULL,
    PRIMARY KEY (work, edition)
);
CREATE TABLE findings (                 -- of the search for hints, which can always be run again
    work TEXT NOT NULL REFERENCES contents (digest),
    edition TEXT NOT NULL,
    question TEXT NOT NULL,
    findings BLOB NOT NULL,
    PRIMARY KEY (work, edition, question)
);

CREATE TABLE overrides (
    student TEXT NOT NULL REFERENCES students (key),
    target TEXT NOT NULL,
    override BLOB NOT NULL,
    basis TEXT NOT NULL,                -- the work that it was decided on
    PRIMARY KEY (student, target)
);
CREATE TABLE settlements (
    student TEXT NOT NULL REFERENCES students (key),
    cause TEXT NOT NULL,
    basis TEXT NOT NULL,                -- the work that it was decided on
    settlement BLOB NOT NULL,
    lapsed INTEGER NOT NULL DEFAULT 0,  -- staff have been told that this award no longer applies
    PRIMARY KEY (student, cause, basis)
);
CREATE TABLE credits (                  -- given to a group of wrong answers
    student TEXT NOT NULL REFERENCES students (key),
    question TEXT NOT NULL,
    basis TEXT NOT NULL,                -- the work that it was decided on
    credit BLOB NOT NULL,
    PRIMARY KEY (student, question, basis)
);
CREATE TABLE extensions (
    student TEXT PRIMARY KEY REFERENCES students (key),
    until TEXT NOT NULL
);
CREATE TABLE strays (                   -- files that a download gave to nobody
    action INTEGER REFERENCES actions (id),
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    reason TEXT NOT NULL,
    files BLOB NOT NULL
);
CREATE TABLE log (
    id INTEGER PRIMARY KEY,
    student TEXT NOT NULL REFERENCES students (key),
    text TEXT NOT NULL,
    by TEXT NOT NULL,
    at TEXT NOT NULL
);
CREATE INDEX log_by_student ON log (student);
"""

_BUSY = "Another program has held it for a minute. Close that program and try again."
FREE_SPACE = "Free some space and run the same command again: what was finished is saved."
_DAMAGED = "Restore it from a backup, or grade into a new folder with --out."
_ACCESS = "Use the account that owns the results folder, on a disk that can be written."
_REMEDIES = {
    sqlite3.SQLITE_BUSY: _BUSY,
    sqlite3.SQLITE_FULL: FREE_SPACE,
    sqlite3.SQLITE_IOERR: f"The disk may be full. {FREE_SPACE}",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_READONLY: _ACCESS,
    sqlite3.SQLITE_CANTOPEN: _ACCESS,
}


def connect(folder: Path, assignment: str, *, create: bool) -> sqlite3.Connection:
    path = folder / FILE_NAME
    if not path.exists():
        if not create:
            raise InputError(
                str(folder),
                "There is no gradebook here.",
                "Run `triage grade` first, or name its results folder with --out.",
            )
        _make_private(folder)
        path.touch(mode=0o600)
    with explained(path):
        db = sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None)
        try:
            _prepare(db, path, assignment)
        except BaseException:
            db.close()
            raise
    return db


@contextmanager
def transaction(db: sqlite3.Connection, *, write: bool = True) -> Iterator[None]:
    """Commit all of the block or none of it. A nested call joins the outer transaction."""
    if db.in_transaction:
        yield
        return
    with db:
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        yield


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Give disk and file errors a message with a remedy. Our own bugs pass through."""
    try:
        yield
    except sqlite3.Error as error:
        remedy = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if remedy is None:
            raise
        raise TriageError(str(path), f"The gradebook cannot be used ({error}).", remedy) from error


def state_of(db: sqlite3.Connection) -> object:
    """A value that changes whenever this connection or another has written."""
    return db.total_changes, db.execute("PRAGMA data_version").fetchone()


def _make_private(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.stat().st_mode & stat.S_ISVTX:
        raise InputError(
            str(folder),
            "Everyone on this machine shares this folder, and grades are private.",
            "Give --out a folder of its own.",
        )
    folder.chmod(0o700)


def _prepare(db: sqlite3.Connection, path: Path, assignment: str) -> None:
    db.execute("PRAGMA foreign_keys = ON")
    if _is_blank(db):
        with transaction(db):
            if _is_blank(db):  # another run may have got the lock first
                _create(db, assignment)
    version = version_of(db)
    if version > VERSION:
        raise InputError(
            str(path),
            f"A newer Triage wrote this gradebook (format {version}; this one reads {VERSION}).",
            "Upgrade Triage.",
        )
    if version < 1 or not _has_table(db, "assignment"):
        raise InputError(str(path), "This is not a Triage gradebook.", _DAMAGED)
    (name,) = db.execute("SELECT name FROM assignment").fetchone()
    if name != assignment:
        raise InputError(
            str(path),
            f"This gradebook is for the assignment {name!r}, not {assignment!r}.",
            "Give each assignment its own results folder with --out.",
        )
    if version < VERSION:
        migrate(db, path)


def _has_table(db: sqlite3.Connection, name: str) -> bool:
    return db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone() is not None


def _is_blank(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sqlite_master").fetchone() is None


def _create(db: sqlite3.Connection, assignment: str) -> None:
    statement = ""
    for line in f"{SCHEMA}\n{marks.SCHEMA}".splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):  # executescript() would give up the lock
            db.execute(statement)
            statement = ""
    db.execute("INSERT INTO assignment VALUES (?)", (assignment,))
    db.execute(f"PRAGMA user_version = {VERSION}")
