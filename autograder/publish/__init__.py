"""What people read: the grades, each student's feedback and the class report."""

from pathlib import Path

from autograder.model.course import Course
lazy from autograder.gradebook import Gradebook
lazy from autograder.publish.results import Results

GRADES = "grades.csv"
REPORT = "report.html"
FEEDBACK = "feedback"


def publish(book: Gradebook, course: Course, out: Path) -> None:
    """Write the grades, every page and the report."""

    Results(book, course, out).write()
