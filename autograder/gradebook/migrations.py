"""Bring a gradebook that an earlier Triage wrote up to the current format.

To change the schema, edit `database.SCHEMA` and add a step under the next number. A released step
never changes, and uses SQL alone, because the model's classes move on after it is written.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

# The statements that make each format from the one before it.
STEPS: dict[int, tuple[str, ...]] = {
    2: (
        """CREATE TABLE settlements (
            student TEXT NOT NULL REFERENCES students (key),
            cause TEXT NOT NULL,
            basis TEXT NOT NULL,
            settlement BLOB NOT NULL,
            lapsed INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (student, cause, basis)
        )""",
        "CREATE INDEX log_by_student ON log (student)",
        # Format 1 did not record which question a doubt was about, so that work is judged again.
        "DELETE FROM results WHERE doubts != ''",
    ),
    3: (
        """CREATE TABLE actions (
            id INTEGER PRIMARY KEY,
            kind TEXT NOT NULL,
            subject TEXT NOT NULL,
            source TEXT NOT NULL,
            text TEXT NOT NULL,
            by TEXT NOT NULL,
            at TEXT NOT NULL,
            undone_by TEXT
        )""",
        """CREATE TABLE arrivals (
            turn INTEGER PRIMARY KEY,
            action INTEGER REFERENCES actions (id),
            student TEXT NOT NULL REFERENCES students (key),
            attempts BLOB NOT NULL,
            migrated INTEGER NOT NULL DEFAULT 0
        )""",
        "CREATE INDEX arrivals_by_student ON arrivals (student)",
        """CREATE TABLE strays (
            action INTEGER REFERENCES actions (id),
            source TEXT NOT NULL,
            path TEXT NOT NULL,
            reason TEXT NOT NULL,
            files BLOB NOT NULL
        )""",
        # Format 2 did not record which download brought an attempt, but staff's own can be undone.
        """INSERT INTO actions
        SELECT id, 'choice', '', '', 'Chose or attached work for ' || student,
            json_extract(CAST(attempt AS TEXT), '$.by'),
            json_extract(CAST(attempt AS TEXT), '$.stored'), NULL
        FROM attempts WHERE json_extract(CAST(attempt AS TEXT), '$.by') != ''""",
        """INSERT INTO arrivals
        SELECT id + (SELECT max(turn) FROM attempts),
            (SELECT id FROM actions WHERE id = attempts.id),
            student, CAST('[' || CAST(attempt AS TEXT) || ']' AS BLOB), 1
        FROM attempts""",
        "DROP INDEX attempts_by_turn",
        """INSERT INTO actions
        SELECT NULL, 'roster', CAST(roster AS TEXT), '', 'The roster from before the upgrade', '',
            strftime('%Y-%m-%dT%H:%M:%SZ'), NULL
        FROM assignment WHERE CAST(roster AS TEXT) != '[]'""",
        "CREATE TABLE new_assignment (name TEXT NOT NULL)",
        "INSERT INTO new_assignment SELECT name FROM assignment",
        "DROP TABLE assignment",
        "ALTER TABLE new_assignment RENAME TO assignment",
        "INSERT INTO strays SELECT NULL, source, path, reason, '{}' FROM unmatched",
        "DROP TABLE unmatched",
        """CREATE TABLE findings (
            work TEXT NOT NULL REFERENCES contents (digest),
            edition TEXT NOT NULL,
            question TEXT NOT NULL,
            findings BLOB NOT NULL,
            PRIMARY KEY (work, edition, question)
        )""",
        """CREATE TABLE credits (
            student TEXT NOT NULL REFERENCES students (key),
            question TEXT NOT NULL,
            basis TEXT NOT NULL,
            credit BLOB NOT NULL,
            PRIMARY KEY (student, question, basis)
        )""",
        "ALTER TABLE answers ADD COLUMN origin BLOB",
        "ALTER TABLE answers ADD COLUMN displays INTEGER NOT NULL DEFAULT 0",
        """UPDATE answers SET origin = (
            SELECT json_object(
                'path', json_extract(CAST(a.submission AS TEXT), '$.chosen'),
                'files', json_extract(CAST(a.attempt AS TEXT), '$.files'))
            FROM students s JOIN attempts a ON a.id = s.attempt WHERE s.key = answers.student
        )""",
        """CREATE TABLE rubric_edits (
            question TEXT NOT NULL,
            key TEXT NOT NULL,
            field TEXT NOT NULL,
            was TEXT NOT NULL,
            value TEXT NOT NULL,
            marker TEXT NOT NULL,
            at TEXT NOT NULL,
            PRIMARY KEY (question, key, field)
        )""",
        """INSERT INTO rubric_edits
        SELECT question, key, 'points', course_points, points, marker, at FROM rubric_changes""",
        "DROP TABLE rubric_changes",
    ),
}
VERSION = max(STEPS)


def version_of(db: sqlite3.Connection) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    return version


def migrate(db: sqlite3.Connection, path: Path) -> None:
    """Copy the file aside, then take every step in one transaction."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        version = version_of(db)
        if version >= VERSION:
            return  # another run migrated it while this one waited for the lock
        with _copied_aside(path, version):
            for number in range(version + 1, VERSION + 1):
                for statement in STEPS[number]:
                    db.execute(statement)
                db.execute(f"PRAGMA user_version = {number}")
            db.commit()


@contextmanager
def _copied_aside(path: Path, version: int) -> Iterator[None]:
    """A failed migration leaves the original as it was, so its copy is removed to free the disk."""
    stem = f"{path.stem}.format-{version}"
    names = (path.with_name(f"{stem}{f'.{n}' if n else ''}{path.suffix}") for n in count())
    copy = next(name for name in names if not name.exists())
    draft = path.with_name(f".{stem}.tmp")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        # SQLite makes the copy, because closing a plain handle on the file would release our lock.
        with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(draft)) as target:
            source.backup(target)
        draft.replace(copy)
        yield
    except sqlite3.Error, OSError:
        copy.unlink(missing_ok=True)
        raise
    finally:
        draft.unlink(missing_ok=True)
