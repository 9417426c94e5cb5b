"""What staff decide about a student, a stray file or a cause of doubt.

The same forms are on several pages. Each names its page in its address, and leads back to it.
"""

from collections.abc import Callable
from functools import wraps

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from autograder.commands import batch
from autograder.config.dates import parse_moment
from autograder.errors import InputError
from autograder.gradebook import choices, settlements
from autograder.gradebook.causes import Cause, find_cause
from autograder.gradebook.policy import show_time, zone_of
from autograder.gradebook.scoring import read_override
from autograder.gradebook.undo import undo as undo_action
from autograder.model.grade import Decision
from autograder.model.submission import Upload
from autograder.publish.doubts import DECIDED
from autograder.publish.view import count
from autograder.web.context import book, explain, marker, name_of, review_state, typed_text
from autograder.web.needs import cause_page, needs_page, stray_page
from autograder.web.students import asked_key, matching, student_page

pages = Blueprint("decisions", __name__)


def _decision(decide: Callable[[], str]) -> Callable[[], ResponseReturnValue]:
    """Serve a function that changes the gradebook and says what it did."""

    @pages.route(f"/{decide.__name__}", methods=["GET", "POST"])
    @wraps(decide)
    def view() -> ResponseReturnValue:
        if request.method != "POST":  # a refused form leaves this address in the browser
            return redirect(_way_back())
        try:
            flash(decide())
        except InputError as error:
            return _page_of_the_form(explain(error)), 409
        finally:  # a choice stands even if the grader could not start
            review_state().publisher.request(book())
        return redirect(_way_back(), 303)

    return view


@_decision
def override() -> str:
    key, seen = asked_key(), request.form["seen"]
    if target := request.form.get("remove"):
        book().remove_override(key, target, marker(), seen)
        return "The override is removed."
    target = request.form["target"]
    points = read_override(target, typed_text("points"))
    book().override(key, target, points, typed_text("reason"), marker(), seen)
    return "The override is saved."


@_decision
def extend() -> str:
    key = asked_key()
    with book().transaction():
        own = book().extensions.own(key)
        if request.form["seen"] != (own.until.isoformat() if own else ""):
            problem = "This student's extension changed while your page was open."
            raise InputError(key, problem, "Nothing was changed. Look again.")
        if "remove" in request.form:
            book().remove_extension(key, marker())
            return "The extension is removed."
        try:
            until = parse_moment(typed_text("until"), zone_of(book().policy))
        except ValueError as error:
            raise InputError(key, str(error), "Nothing was changed.") from error
        return f"Extended to {show_time(book().extend(key, until, '', marker()))}."


@_decision
def choose() -> str:
    keys = choices.choose(
        book(),
        asked_key(),
        by=marker(),
        attempt=request.form.get("attempt", type=int),
        prefer=request.form.get("path", ""),
        seen=request.form["seen"],
    )
    return _regraded(keys)


@_decision
def attach() -> str:
    file = request.files["repaired"]
    upload = Upload(file.filename or "", file.read())
    keys = choices.attach(book(), asked_key(), upload, by=marker(), seen=request.form["seen"])
    return _regraded(keys)


@_decision
def regrade() -> str:
    return _regraded([asked_key()])


@_decision
def assign() -> str:
    wanted, stray = typed_text("student"), request.args["stray"]
    keys = book().students.called(wanted) or [each.key for each in matching(wanted)]
    if not wanted or len(keys) != 1:
        problem = f"“{wanted[:80]}” matches {count(len(keys) if wanted else 0, 'student')}."
        raise InputError(wanted, problem, "Choose one from the list.")
    _regraded(choices.assign(book(), stray, keys[0], by=marker()))
    return f"It is now the work of {name_of(keys[0])}."


@_decision
def dismiss() -> str:
    choices.dismiss(book(), request.args["stray"], by=marker())
    return "Dismissed."


@_decision
def take_back() -> str:
    number = request.form.get("action", type=int) or abort(400, "There is no such action.")
    _regraded(undo_action(book(), number, by=marker()))
    return "Undone."


@_decision
def settle() -> str:
    """For the student in the address, or else for everyone under the cause."""
    action, wanted, key = request.form["action"], request.args["cause"], request.args.get("key")
    if action not in (*Decision, "undo"):
        abort(400, "There is no such action.")
    keys = [key] if key else []
    with book().transaction():
        _check_seen(find_cause(book().causes(), wanted), key)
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


def _regraded(keys: list[str]) -> str:
    batch.regrade(book(), review_state().executor(), keys)
    return "Regraded."


def _page_of_the_form(problem: str) -> str:
    match request.args.get("page"):
        case "student":
            return student_page(asked_key(), problem)
        case "cause":
            return cause_page(request.args["cause"], problem)
        case "stray":
            return stray_page(problem)
    return needs_page(problem)


def _way_back() -> str:
    page, key, start = (request.args.get(name) for name in ("page", "key", "start"))
    if page == "student" and key and book().students.get(key):  # an undo can remove a student
        return url_for("students.student", key=key)
    if page == "cause":
        return url_for("needs.cause", id=request.args["cause"], start=start)
    return url_for("needs.listing", start=start)
