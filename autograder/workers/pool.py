"""Judge processes, one for each core. This is how every other room gets a submission judged."""

import os
import subprocess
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

from autograder.errors import ConfinementError, CourseError, TriageError
from autograder.model.course import Build, Course
from autograder.model.result import Result
from autograder.model.storage import dump, load
from autograder.model.task import Task
from autograder.sandbox.modes import Mode, best_mode
from autograder.sandbox.scratch import remove
from autograder.sandbox.settings import STEADY
from autograder.workers.protocol import CANNOT_RUN, Opening, Reply, Request

K = TypeVar("K")

_REMEDY = "Grade with `--container`, which needs Docker or Podman."


class JudgeFailed(TriageError):
    def __init__(self, problem: str) -> None:
        super().__init__("The grader", problem, "Run the command again once that is put right.")


class _JudgeProcess:
    def __init__(self, opening: Opening) -> None:
        self._home = Path(tempfile.mkdtemp(prefix="triage-")).resolve()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.course, self.core = opening.course, -1
        self._unsent = dump(opening) + b"\n"
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "autograder.workers.judge_process", self._home],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | STEADY | {"MPLBACKEND": "agg", "PYTHONOPTIMIZE": ""},
            start_new_session=True,  # Ctrl-C is for the pool, which then ends its judges in order
        )

    def ask(self, request: Request, course: Course) -> Reply:
        assert self.process.stdin and self.process.stdout
        if course is not self.course:
            request, self.course = replace(request, course=course), course
        with suppress(OSError):
            self.process.stdin.write(self._unsent + dump(request) + b"\n")
            self.process.stdin.flush()
        self._unsent = b""
        line = self.process.stdout.readline()
        if line.endswith(b"\n"):
            return load(line, Reply)
        status = self.process.wait()
        self._log.seek(0)
        said = self._log.read().decode(errors="replace").strip().splitlines()
        if status < 0 or not said:
            raise JudgeFailed(f"A judge process ended with status {status}.")
        raise JudgeFailed(said[-1].removeprefix("autograder.sandbox.faults.GraderError: ")[:500])

    def close(self) -> None:
        with suppress(OSError):
            self.process.communicate()
        self._log.close()
        remove(self._home)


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
        staff = build.staff.resolve() if build.staff and build.staff.is_dir() else None
        secrets = [staff, staff.parent] if staff else []
        self._opening = Opening(
            str(build.public.resolve()),
            str(staff) if staff else None,
            tuple(str(path.resolve()) for path in [*secrets, *private]),
            best_mode(),
            build.course,
        )
        self._idle: LifoQueue[_JudgeProcess | None] = LifoQueue()
        for _ in range(self.jobs):
            self._idle.put(None)
        self._running: set[_JudgeProcess] = set()
        self._alone, self._starting = threading.Lock(), threading.Lock()
        self._closed = False

    @property
    def confinement(self) -> str:
        return self._opening.mode.value

    def __enter__(self) -> "Pool":
        with ExitStack() as stack:
            stack.push(self)
            if not self._own_code:
                self._prove_confinement()
            elif self._opening.mode is Mode.USER_ID and self._cannot_run():
                self._opening = replace(self._opening, mode=Mode.NONE)
            stack.pop_all()
        return self

    def _cannot_run(self) -> bool:
        """Another user id may be unable to read this Python. The probe's judge is not kept."""
        judge = self._start()
        try:
            return CANNOT_RUN in judge.ask(Request(), self._course).findings
        finally:
            self._stop(judge)

    def _prove_confinement(self) -> None:
        if self._opening.mode is Mode.NONE:
            raise ConfinementError(
                "This machine",
                "It cannot confine other people's code, which takes Linux with libseccomp and "
                "either Landlock or root.",
                _REMEDY,
            )
        reply = self._insist(Request())
        if reply.findings:
            problem = f"A trial sandbox {reply.findings[0]}, so no submission was run."
            raise ConfinementError("This machine", problem, _REMEDY)
        if reply.missing:
            raise CourseError(
                "The grader's Python",
                f"The course needs {', '.join(reply.missing)}, so no submission was run.",
                "Install what is missing, or list it under `requirements` and use `--container`.",
            )

    def require_packages(self) -> None:
        """For the user's own code, which entering does not check."""
        if missing := self.ask(Request(packages=True)).missing:
            problem = f"The course needs {', '.join(missing)}."
            raise CourseError("The grader's Python", problem, "Install what is missing with pip.")

    def warm(self, judges: int) -> None:
        """Start so many in the background. A failure will show again when one is needed."""

        def start() -> None:
            with suppress(JudgeFailed, OSError):
                self.ask(Request(packages=True))

        if not (self._own_code and self._opening.mode is Mode.USER_ID):  # the mode may yet change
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

    def _start(self) -> _JudgeProcess:
        with self._starting:
            if self._closed:
                raise JudgeFailed("It was stopped.")
            judge = _JudgeProcess(replace(self._opening, course=self._course))
            self._running.add(judge)
            self._pin(judge)
        return judge

    def _pin(self, judge: _JudgeProcess) -> None:
        """A judge and its sandboxes take turns, which is quickest on a core that they share."""
        if sys.platform == "linux" and self.jobs == usable_cores():
            free = sorted(os.sched_getaffinity(0) - {other.core for other in self._running})
            with suppress(OSError, ZeroDivisionError):
                judge.core = free[os.getpid() % len(free)]
                os.sched_setaffinity(judge.process.pid, {judge.core})

    def _stop(self, judge: _JudgeProcess) -> None:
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
            return judge.ask(request, self._course)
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

    def _insist(self, request: Request) -> Reply:
        """Our own failures are tried again, the last time with nothing else running."""
        for _ in range(2):
            with suppress(JudgeFailed, OSError):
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
            return self._insist(Request(task=task)).result
        except JudgeFailed as error:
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
