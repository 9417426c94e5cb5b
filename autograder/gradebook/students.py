"""The class list, and finding a student by whatever staff call them."""

import sqlite3
import unicodedata

from autograder.errors import InputError
from autograder.model.storage import dump, load
from autograder.model.submission import Student


class Students:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def keys(self) -> list[str]:
        return [key for (key,) in self._db.execute("SELECT key FROM students ORDER BY key")]

    def get(self, key: str) -> Student | None:
        row = self._db.execute("SELECT student FROM students WHERE key = ?", (key,)).fetchone()
        return load(row[0], Student) if row else None

    def save(self, student: Student) -> None:
        if self.get(student.key) == student:
            return
        self._db.execute(
            "INSERT INTO students (key, student) VALUES (?1, ?2)"
            " ON CONFLICT DO UPDATE SET student = ?2",
            (student.key, dump(student)),
        )
        self._db.execute("DELETE FROM names WHERE student = ?", (student.key,))
        ranked = [[student.key], [student.email, *student.ids], [student.name]]
        self._db.executemany(
            "INSERT OR IGNORE INTO names VALUES (?, ?, ?)",
            [
                (_folded(name), rank, student.key)
                for rank, names in enumerate(ranked)
                for name in filter(None, names)
            ],
        )

    def called(self, name: str) -> list[str]:
        """Keys of the students with this key, or else this id or email, or else this name."""
        rows = self._db.execute(
            "SELECT rank, student FROM names WHERE name = ? ORDER BY rank", (_folded(name),)
        ).fetchall()
        keys = [key for rank, key in rows if rank == rows[0][0]]
        return [name] if name in keys else keys

    def find(self, name: str) -> str:
        """The key of the one student meant."""
        keys = self.called(name)
        if len(keys) == 1:
            return keys[0]
        problem = f"This could be {' or '.join(keys)}." if keys else "There is no such student."
        raise InputError(name, problem, "Use a value from the `student` column of grades.csv.")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip()
