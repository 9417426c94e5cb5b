"""Serving the marking pages on loopback, and the web server that the site shares."""

import logging
import socket
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_urlsafe
from typing import Any
from wsgiref.types import WSGIEnvironment

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server

from autograder.config import load_config
from autograder.config.site import LARGEST_UPLOAD_MB
from autograder.errors import InputError, TriageError
from autograder.web.app import create_app
from autograder.web.state import Judges, ReviewState

HOST = "127.0.0.1"
_ARRIVED = "arrived"  # no client can send it, since the names of real headers are put in capitals


def serve(
    course: Path, out: Path | None, port: int, judges: Judges, announce: Callable[[str], None]
) -> None:
    """Serve until Ctrl-C, then finish publishing. Port 0 is any free one."""
    config = load_config(course)
    state = ReviewState(config, (out or config.results).resolve(), judges)
    try:
        listener, secret = listen(HOST, port), token_urlsafe(18)
        address = f"{address_of(listener)}/{secret}/"
        run(create_app(state, secret), listener, lambda: announce(address), threads=8)
    finally:
        state.publisher.close()
    if problem := state.publisher.problem:
        remedy = "The marks are saved. Run `triage review` again to write the files."
        raise TriageError("The results are out of date", problem, remedy)


class _Parser(HTTPRequestParser):
    """Notes when a request's last byte came, since it may then wait for a free thread."""

    def received(self, data: bytes) -> int:
        used = super().received(data)
        self.headers[_ARRIVED] = datetime.now(UTC).isoformat()  # type: ignore[index]
        return used


class _Channel(HTTPChannel):
    parser_class = _Parser


def arrival(environ: WSGIEnvironment) -> datetime:
    noted = environ.get(f"HTTP_{_ARRIVED}")
    return datetime.fromisoformat(noted) if noted else datetime.now(UTC)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        remedy = "Choose another with --port."
        raise InputError(f"Port {port} of {host}", "It is taken or not allowed.", remedy) from error


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def run(app: Flask, listener: socket.socket, ready: Callable[[], None], **options: Any) -> None:
    """Until Ctrl-C. `options` are waitress's."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # Past the application's own limit, which is met with a page that explains it.
    most_bytes = 2 * LARGEST_UPLOAD_MB * 2**20
    server = create_server(app, sockets=[listener], max_request_body_size=most_bytes, **options)
    server.channel_class = _Channel  # type: ignore[union-attr]
    ready()
    server.run()
