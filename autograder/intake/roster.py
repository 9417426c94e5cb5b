"""The class list, from an LMS's own gradebook export or a plain sheet."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from autograder.errors import InputError
from autograder.intake import worksheet
from autograder.intake.matching import GROUP, Matching, lms_id, match_roster, same_person
from autograder.intake.table import Row, Table, heading, read_table, table_bytes
from autograder.model.storage import dump
from autograder.model.submission import Student

__all__ = ["Matching", "Roster", "current_roster", "match_roster", "read_roster"]

# Each list is in order of preference.
_USERNAMES = ("username", "user", "login", "login id", "sis login id", "netid")
_IDS = (
    *(*_USERNAMES, "user id", "student id"),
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

_SUMMARY = re.compile(
    r"(?i)(grand |class )?(totals?|average|mean|median|count|summe|gesamt|moyenne|points possible)"
    r"( students| enrolled| score)?[\W\d]*(students)?"
)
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
    status: int | None = None  # this and the next are Moodle's
    modified: int | None = None


@dataclass(frozen=True, slots=True)
class Listing:
    people: tuple[tuple[Row, Student], ...]
    notes: tuple[str, ...]  # for staff: every row that was left out, and why


class Roster(tuple[Student, ...]):
    @cached_property
    def stored(self) -> str:
        """As a gradebook holds it. A site compares the two at each request."""
        return dump(self).decode()


def read_roster(path: Path, tell: Callable[[str], None] = lambda note: None) -> tuple[Student, ...]:
    return _roster_in(read_table(path, HEADINGS), tell)


def _roster_in(table: Table, tell: Callable[[str], None]) -> tuple[Student, ...]:
    listing = students_in(table)
    students: dict[str, Student] = {}
    by_ids: dict[tuple[str, ...], Student] = {}
    for row, student in listing.people:
        twin = by_ids.setdefault(student.ids, student)
        if student.ids and student.name and twin.key != student.key and same_person(twin, student):
            known = students[twin.key]  # one student number with two email addresses
            students[twin.key] = replace(known, ids=(*known.ids, student.key))
            continue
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
    for note in listing.notes:
        tell(note)
    return tuple(students.values())


def current_roster(path: Path) -> Roster:
    """A term's roster, which may still be empty. It is parsed again only after an edit."""
    return _term_roster(path, table_bytes(path))


@lru_cache(maxsize=2)
def _term_roster(path: Path, content: bytes) -> Roster:
    table = read_table(path, HEADINGS)
    if worksheet.is_moodle(table):
        raise InputError(
            table.where,
            "This is a Moodle worksheet, whose numbers and times hold for one assignment alone.",
            "Use the course's list of participants, and give worksheets to `grade --roster`.",
        )
    return Roster(_roster_in(table, lambda note: None) if table.rows else ())


def students_in(table: Table) -> Listing:
    """The rows that are students. Each gets the key that their LMS's download would give."""
    columns = _columns(table)
    role = table.column("role")
    people, skipped = [], []
    for row in table.rows:
        student = _student(table, row, columns)
        if columns.lms == "canvas" and is_canvas_preamble(row, columns.own):
            continue
        if reason := _why_not_a_student(student, row.get(role), columns.lms):
            first = next(cell.strip() for cell in row.cells if cell.strip())
            skipped.append(f"{table.where}, line {row.line}: left out {first[:40]!r}, {reason}.")
        else:
            people.append((row, student))
    return Listing(tuple(people), (*table.notes, *skipped))


def _why_not_a_student(student: Student, role: str, lms: str) -> str:
    labels = {student.name, student.email, *student.ids}
    words = [label for label in labels if any(map(str.isalpha, label))]
    if heading(role) in _STAFF:
        return f"whose role is {role}"
    if words and all(map(_SUMMARY.fullmatch, words)):
        return "which sums up the class"
    if lms == "canvas" and heading(student.name) in ("studenttest", "teststudent"):
        return "Canvas's test student"
    return "" if heading(student.key) else "which names no student"


def _student(table: Table, row: Row, columns: _Columns) -> Student:
    name = " ".join(" ".join(map(row.get, columns.name)).split())
    ids = [_id(table, row, column) for column in columns.ids]
    email, key = row.get(columns.email), _id(table, row, columns.own)
    if columns.lms == "moodle":
        key = key[len(key.rstrip("0123456789")) :]
    if columns.lms and key.isdigit():
        ids.append(lms_id(columns.lms, key))
    elif key == email:
        key = key.lower()
    key = key or next(filter(None, [*ids, email, name]), "")
    if group := row.get(columns.group):
        ids.append(lms_id(GROUP, group))
    student = Student(key, name, email, tuple(dict.fromkeys(filter(None, ids))))
    if columns.status is None:
        return student
    return replace(student, worksheet=worksheet.read_row(row, columns.status, columns.modified))


def _id(table: Table, row: Row, column: int | None) -> str:
    text = row.get(column).removeprefix("#")  # Brightspace puts # before its ids
    if _ROUNDED.fullmatch(text):
        raise InputError(
            f"{table.where}, line {row.line}",
            f"A spreadsheet has rounded this id to {text}.",
            "Use the file as it was downloaded, or format the column as text.",
        )
    return re.sub(r"^(\d+)\.0$", r"\1", text)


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
    if worksheet.is_moodle(table):
        named = name or ((1,) if email == 2 else ())
        group, status = table.column(*_GROUPS), worksheet.status_column(table)
        modified = table.column("last modified (submission)")
        own = table.column("identifier") or 0
        return _Columns("moodle", own, ids, email, named, group, status, modified)
    if is_blackboard(table) and len(table.header) > 4:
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
    """Many rosters have an `ID` and a `Section`, but not Canvas's login column or points row."""
    own = table.column("id")
    return None not in (own, table.column("section")) and (
        table.column("sis login id") is not None
        or (
            table.column("student", "last name") == 0
            and any(heading(row.get(0)) == "pointspossible" for row in table.rows[:2])
            and all(row.get(own).isdigit() for row in table.rows if row.get(own))
        )
    )


def is_canvas_preamble(row: Row, own: int | None) -> bool:
    """Whether this is the row of points or of posting policies, under the header."""
    return not row.get(own) and heading(row.get(0)) in ("", "pointspossible")


def is_blackboard(table: Table) -> bool:
    return any(re.search(r"\] ?\|\s*\d+\s*$", cell) for cell in table.header)


def _column_of(table: Table, pattern: re.Pattern[str]) -> int | None:
    """The first column whose every filled cell has this form."""
    for column in range(len(table.header)):
        cells = (text for row in table.rows if (text := row.get(column)))
        if pattern.fullmatch(next(cells, "")) and all(map(pattern.fullmatch, cells)):
            return column
    return None
