"""One submission's statements, run in a sandbox as often as the judging needs.

A statement that hangs or kills the interpreter is left out, and the notebook is run again in a new
sandbox. So the state that gets judged never depends on how far a stopped statement had got.
"""

from collections.abc import Mapping
from itertools import takewhile
from typing import Any

from autograder.model.course import Course
from autograder.model.result import CodeError, Verdict
from autograder.notebook.plan import Plan, Step
from autograder.notebook.statements import file_name
from autograder.sandbox.faults import Fault, GraderError, Stopped, printable
from autograder.sandbox.process import Budget, Parent, Sandbox

MAX_STOPPED = 20  # after this many statements have been stopped, only definitions run
_HURRIED_SECONDS = 1
_CHEAP_SECONDS = 0.05
_MAX_NOTEBOOK_RUNS = 8  # times the notebook's limit, over all replays
_MAX_TOGETHER = 50  # definitions in one message


class TooLong(BaseException):
    """Replays have taken so long that a person must look. Trying again would not help."""


class Session:
    def __init__(self, parent: Parent, course: Course, plan: Plan, files: Mapping[str, bytes]):
        self.plan, self.course = plan, course
        self.faults: dict[int, Fault] = {}  # by step
        self.stopped: dict[int, Stopped] = {}
        self.dropped: set[int] = set()  # not run, because time had run out
        self.position = 0  # how many steps the sandbox is past
        self._parent, self._files = parent, files
        self._sandbox: Sandbox | None = None
        self._previous: Step | None = None
        self._furthest = 0
        self._spent = self._spent_in_all = 0.0
        self._crashed_once: set[int] = set()
        self._most_together = _MAX_TOGETHER

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        sandbox, self._sandbox = self._sandbox, None
        if sandbox:
            sandbox.close()

    @property
    def sandbox(self) -> Sandbox:
        assert self._sandbox is not None
        return self._sandbox

    @property
    def is_running(self) -> bool:
        return self._sandbox is not None and not self._sandbox.notebook.stopped

    @property
    def is_cheap_to_replay(self) -> bool:
        return not self.stopped and self._spent_in_all < _CHEAP_SECONDS

    def restart(self) -> None:
        self.close()
        if self._spent_in_all > _MAX_NOTEBOOK_RUNS * self.course.limits.notebook_seconds:
            raise TooLong
        self._sandbox, self.position, self._previous = self._parent.start(self._files), 0, None
        graded = [name for question in self.course.questions for name in question.functions]
        self._sandbox.notebook.budget = Budget(60)
        try:
            self._sandbox.notebook.ask("begin", graded)
        except Stopped as why:
            raise GraderError(f"A new sandbox {why.reason}.") from None

    def advance(self, stop: int) -> bool:
        """Run the steps before `stop`. False if one was stopped, which calls for a restart."""
        while self.position < stop:
            # Definitions do no work, so a run of them can share one message and one budget.
            ahead = range(self.position, min(stop, self.position + self._most_together))
            indices = [*takewhile(lambda i: self.plan.steps[i].statement.is_definition, ahead)]
            indices = indices or [self.position]
            if not self._run([index for index in indices if self._should_run(index)]):
                return False
            self.position += len(indices)
        return True

    def _should_run(self, index: int) -> bool:
        statement = self.plan.steps[index].statement
        if statement.error or index in self.stopped or index in self.dropped:
            return False
        late = self._spent > 2 * self.course.limits.notebook_seconds
        only_definitions = late or len(self.stopped) >= MAX_STOPPED
        allowed = statement.is_definition and len(self.stopped) < 2 * MAX_STOPPED
        if index >= self._furthest and only_definitions and not allowed:
            self.dropped.add(index)
        return index not in self.dropped

    def _run(self, indices: list[int]) -> bool:
        if not indices:
            return True
        limits, notebook = self.course.limits, self.sandbox.notebook
        hurried = indices[0] >= self._furthest and self._spent > limits.notebook_seconds
        notebook.budget = Budget(_HURRIED_SECONDS if hurried else limits.statement_seconds)
        try:
            raised = notebook.run([self._message(self.plan.steps[index]) for index in indices])
        except Stopped as why:
            if len(indices) > 1:  # nothing is charged until the culprit has run alone
                self._most_together = 1
                return False
            self._blame(indices[0], why)
            self._charge(indices[0], notebook.budget)
            return False
        for index, fault in zip(indices, raised, strict=True):
            if fault:
                self.faults.setdefault(index, fault)
        self._charge(indices[-1], notebook.budget)
        return True

    def _message(self, step: Step) -> list[Any]:
        previous, self._previous = self._previous, step
        if previous and previous.cell == step.cell:
            return [step.statement.code]
        seeding = self.course.cell_seed, self.course.seed_variable
        return [step.statement.code, file_name(step.text), step.text, *seeding]

    def _charge(self, index: int, budget: Budget) -> None:
        self._spent_in_all += budget.spent
        if index >= self._furthest:
            self._spent += budget.spent
            self._furthest = index + 1

    def _blame(self, index: int, why: Stopped) -> None:
        # A crash that does not happen again came from outside, such as the kernel's OOM killer.
        if why.verdict is Verdict.CRASHED and index not in self._crashed_once:
            self._crashed_once.add(index)
        else:
            self.stopped[index] = why

    def blame_latest(self, why: Stopped) -> None:
        """The process died between statements, so of something that one of them set going."""
        for index in reversed(range(self.position)):
            statement = self.plan.steps[index].statement
            innocent = statement.is_definition or statement.error or index in self.stopped
            if not innocent and len(self.stopped) < 2 * MAX_STOPPED:
                return self._blame(index, why)
        raise GraderError(f"The notebook {why.reason}, and no statement of it is the cause.")

    def error_at(self, index: int) -> CodeError | None:
        step = self.plan.steps[index]
        if index in self.faults and index not in self.stopped:
            return self.locate(self.faults[index], step)
        if index in self.stopped:
            return _place(f"Stopped: it {self.stopped[index].reason}.", step, step.statement.line)
        return _place(step.statement.error, step) if step.statement.error else None

    def locate(self, fault: Fault, running: Step | None = None) -> CodeError:
        """Turn a frame that the sandbox named into a cell and a line of the submission."""
        for step in [running, *reversed(self.plan.steps)]:
            if step and fault.file and file_name(step.text) == fault.file:
                return _place(str(fault), step, fault.line)
        return _place(str(fault), running) if running else CodeError(str(fault))


def _place(message: str, step: Step, line: int | None = None) -> CodeError:
    lines, line = step.text.split("\n"), line or step.statement.line
    line = min(max(line, 1), len(lines))
    return CodeError(printable(message), step.cell, line, lines[line - 1].strip()[:200])
