"""How doubts are worded for staff, in the terminal, the report and the review pages alike."""

from collections import Counter
from collections.abc import Iterable, Sequence

from autograder.gradebook.causes import Affected, cause_id
from autograder.model.grade import Decision, StudentDoubt, StudentGrade
from autograder.model.result import CodeError
from autograder.publish.view import count, place_of, printable

LONGEST_PLACE = 300  # characters
OTHER_REMEDY = (
    "Or fix the cause (add the package to `requirements`, add the file, raise the limit)"
    " and run `triage grade` again."
)
DECIDED = {Decision.KEEP: "scores kept", Decision.AWARD: "full points awarded"}


def one_line(text: str) -> str:
    """Text that may come from a notebook, unable to start a line or steer a terminal."""
    return printable(" ".join(text.split()))


def unsettled(grade: StudentGrade) -> list[str]:
    """Every reason why a grade needs a person."""
    doubts = (
        f"In doubt: {', '.join(doubt.questions)}. {one_line(doubt.cause)}"
        f" See `triage settle {cause_id(doubt.cause)}`."
        for doubt in grade.open_doubts
    )
    return [*grade.needs, *doubts]


def questions_of(affected: Sequence[Affected]) -> str:
    """The questions in doubt, each with its number of students unless everyone has them all."""
    counts = Counter(name for each in affected for name in each.doubt.questions)
    if set(counts.values()) == {len(affected)}:
        return ", ".join(counts)
    return ", ".join(f"{name} ({number:,})" for name, number in counts.most_common())


def decisions_of(affected: Iterable[Affected]) -> str:
    """Such as "full points awarded for 78 students, scores kept for 2 students"."""
    counts = Counter(each.doubt.settlement.decision for each in affected if each.doubt.settlement)
    return ", ".join(
        f"{DECIDED[kind]} for {count(n, 'student')}" for kind, n in counts.most_common()
    )


def places_of(doubt: StudentDoubt) -> list[str]:
    """Where the cause shows in one student's notebook."""
    return [_place(error) for error in doubt.places]


def _place(error: CodeError) -> str:
    text = one_line(": ".join(filter(None, (place_of(error), error.code.strip() or error.message))))
    return text if len(text) <= LONGEST_PLACE else f"{text[:LONGEST_PLACE]} [cut short]"
