"""The CPU time of commands, calls and a server's pages. Other load changes it little."""

import re
import resource
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin

import psutil
import requests

from benchmarks.harness import TRIAGE, environment, run

VISITS = 5  # of each page
_HIDDEN = re.compile(r'name="(csrf|version|rubric|number)" value="([^"]*)"')


def of_command(*command: object) -> float:
    """Seconds, with all of its processes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def of_call(call: Callable[[], object]) -> float:
    started = time.process_time()
    call()
    return time.process_time() - started


@dataclass(frozen=True)
class Server:
    pid: int
    url: str

    def seconds(self) -> float:
        """Of its own process so far. The clock is Linux's `clock_getcpuclockid`."""
        return time.clock_gettime(~self.pid << 3 | 2)

    def peak_mb(self) -> int:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) >> 10


@contextmanager
def serving(*arguments: object) -> Iterator[Server]:
    """It is killed at the end, since Ctrl-C would first write everyone's feedback."""
    command = [TRIAGE, *map(str, arguments)]
    with psutil.Popen(command, env=environment(TRIAGE), stdout=subprocess.PIPE) as process:
        try:
            yield Server(process.pid, process.stdout.readline().decode().split()[1])
        finally:
            process.kill()


class Browser:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._session = requests.Session()
        self._session.trust_env = False
        self._hidden: dict[str, str] = {}
        self.text, self.address = "", server.url

    def visit(self, path: str, files: list | None = None, **form: str) -> float:
        """The server's CPU seconds. A form is sent with the hidden fields last seen."""
        method, fields = ("POST", self._hidden | form) if form or files else ("GET", None)
        started = self._server.seconds()
        url = urljoin(self._server.url, path)
        response = self._session.request(method, url, data=fields, files=files)
        response.raise_for_status()
        self.text, self.address = response.text, response.url
        self._hidden |= dict(_HIDDEN.findall(self.text))
        return self._server.seconds() - started

    def milliseconds(self, path: str | None = None, **form: str) -> str:
        """The median of a few visits. With no path, each is to the page that is open by then."""
        visits = (self.visit(self.address if path is None else path, **form) for _ in range(VISITS))
        return f"{1000 * statistics.median(visits):.0f}"
