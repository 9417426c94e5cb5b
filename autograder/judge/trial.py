"""One case against one process: a verdict, and what happened on the way to it."""

import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from autograder.feedback.diagnosis import repeats_a_mistake
from autograder.judge import outputs
from autograder.judge.alarm import alarm
from autograder.judge.checking import Failure, check_sealed, check_unsealed
from autograder.judge.seating import Seat, Seating, fetch
from autograder.judge.staff_files import staff_files_for
from autograder.model.course import Case, Question
from autograder.model.result import Detail, Verdict
from autograder.model.trace import Output, Trace
from autograder.sandbox.faults import Fault, GraderError, Stopped, printable
from autograder.sandbox.peer import Call, StandIn
from autograder.sandbox.process import Budget

_CALLS_KEPT = 24


@dataclass(frozen=True, slots=True)
class Outcome:
    verdict: Verdict
    trace: Trace
    detail: Detail | None = None
    fault: Fault | None = None


class Trial:
    def __init__(
        self,
        seating: Seating,
        question: Question,
        staff: dict[str, Path],
        *,
        traced: bool,
        upstream: Sequence["Trial"] = (),  # if one of these fails, this is judged again, alone
        stand_ins: Sequence[Question] = (),
    ) -> None:
        self._seating, self._session = seating, seating.session
        self._question, self._staff, self._traced = question, staff, traced
        self._upstream, self._stand_ins = upstream, stand_ins
        self._calls: list[Call] = []
        self._done: list[int] = []
        self.failed = False

    def run(self, index: int) -> Outcome:
        shared = self._seating.seat(self._question).shared
        outcome = self._run_once(index)
        if shared and not self._is_conclusive(index, outcome):
            # Another question's side effect could be the cause, so start afresh and alone.
            self._seating.isolate(self._question)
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
            or any(trial.failed for trial in self._upstream)
            or repeats_a_mistake(self._question, index, outcome.trace)
            or (outcome.verdict is Verdict.WRONG and self._is_stateless)
        )

    @cached_property
    def _is_stateless(self) -> bool:
        return self._session.plan.is_stateless(self._question)

    def _run_once(self, index: int) -> Outcome:
        case, seat = self._question.cases[index], self._seating.seat(self._question)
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
                    failure = Failure(why.verdict, why.verdict, f"Stopped: it {why.reason}.")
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
        if self._stand_ins:
            self._stand_in(seat)
        seat.values |= {name: _library(origin) for name, origin in question.libraries.items()}
        seat.prepared = True

    def _stand_in(self, seat: Seat) -> None:
        """The cases keep the student's upstream functions; only the student's code gets ours."""
        replaced = {name for upstream in self._stand_ins for name in upstream.functions}
        for upstream in self._stand_ins:
            seat.process.ask("stand_in", upstream.reference, [*upstream.functions])
        # A default argument or an alias still holds the student's function, so define those again.
        used = self._session.plan.used_by(self._question.functions) - replaced
        again = [
            statement
            for statement in (step.statement for step in self._session.plan.steps)
            if statement.binds & used and statement.reads_now & replaced and statement.code
            if statement.is_definition or "(" not in statement.source
        ]
        if again and seat.values is not None:
            seat.process.run([[statement.code] for statement in again])
            fresh = fetch(seat.process, self._question)
            seat.values |= {name: value for name, value in fresh.items() if name not in replaced}

    def _check(self, case: Case, seat: Seat) -> Failure | None:
        if self._question.sealed:
            return check_sealed(case, seat.values or {})
        for name in staff_files_for(self._question, case, self._staff):
            self._seating.place(seat.process, name, self._staff[name].read_bytes())
        return check_unsealed(case, seat.process)

    def _describe(self, index: int, seat: Seat, failure: Failure | None) -> Outcome:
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

    def _outputs(self, seat: Seat, failure: Failure | None) -> tuple[Output, ...]:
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


@cache
def _library(origin: str) -> Any:
    try:
        return pkgutil.resolve_name(origin)
    except (ImportError, AttributeError) as error:
        raise GraderError(f"The tests need {origin}, which the grader lacks: {error}") from None
