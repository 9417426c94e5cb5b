"""One self-contained page for one student."""

from autograder.model.course import Course
from autograder.model.grade import StudentGrade
from autograder.publish.grade_view import grade_view
from autograder.publish.html import template
from autograder.publish.view import printable


def feedback_page(grade: StudentGrade, course: Course) -> str:
    # The template gets the view and never the grade, so it cannot leak a staff-only field.
    return template("feedback.html").render(
        title=course.title,
        student=printable(grade.student.name or grade.student.key),
        chosen=printable(grade.chosen),
        view=grade_view(grade, course),
    )
