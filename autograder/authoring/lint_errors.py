"""An author's mistakes are gathered, so that one build shows them all."""

from collections.abc import Iterable, Sequence

from autograder.config import Config
from autograder.errors import CourseError

SHOWN = 20


class Leak(CourseError):
    """A mistake by which students would get a solution, a hidden case or a staff file."""

    question = ""

    @classmethod
    def of(cls, lint_error: CourseError, question: str = "") -> Leak:
        leak = cls(lint_error.where, lint_error.problem, lint_error.remedy)
        leak.question = question
        return leak


class LintErrors(CourseError):
    """Several errors as one. Its fields are the first one's, and its text lists them all."""

    def __init__(self, lint_errors: Sequence[CourseError]) -> None:
        super().__init__(lint_errors[0].where, lint_errors[0].problem, lint_errors[0].remedy)
        self.lint_errors = lint_errors

    def __str__(self) -> str:
        if len(self.lint_errors) == 1:
            return super().__str__()
        lines = [f"- {lint_error}" for lint_error in self.lint_errors[:SHOWN]]
        more = (
            [f"and {len(self.lint_errors) - SHOWN} more"] if len(self.lint_errors) > SHOWN else []
        )
        return "\n".join([f"{len(self.lint_errors)} things need fixing.", *lines, *more])


def stop_at(lint_errors: Iterable[CourseError]) -> None:
    if found := list(lint_errors):
        raise LintErrors(found)


def tolerated(config: Config, lint_errors: Iterable[CourseError]) -> tuple[CourseError, ...]:
    """Stop at any of these, unless the course is adopted: its class still has to be graded."""
    found = tuple(lint_errors)
    if not config.adopted:
        stop_at(found)
    return found


def as_notes(lint_errors: Iterable[CourseError]) -> list[str]:
    """One note for each problem, however many cells have it. Leaks are told separately."""
    places: dict[str, list[str]] = {}
    for lint_error in lint_errors:
        if not isinstance(lint_error, Leak):
            places.setdefault(lint_error.problem, []).append(lint_error.where)
    return [
        f"{first}{f' and {len(rest)} more' if rest else ''}: {problem}"
        for problem, (first, *rest) in places.items()
    ]
