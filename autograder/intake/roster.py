"""The class list, from an LMS's own gradebook export or a plain CSV."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import InputError
from autograder.intake.matching import GROUP, Matching, lms_id, match_roster
from autograder.intake.table import Row, Table, heading, read_table
from autograder.model.submission import Student

__all__ = ["Matching", "match_roster", "read_roster"]

# Each list is in order of preference.
_IDS = (
    *("username", "user", "login", "login id", "sis login id", "netid", "user id", "student id"),
    *("sid", "id", "sis user id", "id number", "student number", "orgdefinedid", "identifier"),
    *("integration id", "key", "matrikelnummer", "benutzername", "nom d'utilisateur"),
    "nombre de usuario",
)
_EMAILS = ("email", "email address", "mail", "student email", "e-mail-adresse")
_NAMES = ("name", "full name", "student name", "student", "nombre completo", "nom complet")
_FIRST_NAMES = ("first name", "given name", "first", "forename", "vorname", "prénom", "nombre")
_LAST_NAMES = (
    *("last name", "surname", "family name", "last", "nachname", "nom", "nom de famille"),
    *("apellidos", "apellido"),
)
_GROUPS = ("group", "gruppe", "groupe", "grupo", "gruppo", "groep")
HEADINGS = (*_IDS, *_EMAILS, *_NAMES, *_FIRST_NAMES, *_LAST_NAMES, "section")

_PARTICIPANT = re.compile(r"[^\W\d][^\d]*?(\d+)")  # "Participant 5231", in any language
_BLACKBOARD_COLUMN = re.compile(r"\] ?\|\s*\d+\s*$")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_STAFF = ("instructor", "ta", "reader", "teacher", "grader", "observer")


@dataclass(frozen=True, slots=True)
class _Columns:
    lms: str  # "canvas" or "moodle" when `own` holds the id that its downloads use
    own: int | None
    ids: tuple[int, ...]
    email: int | None
    name: tuple[int, ...]
    group: int | None = None


def read_roster(path: Path) -> tuple[Student, ...]:
    table = read_table(path, HEADINGS)
    students: dict[str, Student] = {}
    for row, student in students_in(table):
        first = students.setdefault(student.key, student)
        # A student in two sections has two rows. Two rows with only a name may be two people.
        if first is not student and (first != student or not (student.ids or student.email)):
            raise InputError(
                f"{table.where}, line {row.line}",
                f"An earlier row is also {student.key}.",
                "Remove one, or give each an id or an email address of their own.",
            )
    if not students:
        raise InputError(table.where, "It lists no students.", "Check that it is the class list.")
    return tuple(students.values())


def students_in(table: Table) -> Iterator[tuple[Row, Student]]:
    """The rows that are students. Each gets the key that their LMS's download would give."""
    columns = _columns(table)
    role = table.column("role")
    for row in table.rows:
        if heading(row.get(role)) in _STAFF:
            continue
        name = " ".join(" ".join(map(row.get, columns.name)).split())
        ids = [row.get(column).removeprefix("#") for column in columns.ids]
        if rounded := next(filter(_ROUNDED.fullmatch, ids), ""):
            raise InputError(
                f"{table.where}, line {row.line}",
                f"A spreadsheet has rounded this id to {rounded}.",
                "Use the file as it was downloaded, or format the column as text.",
            )
        email, key = row.get(columns.email), row.get(columns.own)
        if columns.lms:
            if not key or heading(name) in ("studenttest", "teststudent"):
                continue  # Canvas's rows of points and posting, and its stand-in student
            key = re.sub(r"^\D+", "", key)
            ids.append(lms_id(columns.lms, key))
        elif key == email:
            key = key.lower()
        if row.get(columns.group):
            ids.append(lms_id(GROUP, row.get(columns.group)))
        if key := key or next(filter(None, [*ids, email, name]), ""):
            yield row, Student(key, name, email, tuple(dict.fromkeys(filter(None, ids))))


def _columns(table: Table) -> _Columns:
    ids = tuple(column for name in _IDS if (column := table.column(name)) is not None)
    email = table.column(*_EMAILS)
    if email is None:
        email = _column_of(table, _EMAIL)
    first, last = table.column(*_FIRST_NAMES), table.column(*_LAST_NAMES)
    full = table.column(*_NAMES)
    parts = (first, last) if full is None or None not in (first, last) else (first, full, last)
    name = tuple(column for column in parts if column is not None)

    if is_canvas(table):
        own = table.column("id")
        return _Columns("canvas", own, tuple(c for c in ids if c != own), email, name)
    if is_moodle(table):
        named = name or ((1,) if email == 2 else ())
        group = table.column(*_GROUPS)
        return _Columns("moodle", 0, tuple(c for c in ids if c != 0), email, named, group)
    if any(_BLACKBOARD_COLUMN.search(cell) for cell in table.header[4:]):
        username = table.column("username")
        if username is None:  # translated, but always in this order
            return _Columns("", 2, (2, 3), email, (1, 0))
        return _Columns("", username, ids, email, name)
    if table.column("sid") is not None and email is not None:
        return _Columns("", email, ids, email, name)  # Gradescope
    if table.column("student") is not None and table.column("name") is not None:
        return _Columns("", table.column("student"), ids, email, name)
    if not (ids or name or email is not None) or _EMAIL.fullmatch(table.header[email or 0].strip()):
        raise InputError(
            table.where,
            f"No column says who the students are. It starts: {', '.join(table.header):.200}.",
            "Add a header row with `id`, `username`, `email` or `name`.",
        )
    return _Columns("", None, ids, email, name)


def is_canvas(table: Table) -> bool:
    headings = [heading(cell) for cell in table.header if cell.strip()]
    start = headings[:2] == ["student", "id"] or headings[:3] == ["lastname", "firstname", "id"]
    return start and "section" in headings


def is_moodle(table: Table) -> bool:
    """A grading worksheet. Its headings are translated, so it is known by its first column."""
    first = table.header[0]
    if heading(first) != "identifier" and (len(table.header) < 6 or table.column(*_IDS[:4]) == 0):
        return False
    prefixes = {re.sub(r"\d+$", "", row.get(0)) for row in table.rows}
    return (
        len(prefixes) == 1
        and all(_PARTICIPANT.fullmatch(row.get(0)) for row in table.rows)
        and not re.fullmatch(r"[A-Za-z]{1,4}", prefixes.pop())  # a student number such as s1234
    )


def _column_of(table: Table, pattern: re.Pattern[str]) -> int | None:
    """The first column whose every filled cell has this form."""
    for column in range(len(table.header)):
        cells = (text for row in table.rows if (text := row.get(column)))
        if pattern.fullmatch(next(cells, "")) and all(map(pattern.fullmatch, cells)):
            return column
    return None
