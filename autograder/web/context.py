"""What a page's code needs from the request: the gradebook, the marker and the form."""

from fractions import Fraction

from flask import abort, current_app, g, request, session

from autograder.errors import InputError
from autograder.gradebook import Gradebook
from autograder.gradebook.marks_entry import Marks
from autograder.gradebook.rubric import Rubric
from autograder.intake.table import read_number
from autograder.publish.view import label
from autograder.web.state import ReviewState

PAGE = 50  # rows of a list


def review_state() -> ReviewState:
    shared: ReviewState = current_app.extensions["review_state"]
    return shared


def book() -> Gradebook:
    if "book" not in g:
        g.book = review_state().open()
    opened: Gradebook = g.book
    return opened


def marker() -> str:
    return str(session["marker"])


def asked_rubric() -> Rubric:
    """The rubric of the written question that the address names."""
    rubrics = Marks(book()).questions
    return rubrics.get(request.args["question"]) or abort(404, "There is no such question.")


def name_of(key: str) -> str:
    student = book().students.get(key)
    return label(student) if student else key


def page_range() -> range:
    start = max(request.args.get("start", 0, type=int), 0)
    return range(start, start + PAGE)


def paged[T](rows: list[T]) -> list[T]:
    return rows[page_range().start : page_range().stop]


def typed_number(field: str) -> Fraction:
    text = request.form.get(field, "")
    number = read_number(text)
    if number is None:
        raise InputError(field, f"“{text[:40]}” is not a number.", "Write it as 4 or 3.5.")
    return number


def typed_text(field: str) -> str:
    return request.form.get(field, "").replace("\r\n", "\n").strip()


def explain(error: InputError) -> str:
    """The error without its place, which is obvious when it is shown beside its form."""
    return f"{error.problem} {error.remedy}"
