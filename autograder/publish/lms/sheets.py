"""Where the grades go in each LMS's own sheet."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from autograder.errors import InputError
from autograder.intake import worksheet
from autograder.intake.roster import (
    HEADINGS,
    Listing,
    is_blackboard,
    is_canvas,
    is_canvas_preamble,
    students_in,
)
from autograder.intake.table import Row, Table, heading, read_number
from autograder.model.course import Course

_CANVAS_COLUMN = re.compile(r"(?P<title>.*) \(\d+\)", re.DOTALL)
_BLACKBOARD_COLUMN = re.compile(
    r"(?P<title>.*?) ?\[[^]:]*: ?(?P<maximum>[\d.,]+)? ?(?P<display>[^]]*)\] ?\|\s*\d+"
)
_BRIGHTSPACE_COLUMN = re.compile(
    r"(?P<title>.*) Points Grade(?: ?<[^>]*?MaxPoints: ?(?P<maximum>[\d.,]+)[^>]*>| ?<.*>)?",
    re.IGNORECASE,
)
_NOT_POINTS = ("percentage", "letter", "text", "completeincomplete")
_NO = ("no", "nein", "non", "nee", "não", "nej", "nie", "нет", "いいえ", "否")


@dataclass(frozen=True, slots=True)
class Column:
    index: int
    title: str
    maximum: Fraction | None


@dataclass(frozen=True)
class Sheet:
    table: Table
    columns: tuple[Column, ...]  # those that take points
    labels: tuple[int, ...]  # the columns that go back with ours; the LMS stores none of their text
    preamble: tuple[Row, ...] = ()  # rows under the header that are not students
    locked: frozenset[int] = frozenset()  # lines whose grade cannot be changed
    by_participant: bool = False  # a Moodle worksheet that is known not to be for teams

    @cached_property
    def listing(self) -> Listing:
        return students_in(self.table)

    def headers(self, columns: Iterable[Column]) -> str:
        return "; ".join(self.table.header[column.index].strip() for column in columns)

    def find(self, course: Course, wanted: str) -> Column | None:
        """For one of several assignments, so a column is not taken for being the only one."""
        options = self._called(wanted) if wanted else self._evident(course)
        return options[0] if len(options) == 1 else None

    def choose(self, course: Course, wanted: str = "") -> Column:
        """The column that was asked for, or else the one that is evidently this assignment's."""
        if not wanted and len(self.columns) == 1:
            return self.columns[0]
        options = self._called(wanted) if wanted else self._evident(course)
        if len(options) == 1:
            return options[0]
        problem = (
            f"{len(options) or 'No'} grade columns are called {wanted!r}."
            if wanted
            else f"It is not evident which column is for {course.title}."
        )
        headers = self.headers(options or self.columns)
        raise InputError(self.table.where, problem, f"Give --column with one of: {headers}")

    def _called(self, wanted: str) -> list[Column]:
        headers = {column: self.table.header[column.index].strip() for column in self.columns}
        return [column for column, header in headers.items() if header == wanted.strip()] or [
            column
            for column, header in headers.items()
            if heading(wanted) in (heading(column.title), *re.findall(r"[(|]\s*(\d+)\)?$", header))
        ]

    def _evident(self, course: Course) -> list[Column]:
        names = {heading(course.title), heading(course.name)} - {""}
        return [column for column in self.columns if heading(column.title) in names] or [
            column
            for column in self.columns
            if column.maximum == course.points
            and names & set(map(heading, re.split(r":| - ", column.title)))  # "HW 1: Triage"
        ]


def _canvas(table: Table) -> Sheet | None:
    own, section = table.column("id"), table.column("section")
    in_place = (table.column("student", "last name"), own) in ((0, 1), (0, 2))
    if section is None or not (in_place or is_canvas(table)):
        return None
    if not in_place:
        problem = "Its first columns were moved, and Canvas reads them by their place."
        raise InputError(table.where, problem, "Use the sheet as it was downloaded.")
    preamble = tuple(row for row in table.rows if is_canvas_preamble(row, own))
    points = next((row for row in preamble if row.get(0)), None)
    columns = tuple(
        Column(index, found["title"], read_number(points.get(index)) if points else None)
        for index, header in enumerate(table.header)
        if (found := _CANVAS_COLUMN.fullmatch(header.strip()))
        if not (points and points.get(index).startswith("("))  # "(read only)", translated
    )
    return Sheet(table, columns, tuple(range(section + 1)), preamble)


def _moodle(table: Table) -> Sheet | None:
    if not worksheet.is_moodle(table):
        return None
    grade, most = table.column("grade"), worksheet.maximum_column(table)
    if most is None:
        return Sheet(table, (), ())
    grade = most - 1 if grade is None else grade
    # "Grade can be changed" follows the maximum, or the marking workflow's state after it.
    changeable = table.column("grade can be changed")
    span = slice(most + 1, most + 3) if changeable is None else slice(changeable, changeable + 1)
    locked = frozenset(
        row.line for row in table.rows if any(heading(cell) in _NO for cell in row.cells[span])
    )
    column = Column(grade, table.header[grade], _first_number(table, most))
    # Besides the grade, Moodle takes in the feedback columns, which follow the grade's date.
    last = table.column("last modified (grade)") or max(
        grade, most, table.column("identifier") or 0, *worksheet.modified_columns(table)
    )
    unwanted = (table.column("feedback comments"), table.column("online text"))
    end = len(table.header) if unwanted[0] is not None else last + 1
    labels = tuple(index for index in range(end) if index not in unwanted)
    if table.column("identifier") is None:  # a team's name would stand between these two
        alone = worksheet.status_column(table) == grade - 1
    else:
        alone = table.column("group") is None
    return Sheet(table, (column,), labels, locked=locked, by_participant=alone)


def _first_number(table: Table, column: int) -> Fraction | None:
    return next(filter(None, (read_number(row.get(column)) for row in table.rows)), None)


def _blackboard(table: Table) -> Sheet | None:
    if not is_blackboard(table):
        return None
    found = [_BLACKBOARD_COLUMN.fullmatch(header.strip()) for header in table.header]
    columns = tuple(
        Column(index, each["title"], read_number(each["maximum"]))
        for index, each in enumerate(found)
        # A total's maximum reads "up to 100".
        if each and each["maximum"] and heading(each["display"]) not in _NOT_POINTS
    )
    first = next(index for index, header in enumerate(table.header) if "|" in header)
    return Sheet(table, columns, tuple(range(first)))


def _brightspace(table: Table) -> Sheet | None:
    if table.column("end-of-line indicator") is None:
        return None
    columns = tuple(
        Column(index, found["title"], read_number(found["maximum"] or ""))
        for index, header in enumerate(table.header)
        if (found := _BRIGHTSPACE_COLUMN.fullmatch(header.strip()))
    )
    known = set(map(heading, (*HEADINGS, "end-of-line indicator")))
    labels = tuple(index for index, header in enumerate(table.header) if heading(header) in known)
    return Sheet(table, columns, labels)


def _gradescope(table: Table) -> Sheet | None:
    score, most = table.column("total score"), table.column("max points")
    if score is None or most is None:
        return None
    column = Column(score, table.header[score], _first_number(table, most))
    return Sheet(table, (column,), tuple(range(len(table.header))))  # a record, never uploaded


_READERS: dict[str, tuple[Callable[[Table], Sheet | None], str]] = {
    "canvas": (_canvas, "Grades > Export"),
    "moodle": (_moodle, "the assignment's Download grading worksheet"),
    "blackboard": (_blackboard, "the gradebook's Download"),
    "brightspace": (_brightspace, "Grades > Export"),
    "gradescope": (_gradescope, "Review Grades > Download Grades"),
}


def read_sheet(table: Table, lms: str) -> Sheet:
    reader, menu = _READERS[lms]
    sheet = reader(table)
    if sheet is None:
        other = next((name for name, (read, _) in _READERS.items() if read(table)), "")
        remedy = f"It looks like one for --to {other}." if other else f"Get it from {menu}."
        raise InputError(table.where, f"This is not a grade sheet from {lms.title()}.", remedy)
    if not sheet.columns:
        raise InputError(
            table.where,
            "It has no column that takes points.",
            f"Set the assignment to be graded in points, and get the sheet again from {menu}.",
        )
    return sheet
