"""Signing in, by a personal link or through the institution's provider, and signing out."""

import logging
from datetime import timedelta
from typing import Any, NoReturn

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.flask_client import OAuth
from flask import Blueprint, Flask, abort, current_app, g, redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from joserfc.errors import JoseError
from requests import RequestException

from autograder.config.site import Provider
from autograder.site.people import Person
from autograder.site.sign_ins import LINK_PATH
from autograder.web.site.context import site

pages = Blueprint("sign_in", __name__)

_WAIT_SECONDS = 10
_FAILURES = (AuthlibBaseError, JoseError, RequestException)
_log = logging.getLogger(__name__)


def add_provider(app: Flask, provider: Provider) -> None:
    where: dict[str, Any]
    client = {"code_challenge_method": "S256", "default_timeout": _WAIT_SECONDS}
    if provider.issuer:
        client["scope"] = provider.scope or "openid email profile"
        where = {"server_metadata_url": f"{provider.issuer}/.well-known/openid-configuration"}
    else:
        hub = f"{(provider.jupyterhub or '').removesuffix('/hub')}/hub/api"
        client["scope"] = provider.scope or None
        where = {
            "authorize_url": provider.authorize_url or f"{hub}/oauth2/authorize",
            "access_token_url": provider.token_url or f"{hub}/oauth2/token",
            "userinfo_endpoint": provider.user_url or f"{hub}/user",
        }
    if provider.jupyterhub:  # it takes an Authorization header for one of its own tokens
        client["token_endpoint_auth_method"] = "client_secret_post"
    app.extensions["provider"] = OAuth(app).register(
        "provider",
        client_id=provider.client_id,
        client_secret=provider.secret_file.read_text("utf-8-sig").strip(),
        client_kwargs=client,
        **where,
    )


@pages.get(LINK_PATH)
def enter() -> ResponseReturnValue:
    owner = site().sign_ins.owner_of_link(request.args.get("key", "").strip())
    if person := site().people.get(owner):
        return _sign_in(person)
    abort(403, "This link is incomplete, revoked or expired. Ask the course staff for a new one.")


@pages.get("/oauth/start")
def start() -> ResponseReturnValue:
    client = _client()
    origin = (site().settings.url or request.url_root.rstrip("/")).removesuffix(request.script_root)
    if not g.person:
        session.clear()  # each unfinished try would otherwise stay in the cookie
    try:
        response: ResponseReturnValue = client.authorize_redirect(origin + url_for(".finish"))
    except _FAILURES as error:
        _refuse(error)
    return response


@pages.get("/oauth/callback")
def finish() -> ResponseReturnValue:
    client, provider = _client(), site().settings.oauth
    assert provider
    claim = provider.claim or ("name" if provider.jupyterhub else "email")
    try:
        token = client.authorize_access_token()
        user = token.get("userinfo", {}) if provider.issuer else {}
        if claim not in user:
            user = client.userinfo(token=token)
    except _FAILURES as error:
        _refuse(error)
    if claim == "email" and str(user.get("email_verified")).lower() == "false":
        abort(403, f"Your email address has not been verified by {provider.name}.")
    label = str(user.get(claim) or "")
    found = site().people.known_as(label)
    if len(found) != 1:
        who = "more than one person" if found else "nobody"
        abort(403, f"You signed in as “{label}”, which is {who} in this course. Tell the staff.")
    return _sign_in(found[0])


@pages.post("/leave")
def leave() -> ResponseReturnValue:
    site().sign_ins.end(session["sign_in"])
    session.clear()
    return redirect(url_for("home"), 303)


def _client() -> Any:
    return current_app.extensions.get("provider") or abort(404, "Sign in with your own link.")


def _refuse(error: Exception) -> NoReturn:
    """The error's own text is left out, since it can quote a code or a token."""
    code = getattr(error, "error", "") or ""
    _log.warning("A sign-in failed: %s %.40r", type(error).__name__, code)
    if isinstance(error, RequestException):
        abort(502, "The sign-in service did not answer as it should. Please try again.")
    abort(403, "That sign-in was refused, or took too long. Please try again.")


def _sign_in(person: Person) -> ResponseReturnValue:
    if g.person != person:  # otherwise the forms in their other tabs stay good
        session.clear()
    lasts = timedelta(hours=site().settings.sign_in_hours)
    session["sign_in"] = site().sign_ins.start(person.id, lasts)
    return redirect(url_for("home"), 303)
