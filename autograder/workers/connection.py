"""Our end of a worker, whichever command starts it.

A worker lives only as long as its input is open. So however this process ends, the judges stop and
their copy of the course is removed.
"""

import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

from autograder.errors import TriageError
from autograder.model.storage import dump, load
from autograder.workers.protocol import CourseBundle, Reply, Request

RUN_AGAIN = "What was finished is saved: run the same command to go on."

_CLOSING_SECONDS = 20
_CHECK_ITS_PYTHON = "Check `requirements` in grading_config.yaml, and any base image of your own."


class WorkerFailed(TriageError):
    def __init__(self, problem: str) -> None:
        super().__init__("The grader", problem, RUN_AGAIN)

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return WorkerFailed, (self.problem,)


class Refused(TriageError):
    """A server cannot confine, or lacks a package."""


class Connection:
    """Any thread may send or receive."""

    def __init__(
        self, command: Sequence[str], bundle: CourseBundle, env: Mapping[str, str] | None = None
    ) -> None:
        self._sending, self._receiving = threading.Lock(), threading.Lock()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._unsent = dump(bundle) + b"\n"  # writing it now would wait for the worker to start
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=env,
            start_new_session=True,  # Ctrl-C is for us, and we then end our workers in order
        )

    def send(self, request: Request) -> None:
        assert self.process.stdin
        with self._sending, suppress(OSError):  # `receive` will say why it has gone
            unsent, self._unsent = self._unsent, b""
            self.process.stdin.write(unsent + dump(request) + b"\n")
            self.process.stdin.flush()

    def receive(self) -> Reply:
        assert self.process.stdout
        with self._receiving:
            line = self.process.stdout.readline()
            if line.endswith(b"\n"):
                return load(line, Reply)
            status = self.process.wait()
            self._log.seek(0)
            said = self._log.read().decode(errors="replace").strip().splitlines()
        if said and (reason := said[-1].partition("GraderError: ")[2]):
            raise WorkerFailed(reason[:500])
        raise WorkerFailed(" ".join([f"It ended with status {status}.", *said[-3:]])[:1000])

    def ask(self, request: Request) -> Reply:
        self.send(request)
        return self.receive()

    def require_ready(self) -> int:
        """Of a server. Returns how many tasks it takes at a time, or closes it and raises."""
        try:
            reply = self.ask(Request())
            if reply.refusal:
                raise Refused("The grader", reply.refusal, _CHECK_ITS_PYTHON)
        except BaseException:
            self.close()
            raise
        return reply.jobs

    def close(self) -> None:
        try:
            with suppress(OSError):
                self.process.communicate(timeout=_CLOSING_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
        self._log.close()
