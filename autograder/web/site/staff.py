"""The staff's pages that only the site has: the term, release, and the queue of regrades."""

import csv
from io import StringIO
from threading import Lock

from flask import Blueprint, abort, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from autograder.commands.term_sheet import write_sheet
from autograder.errors import InputError
from autograder.publish import GRADES
from autograder.publish.grades import header, row
from autograder.publish.view import count
from autograder.site.regrades import LONGEST_TEXT, Regrade, check_text
from autograder.web.context import (
    book,
    explain,
    marker,
    paged,
    review_state,
    typed_number,
    typed_text,
)
from autograder.web.files import attachment
from autograder.web.site.context import assignment, person, served, site

pages = Blueprint("staff", __name__, url_prefix="/staff/<assignment>")

_answering = Lock()  # an answer goes into two files, so no transaction covers it


def home() -> str:
    return render_template("site/term.html")


def sheet() -> ResponseReturnValue:
    text = StringIO()
    write_sheet(site().term, text)
    return attachment("term.csv", text.getvalue().encode())


@pages.get("/grades")
def grades() -> ResponseReturnValue:
    text, course = StringIO(), book().course
    rows = (row(grade, course) for grade in book().student_grades(results=False))
    csv.writer(text).writerows([header(course), *rows])
    return attachment(f"{course.name}-{GRADES}", text.getvalue().encode())


@pages.get("/release")
def release_page() -> ResponseReturnValue:
    return render_template(
        "site/release.html",
        unfinished=_unfinished(),
        history=site().releases.history(assignment().name),
    )


@pages.post("/release")
def release() -> ResponseReturnValue:
    if (unfinished := _unfinished()) and not (person().is_instructor and "anyway" in request.form):
        abort(409, f"It is not released. {' '.join(unfinished)}")
    site().releases.set(assignment().name, True, marker())
    flash("Released.")
    return redirect(url_for(".release_page"), 303)


@pages.post("/withdraw")
def withdraw() -> ResponseReturnValue:
    site().releases.set(assignment().name, False, marker())
    flash("The release is taken back.")
    return redirect(url_for(".release_page"), 303)


@pages.get("/regrades")
def regrades() -> ResponseReturnValue:
    return _regrades_page()


@pages.post("/regrades")
def answer() -> ResponseReturnValue:
    try:
        with _answering:
            found = site().regrades.find(request.form.get("number", 0, int), assignment().name)
            _answer(found or abort(404, "There is no such request."))
    except InputError as error:
        return _regrades_page(explain(error)), 409
    review_state().publisher.request(book())
    flash("The answer is sent.")
    return redirect(url_for(".regrades"), 303)


def _answer(regrade: Regrade) -> None:
    if regrade.answer:
        problem = f"{regrade.by} has already answered that request."
        raise InputError(regrade.question, problem, "Yours is not sent.")
    text, question = typed_text("answer"), regrade.question
    check_text(text, "The answer")
    with book().transaction():
        if key := book().members.row_of(regrade.student):
            book().note(key, f"Answered the regrade of {question}: {text}", marker())
            if typed_text("points"):
                points, seen = typed_number("points"), request.form["seen"]
                book().override(key, question, points, text, marker(), seen)
    site().regrades.answer(regrade, text, marker())


def _regrades_page(problem: str = "") -> str:
    waiting = site().regrades.waiting(assignment().name)
    rows = [(each, book().members.row_of(each.student)) for each in paged(waiting)]
    return render_template(
        "site/regrades.html",
        requests=[(each, key and book().student_grade(key)) for each, key in rows],
        total=len(waiting),
        longest=LONGEST_TEXT,
        problem=problem,
    )


def _unfinished() -> list[str]:
    """Why it may be too early to release."""
    served().file_hand_ins(site().people)
    due, outstanding = assignment().late.due, book().outstanding()
    waiting = {student.key for student, _ in outstanding.needs}
    waiting |= {
        each.student.key
        for cause in outstanding.causes
        for each in cause.affected
        if each.doubt.is_open
    }
    unmarked = book().unmarked()
    reasons = {
        "The deadline has not passed.": due and due > g.arrived,
        f"Still to be marked: {count(unmarked, 'written answer')}.": unmarked,
        f"Still to be graded or looked at: {count(len(waiting), 'student')}.": waiting,
    }
    return [reason for reason, holds in reasons.items() if holds]
