"""A result as Gradescope's results.json.

Students resubmit at will. So what they see at once is the early result, which owes nothing to a
hidden case or the reference. The rest of each score waits until grades are published.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from autograder.authoring.gradescope_failure import Results, failure
from autograder.model.course import Course
from autograder.model.result import QuestionResult, Result
from autograder.model.submission import Status
from autograder.publish.text import notes_text, question_text
from autograder.publish.view import note_views, question_view, sentences


def graded(result: Result, course: Course, notes: tuple[str, ...] = ()) -> Results:
    if result.earned is None:
        return failure(result.staff_failure)
    hidden = any(case.hidden for question in course.questions for case in question.cases)
    summary = sentences(
        "Hidden cases count too. You will see them when grades are published." if hidden else "",
        "A person will mark your written answers." if course.written else "",
    )
    pairs = zip(result.early, result.questions, strict=True)
    tests = [test for early, question in pairs for test in _tests(early, question)]
    return {
        "score": float(result.earned),
        "output": "\n".join([*summary, notes_text(note_views(notes, result.notes))]).strip(),
        "output_format": "text",
        "tests": tests,
        "stdout_visibility": "hidden",
        "extra_data": {"status": Status.GRADED},
    }


def for_staff(result: Result) -> str:
    """For standard output, which only staff see. A hidden test could hide the total for good."""
    return "".join(f"Needs a person: {d.question}: {d.cause}\n" for d in result.staff_doubts)


def _tests(early: QuestionResult, question: QuestionResult) -> Iterator[Results]:
    name, is_all_public = question.name, len(early.cases) == len(question.cases)
    # An all-or-nothing question's points wait until all its cases are known to pass.
    is_scored = not question.all_or_nothing or (is_all_public and early.passed)
    earned, points = (early.earned, early.points) if is_scored else (Fraction(0), Fraction(0))
    if early.cases or is_all_public:
        test = _test(name if is_all_public else f"{name}: public cases", early, "visible")
        yield test | (_score(earned, points) if is_scored else {})
    if not (is_all_public and early.passed):
        title = f"{name}: {'second chances' if is_all_public else 'hidden cases'}"
        # Public cases are listed again only if a second chance could have changed them.
        is_settled = early.passed and all(case.passed or case.hidden for case in question.cases)
        cases = tuple(case for case in question.cases if case.hidden or not is_settled)
        test = _test(title, replace(question, cases=cases), "after_published")
        yield test | _score(question.earned - earned, question.points - points)


def _score(earned: Fraction, points: Fraction) -> Results:
    return {"score": float(earned), "max_score": float(points)}


def _test(name: str, shown: QuestionResult, visibility: str) -> Results:
    return {
        "name": name,
        "status": "passed" if shown.passed else "failed",
        "output": question_text(question_view(shown)),
        "output_format": "text",
        "visibility": visibility,
    }
