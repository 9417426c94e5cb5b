"""`triage export`: the gradebook into an LMS's own grade sheet."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from pathlib import Path

from autograder.commands.opening import open_gradebook
from autograder.errors import InputError
from autograder.gradebook import Gradebook
from autograder.gradebook.database import FILE_NAME
from autograder.gradebook.policy import kindest
from autograder.gradebook.scoring import TOTAL
from autograder.intake.roster import HEADINGS
from autograder.intake.table import check_csv_name, read_table
from autograder.model.course import Course
from autograder.model.grade import StudentGrade
from autograder.model.storage import show_points
from autograder.model.submission import Status, Student
from autograder.publish import GRADES, REPORT
from autograder.publish.doubts import unsettled
from autograder.publish.files import replacing
from autograder.publish.lms.feedback import write_feedback
from autograder.publish.lms.fill import Filled, LeftOut, SheetGrade, fill, filled_rows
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
    columns: tuple[str, ...]
    grades: int  # with none, no sheet is written
    pages: int
    left_out: tuple[LeftOut, ...]
    notes: tuple[str, ...]
    waiting: tuple[str, ...]  # what needs a person, but is about no one student
    files: tuple[Path, ...]
    unchanged: int = 0  # a term's grades that are not written, as the template has them

    @property
    def needs_a_person(self) -> bool:
        held = any(each.needs_a_person for each in self.left_out)
        return not (self.grades or self.unchanged) or held or bool(self.waiting)


def export_course(folder: Path, out: Path | None, request: Request) -> Exported:
    with open_gradebook(folder, out) as book:
        return export(book, request)


def export(book: Gradebook, request: Request) -> Exported:
    sheet = open_template(request, [book.folder])
    column = sheet.choose(book.course, request.column)
    filled = fill_column(book, sheet, column, request)
    files = (request.file,) if filled.points else ()
    if files:
        write_block(sheet, [filled], request.file)
    notes = [*sheet_notes(sheet, [filled] if files else [], request), *filled.notes]
    pages = unplaced = 0
    if request.feedback:
        with replacing(request.feedback) as file:
            participants = filled.listed if sheet.by_participant else {}
            pages, unplaced = write_feedback(
                file.buffer, book.student_grades(), book.course, participants
            )
    if unplaced:
        notes.append(f"The LMS cannot place {unplaced} of the pages: they are named by student.")
    headers, grades = (sheet.headers([column]),), len(filled.points)
    return Exported(headers, grades, pages, filled.left_out, tuple(notes), waiting_in(book), files)


def open_template(request: Request, results: list[Path], roster: Path | None = None) -> Sheet:
    check_csv_name(request.file)
    check_destinations([request.file, request.feedback], [request.template, roster], results)
    return read_sheet(read_table(request.template, HEADINGS), request.lms)


def check_destinations(
    paths: Iterable[Path | None], inputs: Iterable[Path | None], results: list[Path]
) -> None:
    ours = (folder / name for folder in results for name in (FILE_NAME, GRADES, REPORT))
    taken = {path.resolve() for path in (*inputs, *ours) if path}
    for path in filter(None, paths):
        if path.resolve() in taken:
            raise InputError(str(path), "That would overwrite a file in use.", "Give a new name.")
        if not path.parent.is_dir():
            raise InputError(str(path.parent), "There is no such folder.", "Check the path.")
        taken.add(path.resolve())


def fill_column(book: Gradebook, sheet: Sheet, column: Column, request: Request) -> Filled:
    factor = _factor(column, book.course, request)
    grades, late = [], 0
    for grade in book.student_grades(results=False):
        # A student with no hand-in is skipped, so that their entry cannot take the sheet's row from
        # a hand-in that matches the same person.
        absent = grade.status in (Status.MISSING, Status.SET_ASIDE)
        if not absent or grade.overrides or grade.needs_a_person:
            grades.append(_sheet_grade(grade, book.course, request.autograded, factor))
            late += bool(grade.late_share)
    _check_maximum(request, column, grades)
    filled = fill(sheet, column, grades, partial(_checked, book), overwrite=request.replace)
    notes = _column_notes(request, column, factor, late) if filled.points else ()
    return replace(filled, notes=tuple(notes))


def write_block(sheet: Sheet, block: list[Filled], path: Path) -> None:
    with replacing(path) as file:
        file.buffer.write(sheet.table.written(filled_rows(sheet, block)))


def waiting_in(book: Gradebook) -> tuple[str, ...]:
    files = (stray.path for stray in book.strays() if not stray.key)
    return *book.notices(), *(
        f"{path} may be someone's work. See `triage assign`." for path in files
    )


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


def _check_maximum(request: Request, column: Column, grades: list[SheetGrade]) -> None:
    highest = max((grade.points or Fraction(0) for grade in grades), default=Fraction(0))
    if request.lms == "moodle" and column.maximum and round(highest, 2) > column.maximum:
        raise InputError(
            str(request.template),
            f"Moodle would skip a grade of {show_points(highest)}, because its maximum is "
            f"{show_points(column.maximum)}.",
            "Give --scale, or raise the maximum in Moodle and download the worksheet again.",
        )


def _checked(book: Gradebook, grade: SheetGrade, entries: tuple[Student, ...]) -> SheetGrade:
    """Hold a grade back when the template knows of a hand-in, time or draft that we do not."""
    if grade.points is None or not (row := kindest(entries)):
        return grade
    facts = book.facts(grade.student.key)
    known = facts.enrolment.worksheet
    told = replace(facts, enrolment=replace(facts.enrolment, worksheet=row))
    resubmitted = known and known.time and row.time and row.time != known.time
    theirs, ours = book.rules.lateness(told), book.rules.lateness(facts)
    same_penalty = (theirs.share, theirs.slip_days) == (ours.share, ours.slip_days)
    if TOTAL in facts.overrides or (
        same_penalty and not resubmitted and not any(book.rules.needs(told))
    ):
        return grade
    reason = (
        "This worksheet shows a late, draft or newer submission that the grade does not reflect. "
        "Run `triage grade` on a fresh download, with this worksheet as --roster."
    )
    return SheetGrade(grade.student, None, reason)


def _sheet_grade(
    grade: StudentGrade, course: Course, autograded: bool, factor: Fraction
) -> SheetGrade:
    points = grade.autograded if autograded else grade.total
    if grade.status is Status.PENDING and points is None:
        return SheetGrade(grade.student, None, f"{grade.reason} Run `triage grade`.")
    if grade.needs_a_person:
        return SheetGrade(grade.student, None, unsettled(grade)[0])
    if autograded and TOTAL in grade.overrides:
        if grade.total and course.written:
            reason = "Staff set the total, and it is not known how much of it is for the code."
            return SheetGrade(grade.student, None, reason)
        points = grade.total
    if points is not None:
        return SheetGrade(grade.student, points * factor)
    if grade.autograded is None:
        return SheetGrade(grade.student, None, f"{grade.status.capitalize()}: {grade.reason}")
    reason = "Written answers are not marked. Run `triage review`, or give --autograded."
    return SheetGrade(grade.student, None, reason)


def _column_notes(request: Request, column: Column, factor: Fraction, late: int) -> Iterator[str]:
    if factor != 1:
        yield f"Points were scaled to a maximum of {show_points(column.maximum)}."
    if column.maximum is None:
        yield "The sheet states no maximum, so check that the LMS's is the assignment's."
    if request.autograded and late:
        yield f"Autograded points are before the late penalty, which applies to {late}."


def sheet_notes(sheet: Sheet, used: list[Filled], request: Request) -> Iterator[str]:
    yield from sheet.listing.notes
    if not used:
        return
    if {*sheet.labels, *(each.column.index for each in used)} != {*range(len(sheet.table.header))}:
        yield "The template's other grades and comments are left out, so the LMS keeps its own."
    if request.lms == "gradescope":
        yield "Gradescope has no upload for this sheet. To post grades, export to your LMS."
