"""The pages that list who needs a person, and settle a cause of doubt for many students at once."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from autograder.errors import InputError
from autograder.gradebook import settlements
from autograder.gradebook.causes import Cause, find_cause
from autograder.model.grade import Decision
from autograder.publish.doubts import DECIDED
from autograder.publish.view import count
from autograder.web.context import book, explain, marker, paged, review_state, typed_text

pages = Blueprint("needs", __name__)


@pages.get("/needs")
def listing() -> ResponseReturnValue:
    return _listing()


@pages.get("/cause")
def cause() -> ResponseReturnValue:
    try:
        found = find_cause(book().causes(), request.args["id"])
    except InputError as error:
        abort(404, explain(error))
    students = found.open + found.settled
    return render_template("cause.html", cause=found, students=paged(students), total=len(students))


@pages.post("/settle")
def settle() -> ResponseReturnValue:
    """For the student in the form's `key`, or else for everyone under the cause."""
    action, key = request.form["action"], request.form.get("key")
    if action not in (*Decision, "undo"):
        abort(400, "There is no such action.")
    try:
        with book().transaction():
            done = _act(action, request.form["cause"], key)
    except InputError as error:
        return _listing(explain(error)), 409
    review_state().publisher.request(book())
    flash(done)
    return redirect(_page_of_the_form(), 303)


def _page_of_the_form() -> str:
    page, start = request.args.get("page", ""), request.args.get("start")
    if page.startswith("students."):
        return url_for("students.student", key=request.form["key"])
    if page == "needs.cause":
        return url_for(".cause", id=request.form["cause"], start=start)
    return url_for(".listing", start=start)


def _act(action: str, wanted: str, key: str | None) -> str:
    _check_seen(find_cause(book().causes(), wanted), key)
    keys = [key] if key else []
    if action == "undo":
        done, changed = "Open again", settlements.undo(book(), wanted, by=marker(), keys=keys)
    else:
        decision, reason = Decision(action), typed_text("reason")
        done = DECIDED[decision].capitalize()
        changed = settlements.settle(
            book(), wanted, decision, by=marker(), reason=reason, keys=keys
        )
    return f"{done} for {count(len(changed.students), 'student')}."


def _check_seen(cause: Cause, key: str | None) -> None:
    """A button decides only on the students and the work that its page showed."""
    theirs = (each.doubt.version for each in cause.affected if each.student.key == key)
    if request.form.get("seen") != (next(theirs, "") if key else cause.version):
        problem = "The students under that cause changed while your page was open."
        raise InputError(cause.id, problem, "Nothing was changed. Look again, then decide.")


def _listing(problem: str = "") -> str:
    causes, people = book().causes(), book().needs()
    waiting = [each for each in causes if each.open]
    rows = [*waiting, *people, *causes[len(waiting) :]]
    shown = paged(rows)
    return render_template(
        "needs.html",
        waiting=[row for row in shown if isinstance(row, Cause) and row.open],
        people=[row for row in shown if not isinstance(row, Cause)],
        settled=[row for row in shown if isinstance(row, Cause) and not row.open],
        nobody=not (waiting or people),
        unmatched=book().unmatched(),
        total=len(rows),
        problem=problem,
    )
