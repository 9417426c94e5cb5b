"""Where a batch is judged: here, in a container or on a cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from autograder.errors import ConfinementError, InputError
from autograder.model.course import Build
from autograder.model.result import Result
from autograder.model.task import Task
from autograder.workers.cluster import Cluster
from autograder.workers.container import Container
from autograder.workers.container_image import find_engine
from autograder.workers.pool import Pool
from autograder.workers.protocol import CourseBundle

_START_AN_ENGINE = "Install or start Docker or Podman, which `--container` needs, and try again."


class Executor(Protocol):
    """Judges tasks, here or elsewhere. It starts nothing until it is entered."""

    def __enter__(self) -> object: ...

    def __exit__(self, kind: Any, error: Any, traceback: Any, /) -> object: ...

    def map(self, tasks: Iterable[tuple[str, Task]]) -> Iterator[tuple[str, Result]]:
        """Yield results as they finish, pulling tasks a few ahead and in the caller's thread."""


def silently(news: str) -> None:
    """The `tell` that shows nothing."""


@dataclass(frozen=True, slots=True)
class WorkerOptions:
    """By default here, or in a container if this machine cannot confine."""

    jobs: int | None = None
    container: bool = False
    scheduler: str | None = None
    own_code: bool = False  # the notebooks are the user's, so they need no confinement
    tell: Callable[[str], None] = silently

    def make_executor(self, build: Build, private: Sequence[Path]) -> "LazyExecutor":
        return LazyExecutor(self, build, private)


class LazyExecutor:
    """Chooses on entry, so that a run with nothing to judge needs no engine and no scheduler."""

    def __init__(self, options: WorkerOptions, build: Build, private: Sequence[Path]) -> None:
        self._options, self._build, self._private = options, build, private
        self._warming: Pool | None = None

    def warm(self, expected: int) -> None:
        """Start judges for so many notebooks while those are read. `close` ends any left unused."""
        if expected > 0 and not (self._options.scheduler or self._options.container):
            self._warming = self._pool()
            self._warming.warm(expected)

    def close(self) -> None:
        if self._warming:
            self._warming.close()

    def _pool(self) -> Pool:
        options = self._options
        return Pool(
            self._build, jobs=options.jobs, own_code=options.own_code, private=self._private
        )

    def __enter__(self) -> None:
        options, build = self._options, self._build
        if options.scheduler:
            private = tuple(str(path.resolve()) for path in self._private)
            self._enter(
                Cluster(
                    options.scheduler,
                    CourseBundle.to_send(build, options.jobs, private),
                    options.tell,
                )
            )
        elif options.container:
            if not (engine := find_engine()):
                raise InputError("This machine", "No container engine answers.", _START_AN_ENGINE)
            self._enter(Container(engine, build, options.jobs, options.tell))
        else:
            self._enter_here()

    def _enter_here(self) -> None:
        options, build = self._options, self._build
        try:
            self._enter(self._warming or self._pool())
        except ConfinementError as error:
            if not (engine := find_engine()):
                raise ConfinementError(error.where, error.problem, _START_AN_ENGINE) from error
            options.tell(f"This machine cannot confine notebooks, so {Path(engine).stem} will.")
            self._enter(Container(engine, build, options.jobs, options.tell))

    def _enter(self, executor: Executor) -> None:
        executor.__enter__()
        self._executor = executor

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._executor.__exit__(kind, error, traceback)

    def map(self, tasks: Iterable[tuple[str, Task]]) -> Iterator[tuple[str, Result]]:
        return self._executor.map(tasks)
