"""What people read: the grades, each student's feedback and the class report."""

from pathlib import Path
from typing import TYPE_CHECKING

from autograder.model.course import Course

if TYPE_CHECKING:
    from autograder.gradebook import Gradebook

GRADES = "grades.csv"
REPORT = "report.html"
FEEDBACK = "feedback"


def publish(book: Gradebook, course: Course, out: Path) -> None:
    """Write the grades, every page and the report."""
    # Imported here because `triage check` needs this room's text, and none of its pages.
    from autograder.publish.results import Results

    Results(book, course, out).write()
