"""The pages that list all that needs a person, and all that has been settled."""

from collections.abc import Sequence

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from autograder.errors import InputError
from autograder.gradebook.causes import find_cause
from autograder.gradebook.strays import Stray
from autograder.web.context import book, explain, page_range, paged
from autograder.web.files import download, preview
from autograder.web.students import matching

_AMENDED = "SELECT student FROM overrides UNION SELECT student FROM extensions ORDER BY 1"

pages = Blueprint("needs", __name__)


@pages.get("/needs")
def listing() -> ResponseReturnValue:
    return needs_page()


@pages.get("/cause")
def cause() -> ResponseReturnValue:
    return cause_page(request.args["id"])


@pages.get("/stray")
def stray() -> ResponseReturnValue:
    return stray_page()


@pages.get("/stray/file")
def stray_file() -> ResponseReturnValue:
    return download(_stray().attempt)


def needs_page(problem: str = "") -> str:
    """One list that is cut into pages: what is open, and then what can be undone."""
    causes = book().causes()
    sections: dict[str, Sequence[object]] = {
        "waiting": [each for each in causes if each.open],
        "people": [student.key for student, _ in book().needs()],
        "strays": [each for each in book().strays() if not each.key],
        "settled": [each for each in causes if not each.open],
        "amended": [key for (key,) in book().db.execute(_AMENDED).fetchall()],
        "actions": [each for each in book().history.actions() if each.undone_by is None],
    }
    shown, total, page = {}, 0, page_range()
    for name, rows in sections.items():
        shown[name] = rows[max(page.start - total, 0) : max(page.stop - total, 0)]
        total += len(rows)
    return render_template(
        "needs.html",
        **shown,
        nobody=not (sections["waiting"] or sections["people"] or sections["strays"]),
        notices=book().notices(),
        everyone=matching(""),
        total=total,
        problem=problem,
    )


def cause_page(wanted: str, problem: str = "") -> str:
    try:
        found = find_cause(book().causes(), wanted)
    except InputError as error:
        abort(404, explain(error))
    students = found.open + found.settled
    return render_template(
        "cause.html", cause=found, students=paged(students), total=len(students), problem=problem
    )


def stray_page(problem: str = "") -> str:
    found = _stray()
    return render_template(
        "stray.html",
        stray=found,
        preview=preview(found.attempt),
        everyone=matching(""),
        problem=problem,
    )


def _stray() -> Stray:
    strays = (each for each in book().strays() if each.id == request.args["stray"])
    return next(strays, None) or abort(404, "That file has been assigned or dismissed.")
