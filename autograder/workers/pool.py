"""Judge processes, one for each core. This is how every other room gets a submission judged."""

import os
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from queue import LifoQueue
from typing import TypeVar

from autograder.errors import ConfinementError, CourseError
from autograder.model.course import Build, Course
from autograder.model.lock import Lock
from autograder.model.result import Result
from autograder.model.task import Task
from autograder.sandbox.modes import Mode, best_mode
from autograder.sandbox.scratch import remove
from autograder.sandbox.settings import REPEATABLE
from autograder.workers.connection import Connection, WorkerFailed
from autograder.workers.course_python import Python, python_for
from autograder.workers.protocol import CANNOT_RUN, CourseBundle, Reply, Request

K = TypeVar("K")

_REMEDY = "Grade with `--container`, which needs Docker or Podman."
_LIST_IT = "List what is missing under `requirements` in grading_config.yaml, by its name for pip."


class _Judge(Connection):
    """A judge process, with its temporary folder."""

    def __init__(self, bundle: CourseBundle, python: Python) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="triage-")).resolve()
        self.course, self.core = bundle.course, -1
        super().__init__(
            [python.executable, "-P", "-m", "autograder.workers.judge_process", str(self._folder)],
            bundle,
            python.environment() | REPEATABLE | {"MPLBACKEND": "agg", "PYTHONOPTIMIZE": ""},
        )

    def ask_about(self, course: Course, request: Request) -> Reply:
        if course is not self.course:
            request, self.course = replace(request, course=course), course
        return self.ask(request)

    def close(self) -> None:
        super().close()
        remove(self._folder)


class Pool:
    """Use it in a `with`. Unless the code is the user's own, entering proves the confinement."""

    def __init__(
        self,
        build: Build,
        *,
        jobs: int | None = None,
        own_code: bool = False,
        private: Sequence[Path] = (),
    ) -> None:
        self.jobs = jobs or usable_cores()
        self._own_code, self._course = own_code, build.course
        # With nothing to autograde and no file that a solution could write, no notebook is run.
        is_idle = not (build.course.questions or build.course.files)
        self._python = python_for(Lock() if is_idle else build.course.lock)
        staff = build.staff.resolve() if build.staff and build.staff.is_dir() else None
        secrets = [staff, staff.parent] if staff else []
        self._bundle = CourseBundle(
            build.course,
            str(build.public.resolve()),
            str(staff or ""),
            tuple(str(path.resolve()) for path in [*secrets, *private]),
            best_mode(),
        )
        self._idle: LifoQueue[_Judge | None] = LifoQueue()
        for _ in range(self.jobs):
            self._idle.put(None)
        self._running: set[_Judge] = set()
        self._alone, self._starting = threading.Lock(), threading.Lock()
        self._closed = False

    @property
    def confinement(self) -> str:
        return self._bundle.mode.value

    def __enter__(self) -> "Pool":
        with ExitStack() as stack:
            stack.push(self)
            if not self._own_code:
                self._prove_confinement()
            elif self._bundle.mode is Mode.USER_ID and self._cannot_run():
                self._bundle = replace(self._bundle, mode=Mode.NONE)
            stack.pop_all()
        return self

    def _cannot_run(self) -> bool:
        """Whether a sandbox's user id is unable to read this Python, as under root's home."""
        judge = self._start()
        try:
            return CANNOT_RUN in judge.ask(Request()).findings
        finally:
            self._stop(judge)

    def _prove_confinement(self) -> None:
        if self._bundle.mode is Mode.NONE:
            raise ConfinementError(
                "This machine",
                "It cannot confine other people's code, which takes Linux with libseccomp and "
                "either Landlock or root.",
                _REMEDY,
            )
        reply = self._ask_with_retries(Request())
        if reply.findings:
            problem = f"A trial sandbox {reply.findings[0]}, so no submission was run."
            raise ConfinementError("This machine", problem, _REMEDY)
        if reply.missing:
            raise CourseError(
                "The grader's Python",
                f"The course needs {', '.join(reply.missing)}, so no submission was run.",
                _LIST_IT,
            )

    def require_packages(self) -> None:
        """Stop if a package is missing. Entering checks that only for other people's code."""
        if missing := self.ask(Request(packages=True)).missing:
            problem = f"The course needs {', '.join(missing)}."
            raise CourseError("The grader's Python", problem, _LIST_IT)

    def warm(self, judges: int) -> None:
        """Start this many judges in the background. A failure will show again when one is used."""

        def start() -> None:
            with suppress(WorkerFailed, OSError):
                self.ask(Request(packages=True))

        if not (self._own_code and self._bundle.mode is Mode.USER_ID):  # the mode may yet change
            for _ in range(min(judges, self.jobs)):
                threading.Thread(target=start).start()

    def __exit__(self, error_type: object, *_: object) -> None:
        self.close(hurry=error_type is not None)

    def close(self, *, hurry: bool = False) -> None:
        self._end(hurry=hurry or self._idle.qsize() < self.jobs)
        idle = [judge for judge in list(self._idle.queue) if judge in self._running]
        for judge in filter(None, idle):
            self._stop(judge)

    def _end(self, *, hurry: bool) -> None:
        with self._starting:
            self._closed = True
            for judge in self._running if hurry else ():
                judge.process.terminate()

    def _start(self) -> _Judge:
        with self._starting:
            if self._closed:
                raise WorkerFailed("It was stopped.")
            judge = _Judge(replace(self._bundle, course=self._course), self._python)
            self._running.add(judge)
            self._pin(judge)
        return judge

    def _pin(self, judge: _Judge) -> None:
        """A judge and its sandboxes take turns, which is quickest on a core that they share."""
        if sys.platform == "linux" and self.jobs == usable_cores():
            free = sorted(os.sched_getaffinity(0) - {other.core for other in self._running})
            with suppress(OSError, ZeroDivisionError):
                judge.core = free[os.getpid() % len(free)]
                os.sched_setaffinity(judge.process.pid, {judge.core})

    def _stop(self, judge: _Judge) -> None:
        judge.close()
        with self._starting:
            self._running.discard(judge)

    def use(self, course: Course) -> None:
        """Judge by other questions from now on. The files and the limits stay as they were."""
        self._course = course

    def ask(self, request: Request) -> Reply:
        judge = self._idle.get()
        try:
            judge = judge or self._start()
            return judge.ask_about(self._course, request)
        except BaseException:
            if judge:
                judge.process.terminate()
                self._stop(judge)
            judge = None
            raise
        finally:
            if judge and self._closed:
                self._stop(judge)
                judge = None
            self._idle.put(judge)

    def _ask_with_retries(self, request: Request) -> Reply:
        """Our own failures are tried again, the last time with nothing else running."""
        for _ in range(2):
            with suppress(WorkerFailed, OSError):
                return self.ask(request)
        with self._alone:
            others = [self._idle.get() for _ in range(self.jobs - 1)]
            try:
                return self.ask(request)
            finally:
                for judge in others:
                    self._idle.put(judge)

    def judge(self, task: Task) -> Result:
        try:
            return self._ask_with_retries(Request(task=task)).result
        except WorkerFailed as error:
            return Result(staff_failure=error.problem)
        except OSError as error:
            return Result(staff_failure=f"The grader could not start: {error}")

    def map(self, tasks: Iterable[tuple[K, Task]]) -> Iterator[tuple[K, Result]]:
        """Results as they finish. Only a few tasks are drawn ahead, so memory stays flat."""
        threads = ThreadPoolExecutor(self.jobs)
        pending: dict[Future[Result], K] = {}

        def finished() -> Iterator[tuple[K, Result]]:
            for future in wait(pending, return_when=FIRST_COMPLETED).done:
                yield pending.pop(future), future.result()

        try:
            for key, task in tasks:
                pending[threads.submit(self.judge, task)] = key
                if len(pending) >= 2 * self.jobs:
                    yield from finished()
            while pending:
                yield from finished()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
