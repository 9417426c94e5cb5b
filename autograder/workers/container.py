"""Judging in one container. Nothing is mounted: intake and the gradebook stay on the host."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from autograder.model.course import Build, Limits
from autograder.model.result import Result
from autograder.model.storage import dump, load
from autograder.model.task import Task
from autograder.workers.container_image import ensure_image
from autograder.workers.pool import usable_cores
from autograder.workers.remote import Delivery, Order, Parcel, Remote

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
    """A batch.Executor."""

    def __init__(
        self, engine: str, build: Build, jobs: int | None, tell: Callable[[str], None]
    ) -> None:
        self._engine, self._build, self._jobs, self._tell = engine, build, jobs, tell

    def __enter__(self) -> "Container":
        course = self._build.course
        image = ensure_image(self._engine, course.requirements, self._tell)
        options = run_options(self._jobs or usable_cores(), course.limits)
        parcel = Parcel.of(self._build, self._jobs)
        self._remote = Remote([self._engine, "run", *options, image], parcel)
        return self

    def __exit__(self, *_: object) -> None:
        self._remote.close()

    def map(self, tasks: Iterable[tuple[str, Task]]) -> Iterator[tuple[str, Result]]:
        tasks, waiting = iter(tasks), 0
        while True:
            for key, task in islice(tasks, 2 * self._remote.jobs - waiting):
                self._remote.send(dump(Order(key, task)))
                waiting += 1
            if not waiting:
                return
            delivery = load(self._remote.receive(), Delivery)
            waiting -= 1
            yield delivery.key, delivery.result
