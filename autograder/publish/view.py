"""What a student is told, decided once. `feedback` renders it as HTML and `text` as plain text.

This is the boundary's last gate: it reads no `staff_` field, and no detail of a hidden case.
"""

import re
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from autograder.model.course import Course
from autograder.model.result import (
    CaseResult,
    CodeError,
    Detail,
    Note,
    QuestionResult,
    Result,
    Verdict,
)
from autograder.model.storage import show_points
from autograder.model.submission import Student

LONGEST_QUOTE = 2000

# Control characters, and those that break a line or turn its direction.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Tone(StrEnum):
    GOOD = "good"
    PARTIAL = "partial"
    BAD = "bad"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Score:
    earned: Fraction | None
    points: Fraction

    def __str__(self) -> str:
        return f"{show_points(self.earned) or '?'} / {show_points(self.points)}"

    @property
    def tone(self) -> Tone:
        if self.earned is None:
            return Tone.UNKNOWN
        if self.earned >= self.points:
            return Tone.GOOD
        return Tone.PARTIAL if self.earned > 0 else Tone.BAD


@dataclass(frozen=True, slots=True)
class Fact:
    label: str
    text: str
    code: bool = False


@dataclass(frozen=True, slots=True)
class CaseView:
    title: str
    hidden: bool
    passed: bool
    verdict: str
    score: Score
    facts: tuple[Fact, ...]


@dataclass(frozen=True, slots=True)
class QuestionView:
    name: str
    score: Score
    facts: tuple[Fact, ...]
    cases: tuple[CaseView, ...] = ()

    @property
    def passed(self) -> bool:
        return all(case.passed for case in self.cases)


@dataclass(frozen=True, slots=True)
class Feedback:
    headline: str
    summary: tuple[str, ...]
    score: Score | None = None
    score_label: str = ""
    questions: tuple[QuestionView, ...] = ()
    notes: tuple[tuple[Fact, ...], ...] = ()


def check_view(result: Result, course: Course, notes: tuple[str, ...] = ()) -> Feedback:
    """A student's own check, which has the public cases only."""
    questions = tuple(question_view(question) for question in result.questions)
    cases = [case for question in questions for case in question.cases]
    passed = sum(case.passed for case in cases)
    headline = f"{passed} of {count(len(cases), 'public case')} passed"
    written = ", ".join(question.name for question in course.written)
    failing = [question.name for question in questions if not question.passed]
    summary = sentences(
        f"Start with {failing[0]}: later questions may depend on it." if failing[1:] else "",
        "This is not your grade: hidden cases remain, and they run only after you hand in.",
        f"A person will mark your written answers ({written})." if written else "",
    )
    return Feedback(headline, summary, questions=questions, notes=note_views(notes, result.notes))


def question_view(question: QuestionResult, score: Score | None = None) -> QuestionView:
    """One question, with the judge's score unless another counts."""
    score = score or Score(question.earned, question.points)
    return QuestionView(question.name, score, _explanation(question), _cases(question))


def note_views(plain: tuple[str, ...], notes: tuple[Note, ...]) -> tuple[tuple[Fact, ...], ...]:
    return tuple(
        labelled(("", note.text)) + _error_facts(note.error) for note in (*map(Note, plain), *notes)
    )


def detail_facts(detail: Detail | None, known: CodeError | None = None) -> tuple[Fact, ...]:
    """What a failed case saw. An error that the reader has just been shown is not repeated."""
    if detail is None:
        return ()
    values = labelled(
        ("Call", detail.call), ("Got", detail.got), ("Expected", detail.expected), code=True
    )
    error = () if detail.error == known else _error_facts(detail.error)
    return labelled(("", detail.message)) + values + error


def printable(text: str) -> str:
    """Spell out the characters that could steer a terminal or disguise a line."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def label(student: Student) -> str:
    """How staff see a student named."""
    return student.key if student.name in ("", student.key) else f"{student.name} ({student.key})"


def _explanation(question: QuestionResult) -> tuple[Fact, ...]:
    notes = list(question.notes)
    if question.stood_in:
        names = " and ".join(question.stood_in)
        notes.append(
            f"We graded this with the reference {names} in place of yours, "
            "so that one error costs you only once."
        )
    if question.all_or_nothing and not question.passed:
        notes.append("This question earns its points only when every case passes.")
    hint = labelled(("Hint", question.hint))
    return _error_facts(question.error) + hint + labelled(*(("Note", note) for note in notes))


def _cases(question: QuestionResult) -> tuple[CaseView, ...]:
    return tuple(_case(case, question) for case in question.cases)


def _case(case: CaseResult, question: QuestionResult) -> CaseView:
    facts = () if case.hidden else detail_facts(case.detail, question.error)
    said = (question.hint, *(fact.text for fact in facts))
    # Advice on a formula would mislead a student whose function never came to exist.
    if case.hint and case.hint not in said and case.verdict is not Verdict.UNDEFINED:
        facts += labelled(("" if case.passed else "Hint", case.hint))
    score = Score(case.earned, case.worth)
    return CaseView(printable(case.title), case.hidden, case.passed, case.verdict, score, facts)


def _error_facts(error: CodeError | None) -> tuple[Fact, ...]:
    if error is None:
        return ()
    parts = (("cell", error.cell), ("line", error.line))
    place = ", ".join(f"{word} {number}" for word, number in parts if number).capitalize()
    line = labelled((place or "Code", error.code.strip()), code=True) or labelled(("Where", place))
    return labelled(("Error", error.message), code=True) + line


def labelled(*pairs: tuple[str, str], code: bool = False) -> tuple[Fact, ...]:
    return tuple(
        Fact(label, printable(_cut(text) if code else text), code) for label, text in pairs if text
    )


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]} [cut short]"


def sentences(*texts: str) -> tuple[str, ...]:
    return tuple(printable(text) for text in texts if text)
