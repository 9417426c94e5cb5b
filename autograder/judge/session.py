"""One submission's notebook in a sandbox, and a process of it for each question.

A statement that hangs or kills the interpreter is left out, and the notebook is run again in a new
sandbox. So the state that gets judged never depends on how far a stopped statement had got.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from autograder.judge.plan import Plan, Step
from autograder.judge.statements import file_name
from autograder.model.course import Course, Question
from autograder.model.result import CodeError, Verdict
from autograder.sandbox.faults import Fault, GraderError, Stopped, garbled
from autograder.sandbox.peer import StandIn
from autograder.sandbox.process import Budget, Parent, Process, Sandbox

MAX_STOPPED = 20  # after this many statements have been stopped, only definitions run
_HURRIED_SECONDS = 1
_CHEAP_SECONDS = 0.05
_SPOILT = -1  # the position of a notebook whose process has run cases
_MAX_NOTEBOOK_RUNS = 8  # times the notebook's limit, over all replays


class TooLong(BaseException):
    """Replays have taken so long that a person must look. Trying again would not help."""


@dataclass(slots=True)
class Seat:
    """Where a question's cases run."""

    process: Process
    values: dict[str, Any] | None = None
    inexact: frozenset[str] = frozenset()  # of `values`, when they were copied out early
    shared: bool = False
    prepared: bool = False


class Session:
    def __init__(self, parent: Parent, course: Course, plan: Plan, files: Mapping[str, bytes]):
        self.plan, self.course = plan, course
        self.faults: dict[int, Fault] = {}  # by step
        self.stopped: dict[int, Stopped] = {}
        self.dropped: set[int] = set()  # not run, because time had run out
        self._parent, self._files = parent, files
        self._sandbox: Sandbox | None = None
        self._stops: dict[str, tuple[Question, int]] = {}
        self._seats: dict[str, Seat] = {}
        self._position = self._furthest = 0
        self._spent = self._spent_in_all = 0.0
        self._crashed_once: set[int] = set()
        self._must_fork: set[str] = set()
        self._has_staff_files = False
        self._sharing: set[str] = set()
        self._shared: Process | None = None

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def _close(self) -> None:
        sandbox, self._sandbox = self._sandbox, None
        self._seats.clear()
        self._has_staff_files = False
        if sandbox:
            sandbox.close()

    def expect(self, stops: list[tuple[Question, int]]) -> None:
        """Say which questions are judged next, and after how many steps each."""
        self._stops = {question.name: (question, stop) for question, stop in stops}
        self._seats.clear()
        self._sharing.clear()

    def share(self, questions: list[Question]) -> None:
        """Let these start in one process, since forks are most of the cost of a right answer."""
        self._sharing = {question.name for question in questions}

    def isolate(self, question: Question) -> None:
        self._sharing.remove(question.name)
        del self._seats[question.name]

    def place(self, process: Process, name: str, content: bytes) -> None:
        """Give an unsealed case a staff file. No sealed case runs in this sandbox afterwards."""
        self._has_staff_files = True
        process.ask("place", name, content)

    def seat(self, question: Question) -> Seat:
        if self._has_staff_files and question.sealed:
            self._close()
        while (seat := self._seats.get(question.name)) is None or seat.process.stopped:
            stop = self._stops[question.name][1]
            if question.name in self._sharing and self._shared and not self._shared.stopped:
                self._seats[question.name] = Seat(self._shared, shared=True)
            elif not self._sandbox or self._sandbox.notebook.stopped or stop != self._position:
                self._run_notebook()
            else:
                self._take_seat(question)
        return seat

    def finish(self, question: Question) -> None:
        """This question needs no seat in any further replay."""
        del self._stops[question.name]

    def _run_notebook(self) -> None:
        while True:
            self._close()
            if self._spent_in_all > _MAX_NOTEBOOK_RUNS * self.course.limits.notebook_seconds:
                raise TooLong
            self._sandbox = self._parent.start(self._files)
            if self._run_steps(self._sandbox.notebook):
                return

    def _run_steps(self, notebook: Process) -> bool:
        graded = [name for question in self.course.questions for name in question.functions]
        notebook.budget = Budget(60)
        try:
            notebook.ask("begin", graded)
        except Stopped as why:
            raise GraderError(f"A new sandbox {why.reason}.") from None
        end = max(stop for _, stop in self._stops.values())
        waiting: dict[int, list[Question]] = {}
        for question, stop in self._stops.values():
            waiting.setdefault(stop, []).append(question)
        previous = None
        for index, step in enumerate(self.plan.steps[:end]):
            self._position = index
            if not all(self._take_seat(question) for question in waiting.get(index, [])):
                return False
            if self._should_run(index, step):
                if not self._run_step(notebook, index, step, previous):
                    return False
                previous = step
        self._position = end
        return True

    def _should_run(self, index: int, step: Step) -> bool:
        if step.statement.error or index in self.stopped or index in self.dropped:
            return False
        late = self._spent > 2 * self.course.limits.notebook_seconds
        only_definitions = late or len(self.stopped) >= MAX_STOPPED
        allowed = step.statement.is_definition and len(self.stopped) < 2 * MAX_STOPPED
        if index >= self._furthest and only_definitions and not allowed:
            self.dropped.add(index)
        return index not in self.dropped

    def _run_step(self, notebook: Process, index: int, step: Step, previous: Step | None) -> bool:
        limits, first_time = self.course.limits, index >= self._furthest
        hurried = first_time and self._spent > limits.notebook_seconds
        notebook.budget = Budget(_HURRIED_SECONDS if hurried else limits.statement_seconds)
        cell = None
        if previous is None or previous.cell != step.cell:
            seeding = self.course.cell_seed, self.course.seed_variable
            cell = [file_name(step.text), step.text, *seeding]
        try:
            raised = notebook.ask("run", step.statement.code, cell)
            if raised is not None:
                self.faults.setdefault(index, Fault.read(raised))
        except Stopped as why:
            self._blame(index, why)
            return False
        finally:
            self._furthest = max(self._furthest, index + 1)
            self._spent += notebook.budget.spent if first_time else 0
            self._spent_in_all += notebook.budget.spent
        return True

    def _blame(self, index: int, why: Stopped) -> None:
        # A crash that does not happen again came from outside, such as the kernel's OOM killer.
        if why.verdict is Verdict.CRASHED and index not in self._crashed_once:
            self._crashed_once.add(index)
        else:
            self.stopped[index] = why

    def _take_seat(self, question: Question) -> bool:
        assert self._sandbox is not None
        notebook = self._sandbox.notebook
        only_values = question.sealed and question.at_check and not question.functions
        copying = only_values and question.name not in self._must_fork
        try:
            if copying:  # copying out a few values is much cheaper than a fork
                self._must_fork.add(question.name)
                notebook.budget = Budget(self.course.limits.case_seconds)
                values = fetch(notebook, question)
                inexact, notebook.peer.inexact = frozenset(notebook.peer.inexact), set()
                if not any(isinstance(value, StandIn | Iterator) for value in values.values()):
                    self._must_fork.remove(question.name)
                    self._seats[question.name] = Seat(notebook, values, inexact)
                    return True
            if question.name not in self._sharing:
                self._seats[question.name] = Seat(self._sandbox.fork())
                return True
            if self._shared is None and self._is_cheap_to_replay():
                self._shared, self._position = notebook, _SPOILT
            else:
                self._shared = self._sandbox.fork()
            self._seats[question.name] = Seat(self._shared, shared=True)
        except Stopped as why:
            notebook.stop(why)
            if question.name not in self._must_fork or not copying:
                self._blame_latest(why)
            return False
        return True

    def _is_cheap_to_replay(self) -> bool:
        """Then the notebook's own process can be the shared one, and most need no fork at all."""
        everyone_shares = self._sharing == self._stops.keys()
        return everyone_shares and not self.stopped and self._spent_in_all < _CHEAP_SECONDS

    def _blame_latest(self, why: Stopped) -> None:
        """The process died between statements, so of something that one of them set going."""
        for index in reversed(range(self._position)):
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


def printable(text: str) -> str:
    """A sandbox can send lone surrogates, which no file can hold."""
    return text.encode(errors="replace").decode()


def fetch(process: Process, question: Question) -> dict[str, Any]:
    names = [name for name in question.reads if name not in question.libraries]
    values = process.ask("fetch", names if question.sealed else [], not question.at_check)
    if not isinstance(values, dict):
        raise garbled()
    # Only what was asked for: another name could replace a built-in that the test relies on.
    return {name: values[name] for name in names if name in values}
