"""The site's application: the marking pages under each assignment's name, and its own pages."""

import logging
import traceback
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, abort, current_app, g, render_template, request, session
from flask.typing import ResponseReturnValue
from jinja2 import ChoiceLoader, FileSystemLoader
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, SecurityError
from werkzeug.local import LocalProxy

from autograder.config.site import LARGEST_UPLOAD_MB, SITE_FILE
from autograder.errors import TriageError
from autograder.gradebook.attempts import digest_of
from autograder.intake.notebook import Unreadable
from autograder.publish.html import PAGE_GLOBALS, TEMPLATES
from autograder.web.app import LOCAL_HOSTS, guard_form, is_asset, marking_app
from autograder.web.server import arrival
from autograder.web.site import receipts, sign_in, staff, student
from autograder.web.site.access import check_access, identify
from autograder.web.site.context import on_clock, person, served, site
from autograder.web.site.state import Site

_OUR_FAULT = (
    "Something went wrong on our side. Work is handed in only once it has a receipt. "
    "Please try again, and tell the course staff if it goes on."
)
_log = logging.getLogger(__name__)


def create_site_app(shared: Site) -> Flask:
    settings, key = shared.settings, shared.sign_ins.cookie_key()
    app = marking_app("/staff/<assignment>")
    app.extensions.update(site=shared, review_state=LocalProxy(lambda: served().review))
    # A browser takes a cookie with this prefix from no other host, not even one in our domain.
    prefix = "__Host-" if settings.has_tls and not settings.prefix else ""
    app.config.update(
        SECRET_KEY=key,
        TRUSTED_HOSTS=[*LOCAL_HOSTS, *filter(None, [urlsplit(settings.url or "").hostname])],
        APPLICATION_ROOT=settings.prefix or "/",
        SESSION_COOKIE_NAME=f"{prefix}triage-{digest_of(key)[:8]}",  # sites may share a host
        SESSION_COOKIE_SECURE=settings.has_tls,
        SEND_FILE_MAX_AGE_DEFAULT=600,
    )
    jinja: Any = app.jinja_env
    jinja.loader = ChoiceLoader([jinja.loader, FileSystemLoader(TEMPLATES)])
    jinja.globals.update(PAGE_GLOBALS, site=shared, on_clock=on_clock)
    app.url_value_preprocessor(_take_assignment)
    app.url_defaults(_give_assignment)
    app.before_request(_guard)
    app.register_error_handler(Exception, _problem)
    app.add_url_rule("/", "home", lambda: staff.home() if person().role else student.home())
    app.add_url_rule("/sheet", "sheet", staff.sheet)
    for module in (sign_in, student, receipts, staff):
        app.register_blueprint(module.pages)
    if settings.oauth:
        sign_in.add_provider(app, settings.oauth)
    return app


def _take_assignment(endpoint: str | None, values: dict[str, Any] | None) -> None:
    g.arrived, g.person = arrival(request.environ), None
    g.assignment = (values or {}).pop("assignment", "")


def _give_assignment(endpoint: str, values: dict[str, Any]) -> None:
    routes = current_app.url_map
    if "assignment" not in values and routes.is_endpoint_expecting(endpoint, "assignment"):
        values["assignment"] = g.assignment


def _guard() -> None:
    if site().settings.has_tls and not request.is_secure:
        abort(403, f"Use {site().settings.url}. Its proxy must send X-Forwarded-Proto: https.")
    if is_asset():
        return
    identify()
    if request.routing_exception:
        return
    check_access()
    is_staff = bool(g.person and g.person.role)
    most_mb = LARGEST_UPLOAD_MB if is_staff else site().settings.upload_mb
    request.max_content_length = most_mb * 2**20
    guard_form()
    if is_staff:
        session["marker"] = site().people.signature(g.person)
        if g.assignment and session.get("trail_of") != g.assignment:
            session.update(trail=[], trail_of=g.assignment)  # its numbers are one gradebook's


def _problem(error: Exception) -> ResponseReturnValue:
    if isinstance(error, SecurityError):
        advice = f"This site is not served under that name. Set `url` in {SITE_FILE}."
        return advice, 400, {"Content-Type": "text/plain"}
    if isinstance(error, RequestEntityTooLarge):
        problem, status = _too_large(), 413
    elif isinstance(error, HTTPException):
        problem, status = error.description or "", error.code or 500
    elif isinstance(error, TriageError | Unreadable) and g.person and g.person.role:
        problem, status = str(error), 503
    else:  # our own messages name files and tests, which are not for students
        _log.error("%r failed.\n%s", request.path, traceback.format_exc())
        problem, status = _OUR_FAULT, 500
    page = "site/sign_in.html" if status == 401 else "site/problem.html"
    return render_template(page, problem=problem), status


def _too_large() -> str:
    return (
        f"That is more than the limit of {(request.max_content_length or 0) // 2**20} MB, so "
        "nothing was handed in. Clear the notebook's outputs, leave out data files, and try again."
    )
