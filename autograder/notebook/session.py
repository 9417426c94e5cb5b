"""Bringing one submission's sandbox to the state after some steps, as often as judging asks.

A statement that hangs or kills the interpreter is left out, and the notebook is run again in a new
sandbox. So the state that gets judged never depends on how far a stopped statement had got.
"""

from collections.abc import Mapping, Sequence

from autograder.model.course import Course
from autograder.model.result import Verdict
from autograder.notebook.commands import commands_for
from autograder.notebook.copied import Copied
from autograder.notebook.log import RunLog
from autograder.notebook.steps import PutIn, Restart, Run, Step, Steps, runs
from autograder.sandbox.faults import Fault, GraderError, Stopped, garbled
from autograder.sandbox.obstacles import read_obstacles
from autograder.sandbox.process import Budget, Parent, Process, Sandbox
from autograder.sandbox.scratch import Snapshot

MAX_STOPPED = 20  # after this many statements have been stopped, only definitions run
_HURRIED_SECONDS = 1
_START_SECONDS = 120
_MAX_NOTEBOOK_RUNS = 8  # times the notebook's limit, over all runs


class TooLong(BaseException):
    """The runs have taken so long that a person must look. Trying again would not help."""


class Session:
    """Use it in a `with`. It has one sandbox at a time."""

    def __init__(
        self,
        parent: Parent,
        course: Course,
        files: Mapping[str, bytes],
        log: RunLog,
        *,
        done: Steps = (),
    ) -> None:
        """`done` are the steps that the parent has taken already."""
        self.course, self.log = course, log
        self.sandbox: Sandbox | None = None
        self.has_staff_files = False  # an unsealed case was given some in this sandbox
        self._parent, self._files, self._done_by_parent = parent, files, done
        self._done: Steps | None = None  # None once the notebook's own process has been handed out
        self._files_at_fork: Snapshot | None = None
        self._elapsed = 0.0
        self._crashed_once: set[Step] = set()
        self._failed_put_ins: set[Step] = set()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        sandbox, self.sandbox = self.sandbox, None
        self._done, self._files_at_fork, self.has_staff_files = None, None, False
        if sandbox:
            sandbox.close()

    def files(self) -> Snapshot:
        return self._parent.scratch.snapshot()

    def written_files(self) -> Snapshot:
        return self._parent.scratch.written()

    def read_written(self, name: str, most: int) -> bytes:
        return self._parent.scratch.read(name, most)

    def forks_are_exact(self, *, thorough: bool = False) -> bool:
        return self.sandbox is not None and self.sandbox.forks_are_exact(thorough=thorough)

    def fork_after(self, steps: Steps) -> Process | None:
        """A fork of the notebook after these steps. Its sandbox goes on to serve others."""
        fork = self._reach(steps).fork()
        if fork:
            self._files_at_fork = self.files()
        return fork

    def copy_after(
        self, steps: Steps, names: Sequence[str], imports: Sequence[str]
    ) -> Process | None:
        """These names' values after these steps, if they are all plain data."""
        notebook = self._reach(steps).notebook
        notebook.budget = Budget(self.course.limits.case_seconds)
        return Copied.of(notebook, names, imports)

    def alone_after(self, steps: Steps) -> Process:
        """The notebook's own process after these steps, in a sandbox that has run no case."""
        if self._files_at_fork is not None:
            self.close()
        notebook = self._reach(steps).notebook
        self._done = None
        return notebook

    def opened_after(self, steps: Steps) -> list[str]:
        """For the build. The files that these steps opened, less those that were told before."""
        return [*map(str, self._reach(steps).notebook.ask("opened"))]

    def _reach(self, steps: Steps) -> Sandbox:
        if not self._can_go_on(steps):
            self.close()
        while True:
            sandbox = self.sandbox or self._start()
            for position in range(len(self._done or self._done_by_parent), len(steps)):
                if why := self._take(sandbox.notebook, steps[position]):
                    self._blame(sandbox, steps[: position + 1], why)
                    self.close()
                    break
                if isinstance(steps[position], Restart):
                    sandbox = self._restart(sandbox)
            else:
                self._done = steps
                return sandbox

    def _can_go_on(self, steps: Steps) -> bool:
        """Only forwards, and only if no case has changed the files since the last fork."""
        if self.sandbox is None or self.sandbox.notebook.stopped or self._done is None:
            return False
        return steps[: len(self._done)] == self._done and (
            self._files_at_fork is None or self._files_at_fork == self.files()
        )

    def _start(self) -> Sandbox:
        if self.log.total_seconds > _MAX_NOTEBOOK_RUNS * self.course.limits.notebook_seconds:
            raise TooLong
        self._elapsed = 0
        return self._open(self._files)

    def _restart(self, old: Sandbox) -> Sandbox:
        """As under nbgrader, the next notebook gets a new interpreter and the same files."""
        self.sandbox, self._files_at_fork = None, None
        old.close(keep_files=True)
        return self._open({})

    def _open(self, files: Mapping[str, bytes]) -> Sandbox:
        self.sandbox = self._parent.start(files)
        self.sandbox.notebook.budget = Budget(_START_SECONDS)
        try:
            self.sandbox.notebook.ask("fetch", [])
        except Stopped as why:
            raise GraderError(f"A new sandbox {why.reason}.") from None
        return self.sandbox

    def _take(self, notebook: Process, step: Step) -> Stopped | None:
        limits = self.course.limits
        is_new = isinstance(step, Run) and step not in self.log.seconds
        seconds = limits.notebook_seconds if isinstance(step, PutIn) else limits.statement_seconds
        if isinstance(step, Run) and step.is_assertion:
            seconds = limits.case_seconds
        hurried = is_new and self._elapsed > limits.notebook_seconds
        notebook.budget = budget = Budget(_HURRIED_SECONDS if hurried else seconds)
        try:
            skipped = isinstance(step, Run) and not self._should_run(step)
            commands = commands_for(step, self.course, skipped=skipped)
            if commands and step not in self._failed_put_ins:
                for command in commands:
                    notebook.channel.send(*command)
                self._note(step, notebook.answer(), budget)
        except Stopped as why:
            notebook.stop(why)
        self.log.total_seconds += budget.spent
        if isinstance(step, Run):
            self._elapsed += self.log.seconds.setdefault(step, budget.spent)
        return notebook.stopped

    def _note(self, step: Step, answer: object, budget: Budget) -> None:
        if not isinstance(step, Run):
            return
        match answer:
            case [fault, list(obstacles)]:
                if fault is not None and not step.is_assertion:
                    self.log.faults.setdefault(step, Fault.read(fault))
                if met := read_obstacles(obstacles) + budget.obstacles:
                    self.log.obstacles.setdefault(step, met)
            case _:
                raise garbled()

    def _should_run(self, step: Run) -> bool:
        stopped = sum(each.after_reference == step.after_reference for each in self.log.stopped)
        is_late = self._elapsed > 2 * self.course.limits.notebook_seconds or stopped >= MAX_STOPPED
        is_allowed = step.statement.is_definition and stopped < 2 * MAX_STOPPED
        if is_late and not is_allowed and step not in self.log.seconds:
            self.log.dropped[step] = None
        # The rest of a test cell would most likely hang on the same answer.
        if step.is_assertion and any(
            each.cell is step.cell and each.after_reference == step.after_reference
            for each in self.log.stopped
        ):
            return False
        return step not in self.log.stopped and step not in self.log.dropped

    def _blame(self, sandbox: Sandbox, steps: Steps, why: Stopped) -> None:
        """Leave the last step out from now on, unless something else could have stopped it."""
        if self._files_at_fork is not None and (
            why.verdict is not Verdict.TIMED_OUT or not sandbox.forks_are_exact(thorough=True)
        ):
            return  # it will run again with no fork beside it
        # A crash that does not happen again came from outside, such as the kernel's OOM killer.
        if why.verdict is Verdict.CRASHED and steps[-1] not in self._crashed_once:
            self._crashed_once.add(steps[-1])
        elif isinstance(steps[-1], PutIn) and steps[-1] not in self._failed_put_ins:
            self._failed_put_ins.add(steps[-1])
        else:
            self.log.stopped[self._last_to_run(steps)] = why

    def _last_to_run(self, steps: Steps) -> Run:
        """A step that runs none of the notebook's code is stopped by what an earlier one began."""
        left_out = {*self.log.stopped, *self.log.dropped}
        for step in reversed(runs(steps)):
            if step.statement.index is not None and step not in left_out:
                return step
        raise GraderError("The notebook keeps ending its process, and no statement is the cause.")
