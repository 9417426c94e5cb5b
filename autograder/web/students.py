"""The list of students, and the page with one student's work and staff's decisions on it."""

import re

from anyascii import anyascii
from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from autograder.gradebook.attempts import Attempt
from autograder.gradebook.causes import cause_digest
from autograder.gradebook.marks_entry import Marks
from autograder.model.storage import load
from autograder.model.submission import Student
from autograder.publish.grade_view import grade_view
from autograder.web.context import book, paged
from autograder.web.files import download, preview

pages = Blueprint("students", __name__)


@pages.get("/students")
def listing() -> ResponseReturnValue:
    wanted = request.args.get("find", "").strip()
    found = [student.key for student in matching(wanted)]
    if wanted and len(found) == 1:
        return redirect(url_for(".student", key=found[0]))
    return render_template(
        "students.html",
        grades=map(book().student_grade, paged(found)),
        wanted=wanted,
        total=len(found),
    )


@pages.get("/student")
def student() -> ResponseReturnValue:
    return student_page(asked_key())


@pages.get("/file")
def file() -> ResponseReturnValue:
    return download(_attempt(asked_key()))


def asked_key() -> str:
    key = request.args["key"]
    return key if book().students.get(key) else abort(404, "There is no such student.")


def matching(wanted: str) -> list[Student]:
    """Match words in any order: one LMS writes "Lovelace, Ada" and the next "Ada Lovelace"."""
    words = _plain(wanted.replace(",", " ")).split()
    if wanted and not words:
        return []

    def matches(each: Student) -> bool:
        known = _plain(" ".join((each.key, each.name, each.email, *each.ids)))
        return all(word in known for word in words)

    rows = book().db.execute("SELECT student FROM students ORDER BY key").fetchall()
    everyone = [load(stored, Student) for (stored,) in rows]
    return list(filter(matches, everyone)) if words else everyone


def student_page(key: str, problem: str = "") -> str:
    grade, counting = book().student_grade(key), book().store.counting(key)
    shown = _attempt(key) if "attempt" in request.args else counting
    results = grade.result.questions if grade.result else ()
    return render_template(
        "student.html",
        grade=grade,
        view=grade_view(grade, book().course),
        doubted=[(cause_digest(doubt.cause), doubt) for doubt in grade.staff_doubts],
        results={question.name: question for question in results},
        written={each.question: each for each in Marks(book()).of_student(key)},
        shown=shown,
        preview=shown
        and preview(shown, book().facts(key).submission if shown == counting else None),
        problem=problem,
    )


def _plain(text: str) -> str:
    """As it would be typed on any keyboard, and without the punctuation that people leave out."""
    return re.sub(r"[^\w\s]", "", anyascii(text)).casefold()


def _attempt(key: str) -> Attempt:
    number = request.args.get("attempt", type=int)
    attempts = (attempt for attempt in book().store.attempts(key) if attempt.id == number)
    return next(attempts, None) or abort(404, "There is no such attempt.")
