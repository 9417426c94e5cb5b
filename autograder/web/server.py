"""Serving the pages on loopback."""

import logging
import socket
from collections.abc import Callable
from pathlib import Path
from secrets import token_urlsafe

from waitress.server import create_server

from autograder.config import load_config
from autograder.errors import InputError, TriageError
from autograder.web.app import LARGEST_UPLOAD_MB, create_app
from autograder.web.state import Judges, ReviewState

HOST = "127.0.0.1"


def serve(
    course: Path, out: Path | None, port: int, judges: Judges, announce: Callable[[str], None]
) -> None:
    """Serve until Ctrl-C, then finish publishing. Port 0 is any free one."""
    config = load_config(course)
    state = ReviewState(config, (out or config.results).resolve(), judges)
    try:
        _run(state, port, announce)
    finally:
        state.publisher.close()
    if problem := state.publisher.problem:
        remedy = "The marks are saved. Run `triage review` again to write the files."
        raise TriageError("The results are out of date", problem, remedy)


def _run(state: ReviewState, port: int, announce: Callable[[str], None]) -> None:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        remedy = "Choose another with --port, or leave that out."
        raise InputError(f"Port {port}", "It is taken or not allowed.", remedy) from error
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    secret = token_urlsafe(18)
    server = create_server(
        create_app(state, secret),
        sockets=[listener],
        threads=8,
        max_request_body_size=LARGEST_UPLOAD_MB * 2**20,
    )
    announce(f"http://{HOST}:{listener.getsockname()[1]}/{secret}/")
    server.run()
