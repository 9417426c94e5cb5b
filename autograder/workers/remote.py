"""A pool of judges behind a command, such as a container's. One line of JSON goes each way.

The course goes first, so the other end needs none of our files. That end lives only as long as
its input is open: however this process ends, the judges stop and their copy is removed.
"""

import subprocess
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from autograder.errors import TriageError
from autograder.model.course import Build, Course
from autograder.model.files import Files, read_files
from autograder.model.result import Result
from autograder.model.storage import dump, load
from autograder.model.task import Task

RUN_AGAIN = "What was finished is saved: run the same command to go on."

_CLOSING_SECONDS = 20
_CHECK_ITS_PYTHON = "Check `requirements` in grading_config.yaml, and any base image of your own."


@dataclass(frozen=True, slots=True)
class Parcel:
    course: Course
    public: Files
    staff: Files
    jobs: int | None
    private: tuple[str, ...] = ()  # paths that the other end may share with us

    @classmethod
    def of(cls, build: Build, jobs: int | None, private: tuple[str, ...] = ()) -> "Parcel":
        staff = read_files(build.staff) if build.staff else {}
        return cls(build.course, read_files(build.public), staff, jobs, private)


@dataclass(frozen=True, slots=True)
class Greeting:
    """The answer to a parcel, once the probe has run."""

    jobs: int = 0
    refusal: str = ""


@dataclass(frozen=True, slots=True)
class Order:
    key: str
    task: Task


@dataclass(frozen=True, slots=True)
class Delivery:
    key: str
    result: Result


class Refused(TriageError):
    """The other end cannot confine, or lacks a package."""


class Remote:
    """Any thread may send or receive. Results come in the order that they finish."""

    def __init__(self, command: Sequence[str], parcel: Parcel) -> None:
        self._sending, self._receiving = threading.Lock(), threading.Lock()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            start_new_session=True,  # Ctrl-C is for us, and we close in order
        )
        try:
            self.send(dump(parcel))
            greeting = load(self.receive(), Greeting)
            if greeting.refusal:
                raise Refused("The grader", greeting.refusal, _CHECK_ITS_PYTHON)
        except BaseException:
            self.close()
            raise
        self.jobs = greeting.jobs

    def send(self, line: bytes) -> None:
        assert self._process.stdin
        with self._sending, suppress(OSError):  # `receive` will say why it has gone
            self._process.stdin.write(line + b"\n")
            self._process.stdin.flush()

    def receive(self) -> bytes:
        assert self._process.stdout
        with self._receiving:
            line = self._process.stdout.readline()
            if line.endswith(b"\n"):
                return line
            status = self._process.wait()
            self._log.seek(0)
            said = self._log.read().decode(errors="replace").strip().splitlines()
        raise TriageError(
            "The grader",
            " ".join([f"It ended with status {status}.", *said[-3:]])[:1000],
            RUN_AGAIN,
        )

    def close(self) -> None:
        try:
            with suppress(OSError):
                self._process.communicate(timeout=_CLOSING_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
        self._log.close()
