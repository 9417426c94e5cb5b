"""Grades into a sheet. It keeps only the rows that get a grade, and the columns that name them.

Any other cell would go up as it was when the sheet was downloaded, and a blank can erase a grade.
So a file is a full block of our grades, and several assignments may need several files.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from autograder.intake.matching import match_roster
from autograder.intake.table import Row, as_text, heading, read_number
from autograder.model.storage import show_points
from autograder.model.submission import Student
from autograder.publish.lms.sheets import Column, Sheet

_NO_GRADE = ("needsgrading", "needsmarking", "inprogress", "readytopost", "notsubmitted")
_EXCUSED = ("ex", "excused", "exempt", "exempted", "na")


@dataclass(frozen=True, slots=True)
class SheetGrade:
    student: Student
    points: Fraction | None  # on the sheet's scale
    why_not: str = ""


@dataclass(frozen=True, slots=True)
class LeftOut:
    student: Student
    reason: str
    needs_a_person: bool = True


@dataclass(frozen=True, slots=True)
class Filled:
    """One column's grades."""

    column: Column
    points: dict[int, str]  # by the row's line
    left_out: tuple[LeftOut, ...]
    listed: dict[str, tuple[Student, ...]]  # the sheet's people for each of our keys
    notes: tuple[str, ...] = ()


def fill(
    sheet: Sheet,
    column: Column,
    grades: Sequence[SheetGrade],
    check: Callable[[SheetGrade, tuple[Student, ...]], SheetGrade],
    *,
    overwrite: bool,
) -> Filled:
    """`check` may hold a grade back, given what the sheet says of its students."""
    listing = sheet.listing
    roster = list({student.key: student for _, student in listing.people}.values())
    matching = match_roster((grade.student for grade in grades), roster)
    by_entry: dict[str, SheetGrade] = {}
    for each in grades:
        if entries := matching.listed.get(each.student.key):
            by_entry |= dict.fromkeys((entry.key for entry in entries), check(each, entries))
    points = {}
    left_out = []
    for row, student in listing.people:
        grade = by_entry.get(student.key)
        if obstacle := _obstacle(sheet, column, row, student, grade, overwrite):
            left_out.append(obstacle)
        elif grade:
            points[row.line] = show_points(grade.points)
    left_out += [
        LeftOut(matching.students[key], "Handed in work, but has no row of their own in the sheet.")
        for key in matching.unmatched
    ]
    return Filled(column, points, tuple(left_out), matching.listed)


def only_changes(sheet: Sheet, filled: Filled) -> Filled:
    """Without the grades that the sheet already has."""
    changes = {
        row.line: points
        for row, _ in sheet.listing.people
        if (points := filled.points.get(row.line)) and not _holds(row, filled.column, points)
    }
    return replace(filled, points=changes)


def in_blocks(filled: Sequence[Filled]) -> list[list[Filled]]:
    """Share the grades out, so that each block has one in every cell. The largest comes first.

    Students with grades in the same columns go together, or columns with grades for the same
    students. The way with fewer blocks is taken, so there are never more than columns.
    """
    columns_of, same_rows, same_columns = defaultdict(list), defaultdict(list), defaultdict(list)
    for place, each in enumerate(filled):
        for line in each.points:
            columns_of[line].append(place)
        if each.points:
            same_rows[frozenset(each.points)].append(each)
    for line, places in columns_of.items():
        same_columns[*places].append(line)
    blocks = list(same_rows.values())
    if len(same_columns) < len(blocks):
        blocks = [
            [replace(filled[p], points={n: filled[p].points[n] for n in lines}) for p in places]
            for places, lines in same_columns.items()
        ]
    return sorted(blocks, key=lambda block: -len(block) * len(block[0].points))


def filled_rows(sheet: Sheet, filled: Sequence[Filled]) -> Iterator[list[str]]:
    """One block as a sheet to upload, with its header."""
    ours = {each.column.index: each.points for each in filled}
    kept = sorted({*sheet.labels, *ours})
    header = tuple(cell.strip() for cell in sheet.table.header)  # an LMS wants its exact headings
    above = (header, *(row.cells for row in sheet.preamble))
    yield from filter(any, ([cells[n] for n in kept] for cells in above))
    mark = _decimal_mark(sheet)
    for row, _ in sheet.listing.people:
        new = {n: points[row.line] for n, points in ours.items() if row.line in points}
        if new:
            yield [new[n].replace(".", mark) if n in new else _label(row.cells[n]) for n in kept]


def _holds(row: Row, column: Column, points: str) -> bool:
    return show_points(read_number(row.get(column.index))) == points


def _obstacle(
    sheet: Sheet,
    column: Column,
    row: Row,
    student: Student,
    grade: SheetGrade | None,
    overwrite: bool,
) -> LeftOut | None:
    existing = row.get(column.index)
    if heading(existing) in _EXCUSED:
        return LeftOut(student, "Excused, or not assigned this work.", needs_a_person=False)
    if grade is None:
        return LeftOut(student, "No hand-in is known to be theirs.", needs_a_person=False)
    if grade.points is None:
        return LeftOut(student, grade.why_not)
    ours = show_points(grade.points)
    if _holds(row, column, ours):
        return None
    if row.line in sheet.locked:
        return LeftOut(student, "The grade is locked in the LMS.")
    if existing.strip("-") and heading(existing) not in _NO_GRADE and not overwrite:
        return LeftOut(student, f"Already has {existing}; --replace writes {ours} over it.")
    return None


def _decimal_mark(sheet: Sheet) -> str:
    for row in sheet.table.rows:
        for cell in row.cells[min(column.index for column in sheet.columns) :]:
            if found := re.fullmatch(r"\d+([.,])\d\d?", cell.strip()):
                return found[1]
    maxima = " ".join(sheet.table.header[column.index] for column in sheet.columns)
    return "," if re.search(r": ?\d+,\d", maxima) else "."


def _label(cell: str) -> str:
    """Guard a name, so that a spreadsheet opening the sheet does not run it as a formula."""
    return cell if cell == "-" or read_number(cell) is not None else as_text(cell)
