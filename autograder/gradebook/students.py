"""The class list, and finding a student by whatever staff call them."""

import sqlite3
import unicodedata
from dataclasses import dataclass

from autograder.errors import InputError
from autograder.model.storage import dump, load
from autograder.model.submission import Student, WorksheetRow


@dataclass(frozen=True, slots=True)
class Enrolment:
    """How a student came to be in the class."""

    own: Student | None = None  # as downloads name them; None until they are in one
    entries: tuple[Student, ...] = ()  # on the roster; several when the row is a group's
    unlisted: str = ""  # why the roster, if there is one, has no entry for them
    worksheet: WorksheetRow | None = None  # from the latest roster that was Moodle's worksheet


_NOT_ENROLLED = Enrolment()


class Students:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def everyone(self) -> dict[str, Enrolment]:
        rows = self._db.execute("SELECT key, enrolment FROM students ORDER BY key")
        return {key: load(enrolment, Enrolment) for key, enrolment in rows}

    def get(self, key: str) -> Student | None:
        row = self._db.execute("SELECT student FROM students WHERE key = ?", (key,)).fetchone()
        return load(row[0], Student) if row else None

    def entries(self, key: str) -> tuple[Student, ...]:
        """The row's people on the roster."""
        row = self._db.execute("SELECT enrolment FROM students WHERE key = ?", (key,)).fetchone()
        return load(row[0], Enrolment).entries if row else ()

    def labelled(self, label: str) -> list[str]:
        """Keys of all the students who have this as a key, an id or an email address."""
        query = "SELECT DISTINCT student FROM names WHERE name = ? AND rank < 2"
        return [key for (key,) in self._db.execute(query, (_folded(label),))]

    def save(self, student: Student, enrolment: Enrolment = _NOT_ENROLLED) -> None:
        key = student.key
        changed = self._db.execute(
            "INSERT INTO students (key, student, enrolment) VALUES (?1, ?2, ?3)"
            " ON CONFLICT (key) DO UPDATE SET student = ?2, enrolment = ?3"
            " WHERE (student, enrolment) != (?2, ?3)",
            (key, dump(student), dump(enrolment)),
        )
        if not changed.rowcount:
            return
        names = [(key, 0)]
        for person in (student, *enrolment.entries):
            names += [(label, 1) for label in (person.key, person.email, *person.ids)]
            names.append((person.name, 2))
        if enrolment.own:
            names.append((enrolment.own.email, 1))
        self._db.execute("DELETE FROM names WHERE student = ?", (key,))
        self._db.executemany(
            "INSERT OR IGNORE INTO names VALUES (?, ?, ?)",
            [(_folded(name), rank, key) for name, rank in names if name],
        )

    def row_of(self, key: str) -> str:
        """The key of the row for the student whom a download gave this key."""
        row = self._db.execute("SELECT student FROM aliases WHERE name = ?", (key,)).fetchone()
        return str(row[0]) if row else key

    def called(self, name: str) -> list[str]:
        """Keys of the students with this key, or else this id or email, or else this name."""
        return self._exactly(name) or sorted({k for n in _turned(name) for k in self._exactly(n)})

    def _exactly(self, name: str) -> list[str]:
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


def _turned(name: str) -> list[str]:
    """Canvas writes "Lovelace, Ada", and staff may say it either way round."""
    last, comma, first = name.partition(",")
    if comma:
        return [f"{first.strip()} {last.strip()}"]
    words = name.split()
    return [f"{' '.join(words[at:])}, {' '.join(words[:at])}" for at in range(1, len(words))]


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
