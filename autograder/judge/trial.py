"""One case against one process: a verdict, and what happened on the way to it."""

import pkgutil
import random
import re
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from autograder.judge import doctests, outputs
from autograder.judge.alarm import alarm
from autograder.judge.diagnosis import repeats_a_mistake
from autograder.judge.sealing import imports_reference
from autograder.judge.session import Seat, Session, fetch, printable
from autograder.model.course import Case, Question
from autograder.model.result import Detail, Verdict
from autograder.model.trace import Output, Trace
from autograder.sandbox.cases import TEST_FILE, last_line, run_case, run_example
from autograder.sandbox.faults import Fault, GraderError, Stopped, garbled, remote_fault
from autograder.sandbox.peer import Call, StandIn
from autograder.sandbox.process import Budget
from autograder.sandbox.wire import ArrayLike

_CALLS_KEPT = 24


@dataclass(frozen=True, slots=True)
class Outcome:
    verdict: Verdict
    trace: Trace
    detail: Detail | None = None
    fault: Fault | None = None


@dataclass(frozen=True, slots=True)
class _Failure:
    verdict: Verdict
    place: str
    message: str = ""
    fault: Fault | None = None
    example: tuple[str, str, str] | None = None  # a doctest's source, output and expected output


class Trial:
    def __init__(self, session: Session, question: Question, staff: dict[str, Path], traced: bool):
        self._session, self._question, self._staff, self._traced = session, question, staff, traced
        self.stand_ins: list[Question] = []
        self._calls: list[Call] = []
        self._done: list[int] = []
        self.failed = False
        self.will_be_judged_again: Callable[[], bool] = lambda: False  # alone, if it fails

    def run(self, index: int) -> Outcome:
        shared = self._session.seat(self._question).shared
        outcome = self._run_once(index)
        if shared and not self._is_conclusive(index, outcome):
            # Another question's side effect could be the cause, so start afresh and alone.
            self._session.isolate(self._question)
            for earlier in self._done:
                self._run_once(earlier)
            outcome = self._run_once(index)
        self._done.append(index)
        # A crash that does not happen again came from outside.
        if outcome.verdict is Verdict.CRASHED:
            outcome = self._run_once(index)
        self.failed |= outcome.verdict is not Verdict.PASSED
        return outcome

    def _is_conclusive(self, index: int, outcome: Outcome) -> bool:
        """A side effect does not give the very numbers that a known mistake gives."""
        return (
            outcome.verdict is Verdict.PASSED
            or self.will_be_judged_again()
            or repeats_a_mistake(self._question, index, outcome.trace)
        )

    def _run_once(self, index: int) -> Outcome:
        case, seat = self._question.cases[index], self._session.seat(self._question)
        process, self._calls = seat.process, []
        process.budget = Budget(self._session.course.limits.case_seconds)
        process.peer.on_call = self._record
        try:
            with alarm():
                try:
                    self._prepare(seat)
                    failure = self._check(case, seat)
                    if process.stopped:  # the test caught it with a bare `except`
                        raise process.stopped
                except Stopped as why:
                    process.stop(why)
                    failure = _Failure(why.verdict, why.verdict, f"Stopped: it {why.reason}.")
                return self._describe(index, seat, failure)
        finally:
            process.peer.end_case()

    def _record(self, call: Call) -> None:
        if len(self._calls) < _CALLS_KEPT:
            self._calls.append(call)

    def _prepare(self, seat: Seat) -> None:
        if seat.prepared:
            return
        question, process = self._question, seat.process
        if seat.values is None:
            seat.values = fetch(process, question)
        if self.stand_ins:
            self._stand_in(seat)
        seat.values |= {name: _library(origin) for name, origin in question.libraries.items()}
        seat.prepared = True

    def _stand_in(self, seat: Seat) -> None:
        """The cases keep the student's upstream functions; only the student's code gets ours."""
        replaced = {name for upstream in self.stand_ins for name in upstream.functions}
        for upstream in self.stand_ins:
            seat.process.ask("stand_in", upstream.reference, [*upstream.functions])
        # A default argument or an alias still holds the student's function, so define those again.
        used = self._session.plan.used_by(self._question.functions) - replaced
        again = [
            statement
            for statement in (step.statement for step in self._session.plan.steps)
            if statement.binds & used and statement.reads_now & replaced and statement.code
            if statement.is_definition or "(" not in statement.source
        ]
        for statement in again:
            seat.process.ask("run", statement.code)
        if again and seat.values is not None:
            fresh = fetch(seat.process, self._question)
            seat.values |= {name: value for name, value in fresh.items() if name not in replaced}

    def _check(self, case: Case, seat: Seat) -> _Failure | None:
        values = seat.values or {}
        if self._question.sealed:
            _seed_judge(case.source)
            if case.function:
                return _sealed_function(case, values)
            return _compare(case, _sealed_examples(case, {"isinstance": _is_instance, **values}))
        for name in self._staff_files_for(case):
            self._session.place(seat.process, name, self._staff[name].read_bytes())
        if not case.function:
            sources = [example.source for example in doctests.examples(case.source)]
            return _compare(case, _read_examples(seat.process.ask("examples", sources), sources))
        raised = seat.process.ask("case", case.source, case.function)
        return None if raised is None else _failure_of(Fault.read(raised), "the test")

    def _staff_files_for(self, case: Case) -> list[str]:
        """Those that it names, and those that they name. `reference` must be imported to count."""
        found: list[str] = []
        pending = [case.source]
        while pending:
            text = pending.pop()
            for name, path in self._staff.items():
                allowed = name != "reference.py" or imports_reference(self._question)
                if allowed and name not in found and _names(text, name):
                    found.append(name)
                    pending += [path.read_text("utf-8", "replace")] if path.suffix == ".py" else []
        return found

    def _describe(self, index: int, seat: Seat, failure: _Failure | None) -> Outcome:
        question, case = self._question, self._question.cases[index]
        if failure is None and not self._traced:
            return Outcome(Verdict.PASSED, Trace(()))
        seen = self._outputs(seat, failure)
        inexact = tuple(sorted(map(printable, seat.inexact | seat.process.peer.inexact)))
        if failure is None:
            return Outcome(Verdict.PASSED, Trace(seen, "", inexact))
        trace = Trace(seen, failure.place, inexact)
        if question.sealed and seat.prepared and seat.values is not None:
            absent = [name for name in question.reads if name not in seat.values]
            absent = [name for name in absent if name in case.source]
            if absent:
                detail = Detail(f"`{absent[0]}` is not defined.")
                return Outcome(Verdict.UNDEFINED, trace, detail)
        call, got, expected = failure.example or self._culprit(index, seen)
        error = self._session.locate(failure.fault) if failure.fault else None
        detail = Detail(printable(failure.message[:2000]), call, got, expected, error)
        return Outcome(failure.verdict, trace, detail, failure.fault)

    def _outputs(self, seat: Seat, failure: _Failure | None) -> tuple[Output, ...]:
        if self._calls:
            return tuple(outputs.of_call(call, self._traced) for call in self._calls)
        if not self._question.sealed:
            return (Output(failure.example[1][:200]),) if failure and failure.example else ()
        return tuple(
            outputs.of_value(value, self._traced)
            for name, value in (seat.values or {}).items()
            if name not in self._question.libraries and not isinstance(value, StandIn)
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


def _names(code: str, file: str) -> bool:
    """By its own name, or by that of a folder that is imported, listed or joined to."""
    folder, nested, _ = file.partition("/")
    top = re.escape(folder)
    whole = rf"""\b(import|from) {top}\b|["'](\./)?{top}(/?["']|/[{{*%])"""
    return Path(file).name.removesuffix(".py") in code or bool(nested and re.search(whole, code))


@cache
def _library(origin: str) -> Any:
    try:
        return pkgutil.resolve_name(origin)
    except (ImportError, AttributeError) as error:
        raise GraderError(f"The tests need {origin}, which the grader lacks: {error}") from None


def _seed_judge(source: str) -> None:
    """A test's own random inputs must be the same for every student."""
    if "random" in source:
        random.seed(0)
        np.random.seed(0)


def _sealed_function(case: Case, values: dict[str, Any]) -> _Failure | None:
    try:
        run_case(case.source, case.function, values)
    except (Stopped, GraderError, SystemExit):
        raise
    except BaseException as error:  # pytest.fail and pytest.raises raise outside Exception
        _refuse_our_own(error)
        frames = traceback.walk_tb(error.__traceback__)
        lines = [str(line) for frame, line in frames if frame.f_code.co_filename == TEST_FILE]
        place = f"line {' '.join(lines)}"
        if fault := remote_fault(error):
            return _failure_of(fault, place)
        if isinstance(error, AssertionError) or not isinstance(error, Exception):
            return _Failure(Verdict.WRONG, place, str(error).strip())
        return _Failure(
            Verdict.WRONG, place, f"The test could not use your result: {Fault.of(error)}"
        )
    return None


def _refuse_our_own(error: BaseException) -> None:
    """A missing module or file in the judge is nothing that a student did."""
    if isinstance(error, ImportError | OSError) and not remote_fault(error):
        raise BrokenTest(f"A test failed for a reason of its own: {Fault.of(error)}")


class BrokenTest(GraderError):
    """It would fail again in the same way, so it is not retried."""


def _failure_of(fault: Fault, place: str) -> _Failure:
    if fault.builtin == "AssertionError" and not fault.file:
        return _Failure(Verdict.WRONG, place, fault.message)
    verdict = Verdict.OVER_LIMIT if fault.builtin == "MemoryError" else Verdict.RAISED
    return _Failure(verdict, place, fault=fault)


_Ran = tuple[str, str | None, Fault | None]  # printed, the exception's last line, its fault


def _is_instance(value: object, kinds: Any) -> bool:
    """A Series crosses as its values, but a case that asks for an array must not accept it."""
    return isinstance(object() if isinstance(value, ArrayLike) else value, kinds)


def _sealed_examples(case: Case, namespace: dict[str, Any]) -> Iterable[_Ran]:
    for example in doctests.examples(case.source):
        printed, error = run_example(example.source, namespace)
        if error is None:
            yield printed, None, None
        else:
            if example.exc_msg is None:
                _refuse_our_own(error)
            yield printed, last_line(error), remote_fault(error) or Fault.of(error)


def _read_examples(answer: Any, sources: list[str]) -> Iterable[_Ran]:
    if not isinstance(answer, list) or len(answer) != len(sources):
        raise garbled()
    for ran in answer:
        match ran:
            case [str(printed), None, None]:
                yield printed, None, None
            case [str(printed), str(line), fault]:
                yield printed, line, Fault.read(fault)
            case _:
                raise garbled()


def _compare(case: Case, results: Iterable[_Ran]) -> _Failure | None:
    pairs = [*zip(doctests.examples(case.source), results, strict=True)]
    for number, (example, (printed, raised, fault)) in enumerate(pairs, start=1):
        if not doctests.satisfies(example, printed, raised):
            got = "" if fault else printable(printed[:2000]).strip()
            verdict = _failure_of(fault, "").verdict if fault else Verdict.WRONG
            shown = example.source.strip(), got, example.want.strip()
            return _Failure(verdict, f"example {number}", fault=fault, example=shown)
    return None
