"""What the judge decided about one submission.

Students may see every field except those whose names start with `staff_`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from autograder.model.finding import Findings
from autograder.model.storage import total
from autograder.model.trace import Trace


class Verdict(StrEnum):
    PASSED = "passed"
    PARTLY_RIGHT = "partly right"  # a test cell that ends in a number below its points
    WRONG = "wrong"
    RAISED = "raised an error"
    TIMED_OUT = "timed out"
    OVER_LIMIT = "over a limit"  # memory, disk, processes or the size of a value
    CRASHED = "crashed"
    UNDEFINED = "not defined"


def points_for(cases: Iterable[tuple[Verdict, Fraction]], all_or_nothing: bool) -> Fraction:
    """A question's points, from each case's verdict and what it earned."""
    pairs = [*cases]
    if all_or_nothing and any(v not in (Verdict.PASSED, Verdict.PARTLY_RIGHT) for v, _ in pairs):
        return Fraction(0)
    return total(earned for _, earned in pairs)


@dataclass(frozen=True, slots=True)
class CodeError:
    message: str  # such as "SyntaxError: expected ':'"
    cell: int | None = None  # from 1, counting cells of every kind
    line: int | None = None
    code: str = ""  # that line


@dataclass(frozen=True, slots=True)
class Detail:
    message: str = ""  # the failed assertion's sentence
    call: str = ""
    got: str = ""
    expected: str = ""
    error: CodeError | None = None


@dataclass(frozen=True, slots=True)
class CaseResult:
    title: str
    hidden: bool
    verdict: Verdict
    worth: Fraction
    hint: str = ""  # staff-written, for this verdict
    detail: Detail | None = None  # only ever for a failed public case
    staff_detail: Detail | None = None
    staff_trace: Trace | None = None  # only when the task asks for it
    credit: Fraction = Fraction(0)  # when it is partly right

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASSED

    @property
    def earned(self) -> Fraction:
        return self.worth if self.passed else self.credit


@dataclass(frozen=True, slots=True)
class QuestionResult:
    name: str
    cases: tuple[CaseResult, ...]
    all_or_nothing: bool = False
    error: CodeError | None = None  # the first real error behind the lost points
    mistake: str = ""  # its name in the catalogue
    hint: str = ""  # the mistake's hint, or else what is known, such as a wrong shape
    stood_in: tuple[str, ...] = ()  # names whose reference values replaced the student's
    notes: tuple[str, ...] = ()
    in_doubt: bool = False  # the Result has a Doubt about this question
    staff_signature: str = ""  # equal for equal wrong outputs that match no mistake

    @property
    def passed(self) -> bool:
        return all(case.passed for case in self.cases)

    @property
    def points(self) -> Fraction:
        return total(case.worth for case in self.cases)

    @property
    def earned(self) -> Fraction:
        return points_for(((c.verdict, c.earned) for c in self.cases), self.all_or_nothing)


@dataclass(frozen=True, slots=True)
class Note:
    """Something skipped, cut short or supplied while the notebook ran."""

    text: str
    error: CodeError | None = None


@dataclass(frozen=True, slots=True)
class Doubt:
    """A question lost points, and the cause may be ours. The score stands until a person looks."""

    question: str
    cause: str  # a sentence, in the same words for every student with the same cause
    where: CodeError | None = None  # in this student's notebook
    forbidden: bool = False  # no loss of ours, but a use of something that the course forbids


@dataclass(frozen=True, slots=True)
class Result:
    """With a `staff_failure` there are no questions: the score is unknown, not zero."""

    questions: tuple[QuestionResult, ...] = ()
    notes: tuple[Note, ...] = ()
    staff_failure: str = ""
    staff_doubts: tuple[Doubt, ...] = ()
    # The public cases, owing nothing to a hidden one or the reference. Only if the task asks.
    early: tuple[QuestionResult, ...] = ()
    findings: Findings | None = None  # the whole answer to a task that asks for a search

    @property
    def earned(self) -> Fraction | None:
        if self.staff_failure:
            return None
        return total(question.earned for question in self.questions)

    @property
    def questions_losing_points(self) -> set[str]:
        return {question.name for question in self.questions if question.earned < question.points}

    def question(self, name: str) -> QuestionResult:
        return next(question for question in self.questions if question.name == name)
