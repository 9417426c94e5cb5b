"""The time of a request is when it came, and not when a thread was free for it."""

import subprocess
import sys
import time
from datetime import UTC, datetime
from http.client import HTTPConnection

import pytest

SERVER = """
import sys
from flask import Flask, request
from autograder.web.server import arrival, listen, run

app = Flask("one thread")
app.add_url_rule("/hold", "hold", lambda: print(flush=True) or sys.stdin.readline())
app.add_url_rule("/when", "when", lambda: arrival(request.environ).isoformat())
listener = listen("127.0.0.1", 0)
run(app, listener, lambda: print(listener.getsockname()[1], flush=True), threads=1)
"""


@pytest.mark.slow
def test_neither_a_busy_server_nor_a_header_moves_the_time():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", SERVER], **pipes) as server:
        try:
            port = int(server.stdout.readline())
            holder, student = (HTTPConnection("127.0.0.1", port) for _ in range(2))
            holder.request("GET", "/hold")
            server.stdout.readline()
            sent = datetime.now(UTC)
            student.request("GET", "/when", headers={"arrived": "2000-01-01T00:00+00:00"})
            time.sleep(2)  # the server's one thread is held all this while
            freed = datetime.now(UTC)
            print(file=server.stdin, flush=True)

            assert sent <= datetime.fromisoformat(student.getresponse().read().decode()) < freed
        finally:
            server.kill()
