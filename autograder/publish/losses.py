"""Why a student lost points, in words that are the same for everyone with the same cause."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from autograder.gradebook.findings import may_be_ours
from autograder.gradebook.scoring import TOTAL
from autograder.model.finding import Findings
from autograder.model.grade import Mark, StudentGrade
from autograder.model.result import CaseResult, CodeError, QuestionResult, Verdict
from autograder.model.storage import show_points, total

WHOLE = "the total"  # in place of a question's name

_SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")


class Kind(StrEnum):
    SYNTAX = "syntax"
    MISTAKE = "mistake"  # one of the course's catalogue
    ERROR = "error"
    WRONG = "wrong"
    DOUBT = "doubt"
    STAFF = "staff"  # a mark, an override or the late policy


@dataclass(frozen=True, slots=True)
class Reason:
    kind: Kind
    text: str


def losses(
    grade: StudentGrade, maxima: dict[str, Fraction]
) -> Iterator[tuple[str, Reason, Fraction]]:
    """Each place where points went, why, and how many. They add up to all that the total lacks."""
    results = {each.name: each for each in grade.result.questions} if grade.result else {}
    for name, score in grade.scores.items():
        if score is None or score == maxima[name]:
            continue
        if name in grade.overrides:
            reason = Reason(Kind.STAFF, "an override by staff")
        elif name in results:
            reason = _of_question(results[name], grade)
        else:
            reason = _of_mark(grade.marks[name])
        yield name, reason, maxima[name] - score
    if grade.total is not None:
        known = {name: score for name, score in grade.scores.items() if score is not None}
        before = total(known.get(name, maxima[name]) for name in grade.scores)
        if before != grade.total:
            text = "an override by staff" if TOTAL in grade.overrides else "the late penalty"
            yield WHOLE, Reason(Kind.STAFF, text), before - grade.total


def case_reason(case: CaseResult, question: QuestionResult, grade: StudentGrade) -> Reason:
    """What explains the whole question comes first, and otherwise what this case met."""
    if may_be_ours(question.name, grade):
        return Reason(Kind.DOUBT, "a cause that may be ours")
    if _error_name(question.error) in _SYNTAX_ERRORS:
        return Reason(Kind.SYNTAX, "a syntax error")
    if mistake := question.mistake or grade.findings.get(question.name, Findings()).mistake:
        return Reason(Kind.MISTAKE, mistake)
    detail = case.staff_detail or case.detail
    if case.verdict is Verdict.RAISED and (name := _error_name(detail.error if detail else None)):
        return Reason(Kind.ERROR, f"raised {name}")
    if case.verdict is Verdict.UNDEFINED and (name := _error_name(question.error)):
        return Reason(Kind.ERROR, f"not defined, after {name}")
    if case.verdict is Verdict.WRONG and detail and detail.got in ("None", "Ellipsis"):
        return Reason(Kind.WRONG, "gave nothing, as a stub does")
    if case.verdict is Verdict.WRONG:
        return Reason(Kind.WRONG, "wrong, and no known mistake")
    return Reason(Kind.ERROR, case.verdict)


def _of_question(question: QuestionResult, grade: StudentGrade) -> Reason:
    """That of the failed case that is worth the most."""
    failed = (case for case in question.cases if not case.passed)
    return case_reason(max(failed, key=lambda case: case.worth), question, grade)


def _of_mark(mark: Mark) -> Reason:
    if not mark.items:
        return Reason(Kind.STAFF, f"marked {show_points(mark.points)}, with no rubric item")
    return Reason(Kind.STAFF, "marked with: " + "; ".join(item.text for item in mark.items))


def _error_name(error: CodeError | None) -> str:
    name = re.match(r"[\w.]{1,60}", error.message) if error else None
    return name[0] if name else ""
