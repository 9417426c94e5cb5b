"""A student's view as plain text, for a terminal or for another system's results file."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from autograder.publish.view import CaseView, Fact, Feedback, QuestionView, Tone

LABEL_WIDTH = 10


@dataclass(frozen=True, slots=True)
class Line:
    text: str = ""
    tone: Tone | None = None
    heading: bool = False


def check_lines(feedback: Feedback) -> Iterator[Line]:
    """Counts of cases and no points, since public points are not a grade. The verdict is last."""
    for question in feedback.questions:
        passed = sum(case.passed for case in question.cases)
        tally = f"{passed} of {len(question.cases)} passed" if question.cases else "no public cases"
        yield Line(f"{question.name}: {tally}", heading=True)
        yield from _question_lines(question, "  ", points=False)
        yield Line()
    if feedback.notes:
        yield Line("Notes", heading=True)
        yield from _note_lines(feedback.notes, "  ")
        yield Line()
    yield Line(f"{feedback.headline}.", heading=True)
    yield from map(Line, feedback.summary)


def question_text(question: QuestionView) -> str:
    """Everything under one question's heading."""
    return "\n".join(line.text for line in _question_lines(question, "", points=True))


def notes_text(notes: Iterable[tuple[Fact, ...]]) -> str:
    return "\n".join(line.text for line in _note_lines(notes, ""))


def _question_lines(question: QuestionView, indent: str, *, points: bool) -> Iterator[Line]:
    yield from _fact_lines(question.facts, indent)
    for case in question.cases:
        tone = Tone.GOOD if case.passed else Tone.UNKNOWN if question.in_doubt else Tone.BAD
        yield Line(indent + _case_text(case, points), tone)
        yield from _fact_lines(case.facts, indent + " " * 6)


def _case_text(case: CaseView, points: bool) -> str:
    remarks = [
        *(["hidden"] if case.hidden else []),
        *([] if case.passed else [case.verdict]),
        *([str(case.score)] if points else []),
    ]
    ending = f" ({', '.join(remarks)})" if remarks else ""
    return f"{'ok  ' if case.passed else 'FAIL'}  {case.title}{ending}"


def _note_lines(notes: Iterable[tuple[Fact, ...]], indent: str) -> Iterator[Line]:
    for note in notes:
        yield from _fact_lines(note[:1], indent)
        yield from _fact_lines(note[1:], indent + "  ")


def _fact_lines(facts: Iterable[Fact], indent: str) -> Iterator[Line]:
    """A fact's later lines start with a bar, so that quoted text cannot pass for a verdict."""
    for fact in facts:
        label = f"{fact.label}: ".ljust(LABEL_WIDTH) if fact.label else ""
        first, *rest = fact.text.split("\n")
        yield Line(f"{indent}{label}{first}")
        yield from (Line(f"{indent}{'| '.rjust(len(label))}{line}") for line in rest)
