"""`triage export`: the gradebook into an LMS's own grade sheet."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from autograder.commands.opening import open_gradebook
from autograder.errors import InputError
from autograder.gradebook import Gradebook
from autograder.gradebook.causes import cause_id
from autograder.gradebook.database import FILE_NAME
from autograder.intake.roster import HEADINGS
from autograder.intake.table import read_table
from autograder.model.course import Course
from autograder.model.grade import StudentGrade
from autograder.model.storage import show_points
from autograder.model.submission import Status
from autograder.publish import GRADES, REPORT
from autograder.publish.doubts import one_line
from autograder.publish.files import replacing
from autograder.publish.lms.feedback import write_feedback
from autograder.publish.lms.fill import LeftOut, SheetGrade, fill
from autograder.publish.lms.sheets import Column, Sheet, read_sheet


@dataclass(frozen=True, slots=True)
class Request:
    lms: str
    template: Path
    file: Path
    column: str = ""
    autograded: bool = False
    scale: bool | None = None  # None refuses a sheet with another maximum
    replace: bool = False
    feedback: Path | None = None


@dataclass(frozen=True, slots=True)
class Exported:
    column: str
    grades: int  # with none, no sheet is written
    pages: int
    left_out: tuple[LeftOut, ...]
    notes: tuple[str, ...]

    @property
    def needs_a_person(self) -> bool:
        return not self.grades or any(each.needs_a_person for each in self.left_out)


def export_course(folder: Path, out: Path | None, request: Request) -> Exported:
    with open_gradebook(folder, out) as book:
        return export(book, request)


def export(book: Gradebook, request: Request) -> Exported:
    _check_destinations(book.folder, request)
    sheet = read_sheet(read_table(request.template, HEADINGS), request.lms)
    column = sheet.choose(book.course, request.column)
    factor = _factor(column, book.course, request)
    grades, late = [], 0
    for grade in book.student_grades():
        # A student with no hand-in is skipped, so that their entry cannot take the sheet's row from
        # a hand-in that matches the same person.
        if grade.status is not Status.MISSING or grade.overrides:
            grades.append(_sheet_grade(grade, request.autograded, factor))
            late += bool(grade.late_share)
    filled = fill(sheet, column, grades, replace=request.replace)
    if filled.count:
        with replacing(request.file) as file:
            file.buffer.write(sheet.table.written(filled.rows))
    pages = unplaced = 0
    if request.feedback:
        with replacing(request.feedback) as file:
            pages, unplaced = write_feedback(
                file.buffer, book.student_grades(), book.course, filled.listed
            )
    notes = list(_notes(request, sheet, column, factor, late)) if filled.count else []
    if unplaced:
        notes.append(f"The LMS cannot place {unplaced} of the pages: they are named by student.")
    header = sheet.table.header[column.index].strip()
    return Exported(header, filled.count, pages, filled.left_out, tuple(notes))


def _check_destinations(results: Path, request: Request) -> None:
    taken = [request.template, *(results / name for name in (FILE_NAME, GRADES, REPORT))]
    for path in filter(None, (request.file, request.feedback)):
        if path.resolve() in (other.resolve() for other in taken):
            raise InputError(str(path), "That would overwrite a file in use.", "Give a new name.")
        if not path.parent.is_dir():
            raise InputError(str(path.parent), "There is no such folder.", "Check the path.")
        taken.append(path)


def _factor(column: Column, course: Course, request: Request) -> Fraction:
    """What our points are multiplied by."""
    ours = course.autograded_points if request.autograded else course.points
    theirs = column.maximum
    if request.scale:
        if not (theirs and ours):
            problem = "There is no maximum to scale to."
            raise InputError(column.title, problem, "Set one in the LMS, or leave out --scale.")
        return theirs / ours
    fits = theirs is None or show_points(theirs) in (show_points(ours), show_points(course.points))
    if fits or request.scale is False:
        return Fraction(1)
    raise InputError(
        str(request.template),
        f"{column.title} is out of {show_points(theirs)}, but our points are out of "
        f"{show_points(ours)}.",
        "Give --scale to convert them, or --no-scale to write them as they are.",
    )


def _sheet_grade(grade: StudentGrade, autograded: bool, factor: Fraction) -> SheetGrade:
    points = grade.autograded if autograded else grade.total
    if grade.status is Status.PENDING and points is None:
        return SheetGrade(grade.student, None, f"{grade.reason} Run `triage grade`.")
    if grade.needs:
        return SheetGrade(grade.student, None, grade.needs[0])
    for doubt in grade.staff_doubts:
        if doubt.is_open:
            reason = f"{one_line(doubt.cause)} See `triage settle {cause_id(doubt.cause)}`."
            return SheetGrade(grade.student, None, reason)
    if points is not None:
        return SheetGrade(grade.student, points * factor)
    if grade.autograded is None:
        return SheetGrade(grade.student, None, f"{grade.status.capitalize()}: {grade.reason}")
    reason = "Written answers are not marked. Run `triage review`, or give --autograded."
    return SheetGrade(grade.student, None, reason)


def _notes(
    request: Request, sheet: Sheet, column: Column, factor: Fraction, late: int
) -> Iterator[str]:
    if factor != 1:
        yield f"Points were scaled to a maximum of {show_points(column.maximum)}."
    if column.maximum is None:
        yield "The sheet states no maximum, so check that the LMS's is the assignment's."
    if request.autograded and late:
        yield f"Autograded points are before the late penalty, which applies to {late}."
    if len(sheet.columns) > 1:
        yield "Other columns are as in the template: upload before anyone grades in them."
    if request.lms == "gradescope":
        yield "Gradescope has no upload for this sheet. To post grades, export to your LMS."
