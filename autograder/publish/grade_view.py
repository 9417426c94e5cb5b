"""What a student is told once their work is in the gradebook: the whole grade, or why not."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from autograder.gradebook.findings import may_be_ours
from autograder.gradebook.scoring import TOTAL
from autograder.model.course import Course, WrittenQuestion
from autograder.model.finding import Credit, Findings
from autograder.model.grade import StudentGrade
from autograder.model.result import QuestionResult, Result
from autograder.model.storage import show_points
from autograder.model.submission import Status
from autograder.publish.findings import place_facts, with_findings
from autograder.publish.view import (
    STAFF_WILL_LOOK,
    Fact,
    Feedback,
    QuestionView,
    Score,
    Tone,
    count,
    doubted_view,
    labelled,
    note_views,
    ordinary_view,
    sentences,
)

_NOT_A_ZERO = "This is not a zero."
_NO_SCORE = {
    Status.PENDING: ("We have your work", "Your scores will appear here once it is."),
    Status.MISSING: (
        "We have nothing from you yet",
        "If you did hand something in, or need more time, please tell the course staff.",
    ),
    Status.AMBIGUOUS: (
        "We could not tell which notebook to grade",
        f"{_NOT_A_ZERO} Please tell the course staff which one you meant.",
    ),
    Status.SET_ASIDE: (
        "This hand-in is not graded",
        "If it is yours, please tell the course staff.",
    ),
    Status.GRADER_FAILED: (
        "Something went wrong on our side",
        f"{_NOT_A_ZERO} The course staff can see the problem and will grade your work again.",
    ),
}
_UNREADABLE = (
    "We could not grade what you handed in",
    f"{_NOT_A_ZERO} Please ask the course staff how to hand in your saved notebook.",
)


def grade_view(grade: StudentGrade, course: Course) -> Feedback:
    """Everything that counts for one student: code, marks, overrides and lateness."""
    result = grade.result or Result()
    judged = {question.name: question for question in result.questions}
    questions = (
        *(_scored(q.name, q.points, judged.get(q.name), grade) for q in course.questions),
        *(_marked(question, grade) for question in course.written),
    )
    notes = note_views(grade.notes, result.notes)
    known = tuple(question for question in questions if question.score.earned is not None)
    shown = questions if grade.status is Status.GRADED else known
    if grade.total is not None or grade.autograded is not None:
        score, label = _leading_score(grade, course)
        summary = sentences(grade.reason, _about_doubts(grade), *_about_total(grade))
        return Feedback(_headline(questions), summary, score, label, shown, notes)
    headline, advice = _NO_SCORE.get(grade.status, _UNREADABLE)
    summary = sentences(grade.reason, advice, grade.lateness)
    return Feedback(headline, summary, questions=shown, notes=notes)


def _scored(
    name: str, points: Fraction, judged: QuestionResult | None, grade: StudentGrade
) -> QuestionView:
    score = Score(grade.scores.get(name), points, name in grade.provisional)
    facts = _override(name, grade)
    if judged is None:
        return QuestionView(name, score, facts)
    if name in grade.awards:
        text = f"The course staff gave full points for this question. {grade.awards[name]}"
        facts += labelled(("Adjusted", text))
    if score.provisional:
        facts += labelled(("Note", STAFF_WILL_LOOK))
    if credit := grade.credits.get(name):
        facts += _credit(credit, judged, is_replaced=name in {*grade.overrides, *grade.awards})
    if may_be_ours(name, grade):
        view = doubted_view(judged)
        return replace(view, score=score, facts=facts + view.facts)
    findings = grade.findings.get(name, Findings())
    view = ordinary_view(with_findings(judged, findings))
    return replace(view, score=score, facts=facts + place_facts(findings) + view.facts)


def _credit(credit: Credit, judged: QuestionResult, *, is_replaced: bool) -> tuple[Fact, ...]:
    raised = ""
    if credit.points and credit.points > judged.earned and not is_replaced:
        points = show_points(min(credit.points, judged.points))
        raised = (
            f"The course staff raised this score from {show_points(judged.earned)} to {points}."
        )
    return labelled(("Adjusted", raised), ("Comment", credit.comment))


def _marked(question: WrittenQuestion, grade: StudentGrade) -> QuestionView:
    score = Score(grade.scores.get(question.name), question.points)
    facts = _override(question.name, grade)
    if mark := grade.marks.get(question.name):
        items = ((_signed(item.points), item.text) for item in mark.items)
        facts += labelled(*items, ("Comment", mark.comment))
    return QuestionView(question.name, score, facts)


def _signed(points: Fraction) -> str:
    return ("+" if points > 0 else "") + show_points(points)


def _override(name: str, grade: StudentGrade) -> tuple[Fact, ...]:
    override = grade.overrides.get(name)
    if override is None:
        return ()
    text = f"The course staff set this score to {show_points(override.points)}: {override.reason}"
    return labelled(("Adjusted", text))


def _leading_score(grade: StudentGrade, course: Course) -> tuple[Score, str]:
    provisional = bool(grade.provisional)
    if grade.total is not None:
        return Score(grade.total, course.points, provisional), "Total"
    return Score(grade.autograded, course.autograded_points, provisional), "Your code"


def _headline(questions: tuple[QuestionView, ...]) -> str:
    if any(question.score.provisional for question in questions):
        return "The course staff will look at your score"
    known = [question for question in questions if question.score.earned is not None]
    full = sum(question.score.tone is Tone.GOOD for question in known)
    so_far = "" if len(known) == len(questions) else " graded so far"
    if not full:
        return "Here is how each question went" if known else "Your grade"
    if full == len(known):
        return f"Full marks on every question{so_far}. Well done"
    return f"Full marks on {full} of the {len(known)} questions{so_far}"


def _about_doubts(grade: StudentGrade) -> str:
    if not grade.provisional:
        return ""
    names = ", ".join(grade.provisional)
    return (
        f"Points were lost on {names}, and the cause may be on our side."
        " You do not need to do anything."
    )


def _about_total(grade: StudentGrade) -> Iterator[str]:
    """Sentences that explain why the total is not simply the sum of the questions' scores."""
    if override := grade.overrides.get(TOTAL):
        yield f"The course staff set your total: {override.reason}"
        return
    scores = [score for score in grade.scores.values() if score is not None]
    if unmarked := len(grade.scores) - len(scores):
        yield f"Your total will follow once we have marked {count(unmarked, 'written answer')}."
    yield grade.lateness
    if grade.late_share and grade.total is None:
        yield "The scores on this page are before the late penalty."
    elif grade.late_share and grade.total is not None:
        before = sum(scores, Fraction(0))
        penalty = show_points(before - grade.total)
        yield f"You earned {show_points(before)} points, and the penalty takes off {penalty}."
