"""`triage settle`: list the causes of doubt, and decide on one for every student at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.commands.opening import open_gradebook
from autograder.gradebook import settlements
from autograder.gradebook.causes import Cause
from autograder.model.grade import Decision
from autograder.model.submission import Status
from autograder.publish import publish


@dataclass(frozen=True, slots=True)
class Listing:
    causes: list[Cause]
    pending: int  # students who are not graded with the current tests, so their doubts are unknown


def list_causes(course: Path, out: Path | None) -> Listing:
    with open_gradebook(course, out) as book:
        return Listing(book.causes(), book.statuses()[Status.PENDING])


def settle(
    course: Path,
    out: Path | None,
    cause: str,
    decision: Decision | None,
    *,
    students: Sequence[str],
    reason: str,
    by: str,
) -> tuple[settlements.Changed, list[Cause]]:
    """With no `decision`, undo. Returns what changed, and the causes that are open afterwards."""
    with open_gradebook(course, out) as book:
        keys = [book.students.find(student) for student in students]
        if decision is None:
            changed = settlements.undo(book, cause, by=by, keys=keys)
        else:
            changed = settlements.settle(book, cause, decision, by=by, reason=reason, keys=keys)
        publish(book, book.course, book.folder)
        return changed, [each for each in book.causes() if each.open]
