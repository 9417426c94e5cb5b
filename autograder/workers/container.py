"""Judging in one container. Nothing is mounted: intake and the gradebook stay on the host."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from autograder.model.course import Build, Limits
from autograder.model.result import Result
from autograder.model.task import Task
from autograder.workers.connection import Connection
from autograder.workers.container_image import ensure_image
from autograder.workers.pool import usable_cores
from autograder.workers.protocol import CourseBundle, Request

# Some of those that an engine grants by default. With no Landlock, the judge needs them to give
# each sandbox a user id, and to end it and clear up after it. A sandbox has none.
_CAPABILITIES = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "SETGID", "SETUID")


def run_options(jobs: int, limits: Limits) -> list[str]:
    # Twice the threads and processes that sandboxes may have, so that their own limit bites first.
    tasks = jobs * 2 * (9 * limits.processes + 16)
    return [
        "--rm",
        "--interactive",
        "--pull=never",
        "--network=none",
        "--read-only",
        "--tmpfs=/tmp:rw,exec,mode=1777",
        "--cap-drop=ALL",
        *(f"--cap-add={name}" for name in _CAPABILITIES),
        "--security-opt=no-new-privileges",
        f"--pids-limit={tasks}",
        "--log-driver=none",  # or the engine would keep a copy of every result
    ]


class Container:
    """An Executor."""

    def __init__(
        self, engine: str, build: Build, jobs: int | None, tell: Callable[[str], None]
    ) -> None:
        self._engine, self._build, self._jobs, self._tell = engine, build, jobs, tell

    def __enter__(self) -> "Container":
        course = self._build.course
        image = ensure_image(self._engine, course.lock, self._tell)
        options = run_options(self._jobs or usable_cores(), course.limits)
        bundle = CourseBundle.to_send(self._build, self._jobs)
        self._server = Connection([self._engine, "run", *options, image], bundle)
        self._ahead = 2 * self._server.require_ready()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.close()

    def map(self, tasks: Iterable[tuple[str, Task]]) -> Iterator[tuple[str, Result]]:
        tasks, waiting = iter(tasks), 0
        while True:
            for key, task in islice(tasks, self._ahead - waiting):
                self._server.send(Request(key, task))
                waiting += 1
            if not waiting:
                return
            reply = self._server.receive()
            waiting -= 1
            yield reply.key, reply.result
