"""The order in which a submission is judged, and which judgement counts.

1. Every question as the notebook left it: all public cases, then all hidden ones.
2. A function that lost points and was changed after its check cell: as it stood there.
3. A question that lost points and uses an earlier function: with the reference upstream.

Text from a sandbox reaches the student only from the public cases of the first round, before any
sandbox has seen a hidden input or reference code. Later rounds give verdicts and nothing else.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import takewhile
from pathlib import Path

from autograder.feedback import diagnosis, notes
from autograder.judge.seating import Seating
from autograder.judge.trial import Outcome, Trial
from autograder.model.course import Question
from autograder.model.result import CaseResult, CodeError, Doubt, QuestionResult, Result, Verdict
from autograder.model.storage import total
from autograder.model.task import Task
from autograder.model.trace import Trace
from autograder.notebook.session import Session
from autograder.sandbox.faults import GraderError


@dataclass(frozen=True, slots=True)
class _Round:
    question: Question
    outcomes: list[Outcome]
    stood_in: tuple[str, ...] = ()
    at_check: bool = False

    @property
    def passed(self) -> bool:
        return all(outcome.verdict is Verdict.PASSED for outcome in self.outcomes)

    @property
    def traces(self) -> list[Trace]:
        return [outcome.trace for outcome in self.outcomes]

    @property
    def merit(self) -> tuple[Fraction, int]:
        cases = zip(self.question.cases, self.outcomes, strict=True)
        won = [case.worth for case, outcome in cases if outcome.verdict is Verdict.PASSED]
        return total(won), len(won)


class Judge:
    def __init__(self, session: Session, task: Task, staff: dict[str, Path]) -> None:
        self._session, self._task, self._staff = session, task, staff
        self._plan, self._seating = session.plan, Seating(session)
        self._trial = partial(Trial, self._seating, staff=staff, traced=task.traced)
        self._questions = [
            question
            for question in session.course.questions
            if question.name in task.only or not task.only
        ]

    def result(self) -> Result:
        session, seating, alone = self._session, self._seating, len(self._questions) == 1
        seating.expect([(q, self._plan.stop(q)) for q in self._questions if q.cases], last=alone)
        if not (alone or self._task.traced or self._plan.assigns_globals):
            seating.share([q for q in self._questions if q.sealed and not q.at_check])
        trials: dict[str, Trial] = {}
        for question in self._questions:
            upstream = [trials[q.name] for q in self._upstream(question) if q.name in trials]
            trials[question.name] = self._trial(question, upstream=upstream)
        found = {q.name: _run(trials[q.name], q, hidden=False) for q in self._questions}
        if asked := [question for question in self._questions if question.cases]:
            seating.seat(asked[-1])  # with no public case, the notebook has not run yet
        errors = notes.run_errors(session)
        run_notes = notes.run_notes(session, errors)
        for question in sorted(asked, key=lambda question: not question.sealed):
            found[question.name] |= _run(trials[question.name], question, hidden=True)
            seating.finish(question)
        first = {q.name: _Round(q, _in_order(found[q.name])) for q in self._questions}
        best = dict(first)
        self._try_check_cells(best)
        self._try_stand_ins(best)
        self._refuse_a_full_disk(best.values())
        doubts = tuple(Doubt(n, why) for n in best for why in self._needs([best[n]], errors))
        questions = (self._question(first[name], best[name], errors) for name in best)
        doubted = {doubt.question for doubt in doubts}
        return Result(
            tuple(replace(q, in_doubt=q.name in doubted) for q in questions),
            run_notes,
            staff_doubts=doubts,
        )

    def _again(
        self, question: Question, stop: int, stand_ins: Sequence[Question] = (), last: bool = False
    ) -> list[Outcome]:
        self._seating.expect([(question, stop)], last=last)
        trial = self._trial(question, stand_ins=stand_ins)
        return _in_order(_run(trial, question, hidden=False) | _run(trial, question, hidden=True))

    def _try_check_cells(self, best: dict[str, _Round]) -> None:
        for name, last in best.items():
            question = last.question
            if not (last.passed or question.at_check) and self._plan.changes_after_check(question):
                outcomes = self._again(question, self._plan.check(question))
                earlier = _Round(question, outcomes, at_check=True)
                if earlier.merit > last.merit:
                    best[name] = earlier

    def _try_stand_ins(self, best: dict[str, _Round]) -> None:
        """In notebook order, so that no fork holds the answer to a question still to be judged."""
        lost = {name for name, own in best.items() if not own.passed}
        retries = []
        for own in (best[name] for name in best if name in lost):
            upstream = self._upstream(own.question)
            tainted = any(earlier.name in lost for earlier in upstream)
            # Otherwise a known mistake gives these very numbers with the reference upstream.
            if tainted or (upstream and not diagnosis.repeats_throughout(own.question, own.traces)):
                retries.append((own, upstream, tainted))
        for own, upstream, tainted in retries:
            question = own.question
            stop = self._plan.check(question) if own.at_check else self._plan.stop(question)
            outcomes = self._again(question, stop, upstream, last=own is retries[-1][0])
            names = tuple(function for earlier in upstream for function in earlier.functions)
            helped = _Round(question, outcomes, names, own.at_check)
            # On a tie, outputs free of an upstream error are the ones that can name a mistake.
            if helped.merit > own.merit or (helped.merit == own.merit and tainted):
                best[question.name] = helped

    def _upstream(self, question: Question) -> list[Question]:
        """Even those that passed: two right functions can disagree on a shape between them."""
        if not question.functions:
            return []
        used = self._plan.used_by(question.functions)
        if not question.sealed:  # its cases would test our function in place of the student's
            used -= set(question.reads)
        return [
            earlier
            for earlier in takewhile(lambda q: q is not question, self._session.course.questions)
            if used.intersection(earlier.functions) and not self._plan.is_reference(earlier)
        ]

    def _refuse_a_full_disk(self, rounds: Iterable[_Round]) -> None:
        lost = [each for each in rounds if not each.passed]
        faults = [*self._session.faults.values(), *(o.fault for r in lost for o in r.outcomes)]
        if lost and any(fault and "[Errno 28]" in fault.message for fault in faults):
            raise GraderError("The grader's temporary folder is full.")

    def _needs(self, rounds: Iterable[_Round], errors: dict[int, CodeError]) -> tuple[str, ...]:
        needs, staff_modules = [], {Path(name).stem for name in self._staff}
        for each in rounds:
            if not each.passed:
                pairs = zip(each.question.expected, each.outcomes, strict=False)
                if any(own.failed_at and got.verdict is not Verdict.PASSED for own, got in pairs):
                    needs.append(f"{each.question.name} lost a case that the solution fails too.")
                needs += _live_answer(each)
                used = self._plan.used_by(each.question.reads)
                messages = [str(outcome.fault) for outcome in each.outcomes if outcome.fault] + [
                    error.message
                    for index, error in errors.items()
                    if self._plan.steps[index].statement.binds & (used | {"*"})
                ]
                needs += [
                    f"The grader lacks the package {package}."
                    for package in sorted(notes.missing_packages(messages, staff_modules))[:3]
                ]
        return tuple(needs)

    def _question(
        self, first: _Round, best: _Round, errors: dict[int, CodeError]
    ) -> QuestionResult:
        question = best.question
        cases = tuple(self._case(first, best, index) for index in range(len(question.cases)))
        remarks = []
        if best.at_check:
            remarks.append(
                "Code after the check cell changes this answer. It did better as it stood at the "
                "check cell, so that version counts."
            )
        result = QuestionResult(
            question.name, cases, question.all_or_nothing, stood_in=best.stood_in, notes=(*remarks,)
        )
        if best.passed:
            return result
        raised = (case.detail.error for case in cases if case.detail and case.detail.error)
        error = notes.error_behind(self._session, question, errors, own=True) or next(raised, None)
        if error and error.message.startswith("NameError") and not best.stood_in:
            error = notes.error_behind(self._session, question, errors, own=False) or error
        traces = best.traces
        if mistake := diagnosis.name_mistake(question, traces):
            return replace(result, error=error, mistake=mistake.name, hint=mistake.hint)
        hint = diagnosis.symptom(question, [case.verdict for case in cases], traces)
        return replace(result, error=error, hint=hint, staff_signature=diagnosis.signature(traces))

    def _case(self, first: _Round, best: _Round, index: int) -> CaseResult:
        case, outcome, seen = (
            best.question.cases[index],
            best.outcomes[index],
            first.outcomes[index],
        )
        shown = not case.hidden and seen.verdict is outcome.verdict
        return CaseResult(
            case.title,
            case.hidden,
            outcome.verdict,
            case.worth,
            case.praise if outcome.verdict is Verdict.PASSED else case.hint,
            seen.detail if shown else None,
            outcome.detail,
            outcome.trace if self._task.traced else None,
        )


def _live_answer(lost: _Round) -> list[str]:
    """A doctest written for otter may accept an object that cannot leave the sandbox whole."""
    kinds = [
        kind
        for case, outcome in zip(lost.question.cases, lost.outcomes, strict=True)
        if lost.question.sealed and not case.function and outcome.verdict is Verdict.RAISED
        for kind in outcome.trace.inexact
    ]
    return [
        f"{lost.question.name} was answered with a {kind[:40]} where the solution has plain data, "
        "and a case could not use it. The answer may be right."
        for kind in kinds[:1]
    ]


def _run(trial: Trial, question: Question, *, hidden: bool) -> dict[int, Outcome]:
    return {i: trial.run(i) for i, case in enumerate(question.cases) if case.hidden == hidden}


def _in_order(outcomes: dict[int, Outcome]) -> list[Outcome]:
    return [outcomes[index] for index in sorted(outcomes)]
