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
    except (sqlite3.Error, OSError):
        copy.unlink(missing_ok=True)
        raise
    finally:
        draft.unlink(missing_ok=True)
