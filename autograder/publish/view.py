"""What a student is told, decided once. `feedback` renders it as HTML and `text` as plain text.

Every result reaches its student through this module, so it reads no `staff_` field and no detail of
a hidden case.
"""

import re
from dataclasses import dataclass, replace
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

STAFF_WILL_LOOK = (
    "This score is provisional. The cause of the lost points may be on our side, and the course"
    " staff will look at it."
)
TELL_THE_STAFF = (
    "The checker's sandbox may be the cause of this, and not your code. If it works in Jupyter,"
    " please tell the course staff."
)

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
    provisional: bool = False  # staff have yet to look at a doubt about it

    def __str__(self) -> str:
        return f"{show_points(self.earned) or '?'} / {show_points(self.points)}"

    @property
    def tone(self) -> Tone:
        if self.earned is None or self.provisional:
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
    in_doubt: bool = False  # its failed cases may be our fault, so they are not shown as mistakes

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


def check_view(
    result: Result, course: Course, notes: tuple[str, ...] = (), *, handed_in: bool = False
) -> Feedback:
    """A student's own check, or the site's first results. Both have the public cases only."""
    questions = tuple(
        doubted_view(question, labelled(("Note", TELL_THE_STAFF)))
        if question.in_doubt
        else ordinary_view(question)
        for question in result.questions
    )
    cases = [case for question in questions for case in question.cases]
    passed = sum(case.passed for case in cases)
    headline = f"{passed} of {count(len(cases), 'public case')} passed"
    written = ", ".join(question.name for question in course.written)
    failing = [
        question.name for question in questions if not (question.passed or question.in_doubt)
    ]
    when = "you will see them with your grade" if handed_in else "they run only after you hand in"
    summary = sentences(
        f"Start with {failing[0]}: later questions may depend on it." if failing[1:] else "",
        f"This is not your grade: hidden cases remain, and {when}.",
        f"A person will mark your written answers ({written})." if written else "",
    )
    return Feedback(headline, summary, questions=questions, notes=note_views(notes, result.notes))


def question_view(question: QuestionResult) -> QuestionView:
    """One question as the judge left it, before staff have decided anything."""
    if not question.in_doubt:
        return ordinary_view(question)
    view = doubted_view(question, labelled(("Note", STAFF_WILL_LOOK)))
    return replace(view, score=replace(view.score, provisional=True))


def ordinary_view(question: QuestionResult) -> QuestionView:
    """A question with all of its hints and advice."""
    score = Score(question.earned, question.points)
    return QuestionView(question.name, score, _explanation(question), _cases(question))


def doubted_view(question: QuestionResult, opening: tuple[Fact, ...] = ()) -> QuestionView:
    """A question whose loss may be our fault: what happened is shown, but no hint or advice."""
    score = Score(question.earned, question.points)
    cases = tuple(_doubted_case(case, question) for case in question.cases)
    facts = opening + error_facts(question.error)
    return QuestionView(question.name, score, facts, cases, in_doubt=True)


def note_views(plain: tuple[str, ...], notes: tuple[Note, ...]) -> tuple[tuple[Fact, ...], ...]:
    return tuple(
        labelled(("", note.text)) + error_facts(note.error) for note in (*map(Note, plain), *notes)
    )


def detail_facts(detail: Detail | None, known: CodeError | None = None) -> tuple[Fact, ...]:
    """What a failed case saw. An error that the reader has just been shown is not repeated."""
    if detail is None:
        return ()
    values = labelled(
        ("Call", detail.call), ("Got", detail.got), ("Expected", detail.expected), code=True
    )
    error = () if detail.error == known else error_facts(detail.error)
    return labelled(("", detail.message)) + values + error


def place_of(error: CodeError) -> str:
    """Such as "Cell 7, line 2". Empty when neither is known."""
    parts = (("cell", error.cell), ("line", error.line))
    return ", ".join(f"{word} {number}" for word, number in parts if number).capitalize()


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
        *others, last = question.stood_in
        names = f"{', '.join(others)} and {last}" if others else last
        notes.append(
            f"We graded this with the reference solution's {names} in place of yours, "
            "so that one error costs you only once."
        )
    if question.all_or_nothing and not question.passed:
        notes.append("This question earns its points only when every case passes.")
    hint = labelled(("Hint", question.hint))
    return error_facts(question.error) + hint + labelled(*(("Note", note) for note in notes))


def _cases(question: QuestionResult) -> tuple[CaseView, ...]:
    return tuple(_case(case, question) for case in question.cases)


def _case(case: CaseResult, question: QuestionResult) -> CaseView:
    facts = () if case.hidden else detail_facts(case.detail, question.error)
    said = (question.hint, *(fact.text for fact in facts))
    # Advice on a formula would mislead a student whose function never came to exist.
    if case.hint and case.hint not in said and case.verdict is not Verdict.UNDEFINED:
        facts += labelled(("" if case.passed else "General advice", case.hint))
    score = Score(case.earned, case.worth)
    return CaseView(printable(case.title), case.hidden, case.passed, case.verdict, score, facts)


def _doubted_case(case: CaseResult, question: QuestionResult) -> CaseView:
    if case.passed:
        return _case(case, question)
    detail = case.detail and replace(case.detail, message="")
    view = _case(replace(case, hint="", detail=detail), question)
    return replace(view, verdict="did not pass here")


def error_facts(error: CodeError | None) -> tuple[Fact, ...]:
    if error is None:
        return ()
    place = place_of(error)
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
