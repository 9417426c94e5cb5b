"""Why a student lost points, in words that are the same for everyone with the same cause."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from autograder.gradebook.findings import may_be_ours
from autograder.gradebook.scoring import TOTAL
from autograder.model.finding import Findings
from autograder.model.grade import Mark, StudentGrade
from autograder.model.result import CaseResult, CodeError, QuestionResult, Verdict
from autograder.model.storage import show_points, total

WHOLE = "the total"  # in place of a question's name

_SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")


@dataclass(frozen=True, slots=True)
class Reason:
    text: str
    is_mistake: bool = False  # the text is then its name in the course's catalogue


SYNTAX = Reason("a syntax error")


def losses(
    grade: StudentGrade, maxima: dict[str, Fraction]
) -> Iterator[tuple[str, Reason, Fraction]]:
    """Each place where points went, why, and how many. They add up to all that the total lacks."""
    results = {each.name: each for each in grade.result.questions} if grade.result else {}
    for name, score in grade.scores.items():
        if score is None or score == maxima[name]:
            continue
        if name in grade.overrides:
            reason = Reason("an override by staff")
        elif name in results:
            reason = _of_question(results[name], grade)
        else:
            reason = _of_mark(grade.marks[name])
        yield name, reason, maxima[name] - score
    if grade.total is not None:
        before = total(maxima[name] if s is None else s for name, s in grade.scores.items())
        if before != grade.total:
            text = "an override by staff" if TOTAL in grade.overrides else "the late penalty"
            yield WHOLE, Reason(text), before - grade.total


def case_reason(case: CaseResult, question: QuestionResult, grade: StudentGrade) -> Reason:
    """What explains the whole question comes first, and otherwise what this case met."""
    if may_be_ours(question.name, grade):
        return Reason("a cause that may be ours")
    if _error_name(question.error) in _SYNTAX_ERRORS:
        return SYNTAX
    if mistake := question.mistake or grade.findings.get(question.name, Findings()).mistake:
        return Reason(mistake, is_mistake=True)
    detail = case.staff_detail or case.detail
    if case.verdict is Verdict.RAISED and (name := _error_name(detail.error if detail else None)):
        return Reason(f"raised {name}")
    if case.verdict is Verdict.UNDEFINED and (name := _error_name(question.error)):
        return Reason(f"not defined, after {name}")
    if case.verdict is Verdict.WRONG and detail and detail.got in ("None", "Ellipsis"):
        return Reason("gave nothing, as a stub does")
    if case.verdict is Verdict.WRONG:
        return Reason("wrong, and no known mistake")
    return Reason(case.verdict)


def _of_question(question: QuestionResult, grade: StudentGrade) -> Reason:
    """That of the case that lost the most."""
    worst = max(question.cases, key=lambda case: (case.worth - case.earned, not case.passed))
    return case_reason(worst, question, grade)


def _of_mark(mark: Mark) -> Reason:
    if not mark.items:
        return Reason(f"marked {show_points(mark.points)}, with no rubric item")
    return Reason("marked with: " + "; ".join(item.text for item in mark.items))


def _error_name(error: CodeError | None) -> str:
    name = re.match(r"[\w.]{1,60}", error.message) if error else None
    return name[0] if name else ""
