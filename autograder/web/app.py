"""The marking pages as an application, and what guards them under `triage review`.

Every address starts with a secret. It is not swapped for a cookie, because a browser sends a
host's cookies to all of its ports. The Host check stops DNS rebinding, and a form counts only with
its own token and from our own origin. `triage serve` puts sign-in in place of the secret.
"""

import getpass
import sqlite3
from collections.abc import Iterable
from datetime import datetime
from hmac import compare_digest
from importlib.resources import files
from secrets import token_urlsafe
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import shift_path_info

from flask import (
    Flask,
    Response,
    abort,
    g,
    redirect,
    render_template,
    request,
    send_file,
    send_from_directory,
    session,
    url_for,
)
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined
from werkzeug.exceptions import Forbidden, HTTPException, SecurityError

from autograder.config.site import LARGEST_UPLOAD_MB
from autograder.errors import TriageError
from autograder.gradebook.policy import local, show_time
from autograder.intake.notebook import Unreadable
from autograder.model.storage import show_points
from autograder.publish.doubts import DECIDED, OTHER_REMEDY
from autograder.publish.html import DOUBT_FILTERS, LOOK, code_marks, template
from autograder.publish.view import count, detail_facts, error_facts
from autograder.web import (
    cells,
    comparing,
    decisions,
    groups,
    marking,
    needs,
    prose,
    rubrics,
    students,
)
from autograder.web.context import book, name_of, page_range, review_state, typed_text
from autograder.web.files import files_of
from autograder.web.state import ReviewState

LONGEST_NAME = 60
LOCAL_HOSTS = ("127.0.0.1", "localhost", "[::1]")
MARKING_PAGES = tuple(
    module.pages for module in (marking, rubrics, needs, students, decisions, groups, comparing)
)

# MathJax writes styles as it goes. They can load nothing, because every source is limited too.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; font-src 'self'; "
    "img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def marking_app(prefix: str = "") -> Flask:
    """The pages with nothing to guard them. Add a guard, and the extension `review_state`."""
    app = Flask(__name__)
    app.config.update(SESSION_COOKIE_SAMESITE="Lax", MAX_CONTENT_LENGTH=LARGEST_UPLOAD_MB * 2**20)
    _set_up_templates(app)
    app.after_request(_add_headers)
    app.after_request(_confirm_draft)
    app.teardown_request(_close_book)
    app.add_url_rule("/look.css", "look", lambda: send_file(LOOK))
    app.add_url_rule("/mathjax/<path:name>", "mathjax", _mathjax)
    app.add_url_rule("/preference", "preference", _preference, methods=["POST"])
    app.add_url_rule(f"{prefix}/published", "published", lambda: render_template("published.html"))
    for pages in MARKING_PAGES:
        app.register_blueprint(pages, url_prefix=prefix)
    return app


def create_app(shared: ReviewState, secret: str) -> Flask:
    app = marking_app()
    app.extensions["review_state"] = shared
    app.config.update(
        SECRET_KEY=token_urlsafe(),
        TRUSTED_HOSTS=LOCAL_HOSTS,
        APPLICATION_ROOT=f"/{secret}",
        SEND_FILE_MAX_AGE_DEFAULT=86_400,  # each run has its own addresses
    )
    app.before_request(_guard)
    for kind in (HTTPException, TriageError, Unreadable, sqlite3.OperationalError):
        app.register_error_handler(kind, _problem)
    app.add_url_rule("/marker", "marker", _marker, methods=["GET", "POST"])
    app.wsgi_app = _behind(secret, app.wsgi_app)  # type: ignore[method-assign, assignment]
    return app


def _behind(secret: str, inner: WSGIApplication) -> WSGIApplication:
    def outer(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if _same(shift_path_info(environ) or "", secret):
            return inner(environ, start)
        refusal = Forbidden("Use the address that `triage review` printed. Each run has a new one.")
        return refusal(environ, start)

    return outer


def _same(given: str, wanted: str) -> bool:
    return compare_digest(given.encode(), wanted.encode())


def is_asset() -> bool:
    return request.endpoint in ("static", "look", "mathjax")


def guard_form() -> None:
    if "csrf" not in session:
        session.update(csrf=token_urlsafe(), seat=token_urlsafe(8), names=False, by_name=False)
    if request.method == "POST":
        ours = request.origin in (None, request.host_url.rstrip("/"))
        if not (ours and _same(request.form.get("csrf", ""), session["csrf"])):
            abort(403, "That form is not from this page. Nothing was changed.")


def _guard() -> ResponseReturnValue | None:
    if request.routing_exception or is_asset():
        return None
    guard_form()
    if "marker" not in session and request.endpoint != "marker":
        return redirect(url_for("marker"))
    return None


def _add_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _confirm_draft(response: Response) -> Response:
    """The browser keeps what was typed in a form until a page tells it that the form was saved."""
    if response.status_code == 303 and request.method == "POST" and "draft" in request.form:
        session["saved_draft"] = request.form["draft"]
    return response


def _mathjax(name: str) -> Response:
    return send_from_directory(str(files("mathjax") / "static" / "mathjax" / "es5"), name)


def _close_book(_: BaseException | None) -> None:
    if "book" in g:
        g.pop("book").close()


def _problem(error: Exception) -> ResponseReturnValue:
    if isinstance(error, SecurityError):
        return error.get_response()
    if isinstance(error, HTTPException):
        return render_template("problem.html", problem=error.description), error.code or 500
    return render_template("problem.html", problem=str(error)), 503


def _marker() -> ResponseReturnValue:
    if name := typed_text("name")[:LONGEST_NAME]:
        session["marker"] = name
        return redirect(url_for("marking.overview"), 303)
    name = session.get("marker") or getpass.getuser()
    return render_template("marker.html", name=name, course=book().course, longest=LONGEST_NAME)


def _preference() -> ResponseReturnValue:
    for name in {"names", "by_name"} & request.form.keys():
        session[name] = not session[name]
    back = request.referrer or ""
    return redirect(back if back.startswith(request.root_url) else request.root_url, 303)


def _when(moment: datetime) -> str:
    """On the course's clock, as deadlines are."""
    return show_time(local(moment, book().policy))


def _set_up_templates(app: Flask) -> None:
    jinja: Any = app.jinja_env
    jinja.undefined = StrictUndefined
    jinja.trim_blocks = jinja.lstrip_blocks = True
    jinja.globals.update(
        site=None,
        book=book,
        files_of=files_of,
        review_state=review_state,
        name_of=name_of,
        other_remedy=OTHER_REMEDY,
        decided_words=DECIDED,
        page_range=page_range,
        parts=template("parts.html").module,
    )
    jinja.filters.update(DOUBT_FILTERS, code_marks=code_marks, error_facts=error_facts)
    jinja.filters.update(
        points=show_points,
        count=count,
        detail_facts=detail_facts,
        prose=prose.render,
        rendered=cells.rendered,
        when=_when,
    )
