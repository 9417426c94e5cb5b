"""grades.csv. It holds nothing about the run itself, so that two runs give the same bytes."""

from autograder.intake.table import as_text
from autograder.model.course import Course
from autograder.model.grade import StudentGrade
from autograder.model.storage import show_points

BEFORE = ("student", "status")
AFTER = ("autograded", "late_penalty_percent", "total", "name", "email", "provisional")


def header(course: Course) -> list[str]:
    return [*BEFORE, *column_names(_question_names(course), (*BEFORE, *AFTER), "question_"), *AFTER]


def column_names(names: list[str], fixed: tuple[str, ...], prefix: str) -> list[str]:
    """A name that is also another column's, in any letter case, gets `prefix` in front."""
    taken = {*fixed}
    columns = {}
    for name in sorted(names, key=lambda name: name.casefold() in taken):
        column = name
        while column.casefold() in taken:
            column = f"{prefix}{column}"
        taken.add(column.casefold())
        columns[name] = as_text(column)
    return [columns[name] for name in names]


def row(grade: StudentGrade, course: Course) -> list[str]:
    student = grade.student
    return [
        as_text(student.key),
        grade.status,
        *(show_points(grade.scores[name]) for name in _question_names(course)),
        show_points(grade.autograded),
        show_points(grade.late_share * 100 or None),
        show_points(grade.total),
        as_text(student.name),
        as_text(student.email),
        "yes" if grade.needs_a_person else "",
    ]


def _question_names(course: Course) -> list[str]:
    return [q.name for q in course.questions] + [q.name for q in course.written]
