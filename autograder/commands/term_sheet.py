"""`triage sheet`: a row for each student of a term, and a column for each assignment."""

import csv
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from autograder.commands.export import check_destinations
from autograder.commands.opening import open_gradebook, with_gradebooks
from autograder.config.term import Term
from autograder.intake.roster import current_roster
from autograder.intake.table import as_text, check_csv_name
from autograder.model.grade import StudentGrade
from autograder.model.storage import show_points
from autograder.model.submission import Status, Student
from autograder.publish.files import replacing
from autograder.publish.grades import column_names

BEFORE = ("student", "name", "email")
AFTER = ("slip_days_left", "provisional")


@dataclass(frozen=True, slots=True)
class Written:
    students: int
    provisional: int  # students with a total that waits for a person
    ungraded: tuple[str, ...]  # assignments with no gradebook yet


@dataclass(slots=True)
class _Row:
    student: Student
    totals: dict[str, str] = field(default_factory=dict)
    slip_days: int = 0
    provisional: list[str] = field(default_factory=list)

    def add(self, assignment: str, grade: StudentGrade) -> None:
        self.totals[assignment] = show_points(grade.total)
        self.slip_days += grade.slip_days
        if grade.needs_a_person:
            self.provisional.append(assignment)


def save_sheet(term: Term, path: Path) -> Written:
    check_csv_name(path)
    check_destinations([path], [term.roster], [each.results for each in term.assignments])
    with replacing(path) as file:
        return write_sheet(term, file)


def write_sheet(term: Term, file: TextIO) -> Written:
    """Each cell is the `total` of that assignment's grades.csv."""
    roster = current_roster(term.roster) if term.roster else ()
    listed = {student.key: _Row(student) for student in roster}
    others: dict[str, _Row] = {}
    graded = with_gradebooks(term)
    for assignment in graded:
        with open_gradebook(assignment.folder, None) as book:
            for grade in book.student_grades(results=False):
                for key in book.members.on_roster(grade.student.key):
                    if key in listed:
                        listed[key].add(assignment.name, grade)
                    elif grade.status is not Status.SET_ASIDE:
                        others.setdefault(key, _Row(grade.student)).add(assignment.name, grade)
    names = [each.name for each in term.assignments]
    sheet, rows = csv.writer(file), sorted((listed | others).items())
    sheet.writerow([*BEFORE, *column_names(names, (*BEFORE, *AFTER), "assignment_"), *AFTER])
    for key, row in rows:
        sheet.writerow(
            [
                *map(as_text, (key, row.student.name, row.student.email)),
                *(row.totals.get(name, "") for name in names),
                term.slip_days - row.slip_days if term.slip_days else "",
                as_text(", ".join(row.provisional)),
            ]
        )
    ungraded = tuple(each.name for each in term.assignments if each not in graded)
    return Written(len(rows), sum(bool(row.provisional) for _, row in rows), ungraded)
