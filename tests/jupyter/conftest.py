import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


class _ThreeNumbers(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"3 1 2")

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def url():
    """A loopback address that serves `3 1 2`. It is all the network that these tests use."""
    with HTTPServer(("127.0.0.1", 0), _ThreeNumbers) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.05,))
        thread.start()
        yield f"http://127.0.0.1:{server.server_port}/numbers.txt"
        server.shutdown()
        thread.join()


@pytest.fixture(scope="session")
def outside_file(tmp_path_factory):
    """A file that holds `3 1 2`, on the student's disk but not in what they hand in."""
    path = tmp_path_factory.mktemp("Downloads") / "numbers.txt"
    path.write_text("3 1 2")
    return path
