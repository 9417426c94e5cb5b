"""The judges that one of the queue's threads keeps running between jobs."""

import threading
from collections.abc import Callable
from contextlib import suppress

from autograder.errors import TriageError
from autograder.model.result import Result
from autograder.model.task import Task
from autograder.workers.executors import Executor

MakeExecutor = Callable[[], Executor]  # it also names its judge, so keep one for each build

MOST_KEPT = 4  # two assignments, each with a judge for public cases and one for all of them


class Stopped(Exception):
    """The job was stopped, and its result is void."""


class Judges:
    def __init__(self) -> None:
        self._kept: dict[MakeExecutor, Executor] = {}  # the one used last is last
        self._lock = threading.Lock()
        self._running: MakeExecutor | None = None

    def start(self, make: MakeExecutor) -> Executor:
        if (executor := self._kept.pop(make, None)) is None:
            while len(self._kept) >= MOST_KEPT:
                self._kept.pop(next(iter(self._kept))).__exit__(None, None, None)
            executor = make()
            executor.__enter__()
        self._kept[make] = executor
        return executor

    def judge(self, make: MakeExecutor, task: Task, started: Callable[[], None]) -> Result:
        executor = self.start(make)
        self._running = make
        try:
            started()
            with suppress(TriageError):  # as from a container that was stopped or has died
                ((_, result),) = executor.map([("", task)])
                if self._running is not None:
                    return result
            self.stop()
            raise Stopped
        finally:
            with self._lock:
                self._running = None

    def stop(self) -> bool:
        """From any thread, end the task that is being judged. False if there is none."""
        with self._lock:
            if not self._running:
                return False
            executor, self._running = self._kept.pop(self._running), None
        executor.__exit__(Stopped, Stopped(), None)
        return True

    def close(self) -> None:
        while self._kept:
            self._kept.popitem()[1].__exit__(None, None, None)
