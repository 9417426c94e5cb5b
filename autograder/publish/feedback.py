"""One self-contained page for one student."""

from autograder.model.course import Course
from autograder.model.standing import Standing
from autograder.publish.html import template
from autograder.publish.standing_view import standing_view
from autograder.publish.view import printable


def feedback_page(standing: Standing, course: Course) -> str:
    # The template gets the view and never the standing, so it has nothing of staff's to leak.
    return template("feedback.html").render(
        title=course.title,
        student=printable(standing.student.name or standing.student.key),
        chosen=printable(standing.chosen),
        view=standing_view(standing, course),
    )
