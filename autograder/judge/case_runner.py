"""A question's cases against one process: each verdict, and what happened on the way to it."""

import pkgutil
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from autograder.judge import outputs
from autograder.judge.alarm import alarm
from autograder.judge.checking import Failure, check_sealed, check_unsealed
from autograder.judge.course_files import CourseFiles
from autograder.model.course import Case, Question
from autograder.model.result import Detail, Verdict
from autograder.model.trace import Output, Trace
from autograder.notebook.log import locate
from autograder.notebook.session import Session
from autograder.notebook.steps import Steps
from autograder.sandbox.channel import Call, RemoteFunction
from autograder.sandbox.faults import GraderError, Stopped, garbled, printable
from autograder.sandbox.process import Budget, Process

_CALLS_KEPT = 24


@dataclass(frozen=True, slots=True)
class Outcome:
    verdict: Verdict
    trace: Trace
    detail: Detail | None = None
    obstacles: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASSED


class CaseRunner:
    def __init__(
        self,
        session: Session,
        process: Process,
        question: Question,
        steps: Steps,
        files: CourseFiles,
        *,
        traced: bool,
    ) -> None:
        self.process = process
        self.done: list[int] = []
        self._session, self._question, self._steps = session, question, steps
        self._files, self._traced = files, traced
        self._modules: dict[str, ModuleType] = {}
        self._values: dict[str, Any] | None = None
        self._calls: list[Call] = []
        self._obstacles: list[str] = []
        process.channel.on_call = self._record

    def run(self, index: int, seconds: float) -> Outcome:
        process, self._calls, self._obstacles = self.process, [], []
        process.budget = Budget(seconds)
        self.done.append(index)
        with alarm(), self._files.imported(self._modules):
            try:
                failure = self._check(self._question.cases[index])
                if process.stopped:  # the test caught it with a bare `except`
                    raise process.stopped
                if failure or self._traced:
                    self._ask_for_obstacles()
            except Stopped as why:
                process.stop(why)
                failure = Failure(why.verdict, why.verdict, f"Stopped: it {why.reason}.")
            return self._describe(index, failure)

    def _record(self, call: Call) -> None:
        if len(self._calls) < _CALLS_KEPT:
            self._calls.append(call)
            self._obstacles += [call.fault.obstacle] if call.fault else []

    def _ask_for_obstacles(self) -> None:
        obstacles = self.process.ask("obstacles")
        if not isinstance(obstacles, list):
            raise garbled()
        self._obstacles += [str(obstacle)[:200] for obstacle in obstacles[:9]]

    def _check(self, case: Case) -> Failure | None:
        if self._question.sealed:
            if self._values is None:
                self._values = self._fetch()
            return check_sealed(case, self._values)
        names = self._files.needed_by(self._question, case)
        for name in names:
            self._session.has_staff_files = True
            self.process.ask("add_file", name, np.fromfile(self._files.staff[name], np.uint8))
        failure = check_unsealed(case, self.process)
        for name in names:
            self.process.ask("remove_file", name)
        return failure

    def _fetch(self) -> dict[str, Any]:
        libraries = self._question.libraries
        names = [name for name in self._question.reads if name not in libraries]
        values = self.process.ask("fetch", names)
        if not isinstance(values, dict):
            raise garbled()
        # Only what was asked for: another name could replace a built-in that the test relies on.
        fetched = {name: values[name] for name in names if name in values}
        return fetched | {name: _library(origin) for name, origin in libraries.items()}

    def _describe(self, index: int, failure: Failure | None) -> Outcome:
        question, case = self._question, self._question.cases[index]
        if failure is None and not self._traced:
            return Outcome(Verdict.PASSED, Trace(()))
        seen = self._outputs(failure)
        inexact = tuple(sorted(map(printable, self.process.channel.inexact)))
        raised = [failure.fault.obstacle] if failure and failure.fault else []
        obstacles = tuple(filter(None, dict.fromkeys([*raised, *self._obstacles])))
        if failure is None:
            return Outcome(Verdict.PASSED, Trace(seen, "", inexact), None, obstacles)
        trace = Trace(seen, failure.place, inexact)
        if self._values is not None:
            for name in question.reads:
                if name not in self._values and name in case.source:
                    return Outcome(Verdict.UNDEFINED, trace, Detail(f"`{name}` is not defined."))
        call, got, expected = failure.example or self._culprit(index, seen)
        error = locate(failure.fault, self._steps) if failure.fault else None
        detail = Detail(printable(failure.message[:2000]), call, got, expected, error)
        return Outcome(failure.verdict, trace, detail, obstacles)

    def _outputs(self, failure: Failure | None) -> tuple[Output, ...]:
        if self._calls:
            return tuple(outputs.of_call(call, self._traced) for call in self._calls)
        if not self._question.sealed:
            return (Output(failure.example[1][:200]),) if failure and failure.example else ()
        return tuple(
            outputs.of_value(value, self._traced)
            for name, value in (self._values or {}).items()
            if name not in self._question.libraries and not isinstance(value, RemoteFunction)
        )

    def _culprit(self, index: int, seen: tuple[Output, ...]) -> tuple[str, str, str]:
        """The last call whose result differs from the reference's, with both results."""
        if not self._calls:
            return "", "", ""
        call, expected = self._calls[-1], ""
        if self._question.expected and not call.fault:
            right = self._question.expected[index].outputs
            wrong = [
                (each, want.shown)
                for each, got, want in zip(self._calls, seen, right, strict=False)
                if not want.free and not outputs.alike(got, want)
            ]
            if not wrong:
                return "", "", ""
            call, expected = wrong[-1]
        got = "" if call.fault else outputs.show(call.value)
        return outputs.show_call(call), got, "" if expected == got else expected


def _library(origin: str) -> Any:
    try:
        return pkgutil.resolve_name(origin)
    except (ImportError, AttributeError) as error:
        raise GraderError(f"The tests need {origin}, which the grader lacks: {error}") from None
