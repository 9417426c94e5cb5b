"""Open a course's gradebook, for the commands that come after grading."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.authoring.build import ensure_built
from autograder.config import load_config
from autograder.config.term import Assignment, Term
from autograder.gradebook import Gradebook
from autograder.gradebook.database import FILE_NAME
from autograder.gradebook.enrol import follow_roster
from autograder.publish import publish
from autograder.publish.in_step import settings_changed


@contextmanager
def open_gradebook(course: Path, out: Path | None) -> Iterator[Gradebook]:
    """An edit to the course's term takes effect here, in the published files too."""
    config = load_config(course)
    with Gradebook.open(out or config.results, ensure_built(config).course, config.late) as book:
        follow_roster(book)
        if settings_changed(book):
            publish(book, book.course, book.folder)
        yield book


def with_gradebooks(term: Term) -> list[Assignment]:
    """The assignments that have begun to be graded."""
    return [each for each in term.assignments if (each.results / FILE_NAME).exists()]
