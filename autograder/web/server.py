"""Serving the marking pages on loopback, and the web server that the site shares."""

import logging
import socket
from collections.abc import Callable
from pathlib import Path
from secrets import token_urlsafe
from typing import Any

from flask import Flask
from waitress.server import create_server

from autograder.config import load_config
from autograder.config.site import LARGEST_UPLOAD_MB
from autograder.errors import InputError, TriageError
from autograder.web.app import create_app
from autograder.web.state import Judges, ReviewState

HOST = "127.0.0.1"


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
    ready()
    server.run()
