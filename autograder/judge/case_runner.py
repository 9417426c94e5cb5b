"""A question's cases against one process: each verdict, and what happened on the way to it."""

import stat
from dataclasses import dataclass, replace
from fractions import Fraction
from types import ModuleType

import numpy as np

from autograder.judge import outputs
from autograder.judge.alarm import alarm
from autograder.judge.checking import Failure, check_sealed, check_unsealed
from autograder.judge.course_files import CourseFiles
from autograder.judge.sealed_side import SealedSide
from autograder.model.course import Case, Question
from autograder.model.result import Detail, Verdict
from autograder.model.task import Task
from autograder.model.trace import Output, Trace, Watched
from autograder.notebook.log import locate
from autograder.notebook.session import Session
from autograder.notebook.steps import Steps
from autograder.sandbox.channel import Call
from autograder.sandbox.faults import Stopped, printable
from autograder.sandbox.obstacles import read_obstacles
from autograder.sandbox.process import Budget, Process, died
from autograder.sandbox.remote import is_reference


@dataclass(frozen=True, slots=True)
class Outcome:
    verdict: Verdict
    trace: Trace
    detail: Detail | None = None
    obstacles: tuple[str, ...] = ()
    credit: Fraction = Fraction(0)  # when it is partly right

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
        task: Task,
    ) -> None:
        self.process = process
        self.done: list[int] = []
        self._session, self._question, self._steps = session, question, steps
        self._files, self._traced = files, task.traced
        self._modules: dict[str, ModuleType] = {}
        self._sealed: SealedSide | None = None
        if question.sealed:
            self._sealed = SealedSide(session, process, question, files, watched=task.watched)

    def close(self) -> None:
        self.process.stop(died())
        if self._sealed:
            self._sealed.close()

    @property
    def _calls(self) -> list[Call]:
        return self._sealed.calls if self._sealed else []

    def run(self, index: int, seconds: float) -> Outcome:
        process, handled = self.process, []
        process.budget = Budget(seconds)
        self.done.append(index)
        with alarm(), self._files.imported(self._modules):
            try:
                failure = self._check(self._question.cases[index])
                if process.stopped:  # the test caught it with a bare `except`
                    raise process.stopped
                if failure or self._traced:
                    handled = read_obstacles(process.ask("obstacles"))
            except Stopped as why:
                process.stop(why)
                failure = Failure(why.verdict, why.verdict, f"Stopped: it {why.reason}.")
            if not (failure and failure.verdict is Verdict.OVER_LIMIT):
                handled += process.budget.obstacles
            return self._describe(index, failure, handled)

    def _check(self, case: Case) -> Failure | None:
        if self._sealed:
            with self._sealed.case() as values:
                return check_sealed(case, values, uses_files=self._sealed.files is not None)
        names = self._files.needed_by(self._question, case)
        for name in names:
            self._session.has_staff_files = True
            self.process.ask("add_file", name, np.fromfile(self._files.staff[name], np.uint8))
        failure = check_unsealed(case, self.process)
        for name in names:
            self.process.ask("remove_file", name)
        return failure

    def _describe(self, index: int, failure: Failure | None, handled: list[str]) -> Outcome:
        question, case = self._question, self._question.cases[index]
        if failure is None and not self._traced:
            return Outcome(Verdict.PASSED, Trace(()))
        trace, obstacles = self._trace(failure), self._obstacles(failure, handled)
        if failure is None:
            return Outcome(Verdict.PASSED, trace, None, obstacles)
        if self._sealed and self._sealed.values is not None:
            for name in question.reads:
                if name not in self._sealed.values and name in case.source:
                    return Outcome(Verdict.UNDEFINED, trace, Detail(f"`{name}` is not defined."))
        call, got, expected = failure.example or self._culprit(index, trace.outputs)
        error = locate(failure.fault, self._steps) if failure.fault else None
        detail = Detail(printable(failure.message[:2000]), call, got, expected, error)
        return Outcome(failure.verdict, trace, detail, obstacles, failure.credit)

    def _obstacles(self, failure: Failure | None, handled: list[str]) -> tuple[str, ...]:
        faults = [failure and failure.fault, *(call.fault for call in self._calls)]
        met = dict.fromkeys([*(fault.obstacle for fault in faults if fault), *handled])
        # A file that the answer should have written is missing by the student's own doing.
        own = {f"file {name.rpartition('/')[2]}" for name in self._question.written_files}
        return tuple(obstacle for obstacle in met if obstacle and obstacle not in own)

    def _trace(self, failure: Failure | None) -> Trace:
        seconds = round(self.process.budget.spent, 1) if self._traced else 0
        trace = Trace(self._outputs(failure), failure.place if failure else "", seconds=seconds)
        if not (sealed := self._sealed):
            return trace
        links = ["link or oversized file"] if sealed.files and sealed.files.passed_over else []
        kinds = {*self.process.channel.inexact, *sealed.unusual, *links}
        trace = replace(trace, inexact=tuple(sorted(map(printable, kinds))))
        if not sealed.watcher:
            return trace
        written = self._session.written_files()
        watched = Watched(
            tuple(sealed.watcher.concerns),
            tuple(sorted(sealed.used)),
            sealed.watcher.uses_files,
            tuple(sorted(name for name in written if not stat.S_ISDIR(written[name][0]))),
        )
        return replace(trace, watched=watched)

    def _outputs(self, failure: Failure | None) -> tuple[Output, ...]:
        if self._calls:
            return tuple(outputs.of_call(call, self._traced) for call in self._calls)
        if not self._sealed:
            return (Output(failure.example[1][:200]),) if failure and failure.example else ()
        given = {*self._question.libraries, *self._question.helper_names}
        return tuple(
            outputs.of_value(value, self._traced)
            for name, value in (self._sealed.values or {}).items()
            if name not in given and not is_reference(value)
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
