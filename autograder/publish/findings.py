"""Each thing that a student is told of a lost question, for their page and for findings.csv."""

from collections.abc import Iterator
from dataclasses import replace

from autograder.feedback.symptoms import ERRORS
from autograder.gradebook.findings import may_be_ours
from autograder.intake.table import as_text
from autograder.model.finding import Findings
from autograder.model.grade import StudentGrade
from autograder.model.result import QuestionResult, Verdict
from autograder.publish.view import Fact, labelled, printable

FINDINGS = "findings.csv"
HEADER = ("student", "question", "kind", "cell", "line", "text")

_Row = tuple[str, int | None, int | None, str]


def with_findings(question: QuestionResult, findings: Findings) -> QuestionResult:
    """A pattern says more than a symptom in the outputs, and less than a known mistake."""
    if findings.mistake:
        return replace(question, mistake=findings.mistake, hint=findings.hint)
    if findings.pattern and not question.mistake:
        return replace(question, hint=findings.pattern)
    return question


def place_facts(findings: Findings) -> tuple[Fact, ...]:
    lines = ((f"Line {spot.line}", spot.code) for spot in findings.spots)
    return labelled(("Where to look", findings.place)) + labelled(*lines, code=True)


def rows(grade: StudentGrade) -> Iterator[tuple[object, ...]]:
    for question in grade.result.questions if grade.result else ():
        if not question.passed:
            for kind, cell, line, text in _said(question, grade):
                labels = as_text(grade.student.key), as_text(question.name)
                yield *labels, kind, cell, line, as_text(printable(text))


def _said(question: QuestionResult, grade: StudentGrade) -> Iterator[_Row]:
    if error := question.error:
        yield "error", error.cell, error.line, error.message
    if may_be_ours(question.name, grade):
        return
    findings = grade.findings.get(question.name, Findings())
    if hint := (told := with_findings(question, findings)).hint:
        kind = "mistake" if told.mistake else "error" if hint in ERRORS else "pattern"
        yield kind, None, None, hint
    for spot in findings.spots:
        yield "place", spot.cell, spot.line, findings.place
    advice = (
        c.hint for c in question.cases if c.verdict not in (Verdict.PASSED, Verdict.UNDEFINED)
    )
    for text in filter(None, dict.fromkeys(advice)):
        yield "general", None, None, text
