"""A result as Gradescope's results.json.

Students resubmit at will, so until grades are published nothing may depend on a hidden case.
"""

from collections.abc import Iterator
from dataclasses import replace

from autograder.authoring.gradescope_failure import Results, failure, staff_only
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
    tests = [test for question in result.questions for test in _tests(question)]
    return {
        "score": float(result.earned),
        "output": "\n".join([*summary, notes_text(note_views(notes, result.notes))]).strip(),
        "output_format": "text",
        "tests": tests
        + staff_only("Needs a person", "\n".join(d.cause for d in result.staff_doubts)),
        "extra_data": {"status": Status.GRADED},
    }


def _tests(question: QuestionResult) -> Iterator[Results]:
    public = tuple(case for case in question.cases if not case.hidden)
    if public == question.cases:
        yield _scored(question.name, question, question, "visible")
        return
    shown = QuestionResult(question.name, public)
    if not shown.passed:
        shown = replace(shown, error=question.error)
    name = f"{question.name}: public cases"
    if public and question.all_or_nothing:  # so its points wait for the hidden cases
        yield _test(name, shown, "visible")
    elif public:
        yield _scored(name, shown, shown, "visible")
    rest = replace(question, cases=tuple(case for case in question.cases if case.hidden))
    counted = question if question.all_or_nothing else rest
    yield _scored(f"{question.name}: hidden cases", rest, counted, "after_published")


def _scored(name: str, shown: QuestionResult, counted: QuestionResult, visibility: str) -> Results:
    return _test(name, shown, visibility) | {
        "status": "passed" if counted.passed else "failed",
        "score": float(counted.earned),
        "max_score": float(counted.points),
    }


def _test(name: str, shown: QuestionResult, visibility: str) -> Results:
    return {
        "name": name,
        "status": "passed" if shown.passed else "failed",
        "output": question_text(question_view(shown)),
        "output_format": "text",
        "visibility": visibility,
    }
