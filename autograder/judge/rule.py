"""How a notebook is judged.

1. It is run as Jupyter runs it (notebook/).
2. A point is lost only by the question alone: in its own process state, with its own files and
   with fresh test modules (question_run.py).
3. A question that loses points gets two second chances, and its best score counts. First, it is
   judged as it stood at its check cell. Second, the notebook is replayed with the reference's
   answer put in after each earlier question.
4. A loss that may be ours goes to a person (doubts.py).

What students see before hidden results are released is each question's `early` score. It is taken
from sandboxes that have not yet met a hidden input or the reference.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from autograder.judge.doubts import find_doubts, why_sealing_may_matter
from autograder.judge.question_run import QuestionRun, Score
from autograder.model.course import Question
from autograder.model.result import Doubt
from autograder.notebook.log import RunLog
from autograder.notebook.plan import Plan
from autograder.notebook.session import Session, TooLong
from autograder.notebook.steps import PutIn, Steps

OpenSession = Callable[[RunLog], Session]
StartRun = Callable[[Session, Question, Steps], QuestionRun]


@dataclass(frozen=True, slots=True)
class Judged:
    scores: tuple[Score, ...]  # the first, then those of any second chances
    early: Score  # of the public cases
    doubts: tuple[Doubt, ...] = ()

    @property
    def question(self) -> Question:
        return self.early.question

    @property
    def best(self) -> Score:
        return max(self.scores, key=lambda score: score.merit)

    def plus(self, score: Score) -> "Judged":
        return replace(self, scores=(*self.scores, score))

    def doubting(self, *doubts: Doubt) -> "Judged":
        return replace(self, doubts=(*self.doubts, *doubts))


@dataclass(frozen=True, slots=True)
class Judgement:
    questions: list[Judged]
    early_log: RunLog


def judge(
    plan: Plan,
    questions: Sequence[Question],
    open_session: OpenSession,
    start: StartRun,
    *,
    chances: bool,
) -> Judgement:
    with open_session(RunLog()) as session:
        runs = [start(session, question, plan.as_left(question)) for question in questions]
        first, early_log = _public_then_hidden(runs, session)
    results = {question.name: first[question.name] for question in questions}
    cut_short = chances
    if chances:
        with suppress(TooLong), open_session(early_log.copy()) as session:
            _try_check_cells(results, plan, session, start)
            _try_replays(results, plan, session, start)
            _try_unsealed(results, session, start)
            cut_short = False
    doubted = [r.doubting(*find_doubts(plan, r.scores, cut_short)) for r in results.values()]
    return Judgement(doubted, early_log)


def confirm(
    plan: Plan, questions: Sequence[Question], open_session: OpenSession, start: StartRun
) -> Judgement | None:
    """For a shortcut, which may only confirm passes. It gives up at the first failure."""

    def passing(score: Score) -> Score:
        if not score.passed:
            raise _Unconfirmed
        return score

    with suppress(_Unconfirmed, TooLong), open_session(RunLog()) as session:
        runs = [start(session, question, plan.as_left(question)) for question in questions]
        results, early_log = _public_then_hidden(runs, session, passing)
        return Judgement([results[question.name] for question in questions], early_log)
    return None


class _Unconfirmed(Exception):
    pass


def _public_then_hidden(
    runs: list[QuestionRun], session: Session, heard: Callable[[Score], Score] = lambda s: s
) -> tuple[dict[str, Judged], RunLog]:
    """Every public case ends before a hidden one starts."""
    runs.sort(key=lambda run: len(run.steps))
    early = {run: heard(run.public()) for run in runs}
    early_log = session.log.copy()
    runs.sort(key=lambda run: not run.question.sealed)  # the others may bring in staff files
    return {run.question.name: Judged((heard(run.all()),), early[run]) for run in runs}, early_log


def _try_check_cells(
    results: dict[str, Judged], plan: Plan, session: Session, start: StartRun
) -> None:
    lost = [r for r in results.values() if not r.best.passed]
    lost = [r for r in lost if plan.at_check(r.question) != r.best.steps]
    # Those with a public failure go first, so that their sandbox owes nothing to a hidden case.
    for group in ([r for r in lost if not r.early.passed], [r for r in lost if r.early.passed]):
        runs = [start(session, r.question, plan.at_check(r.question)) for r in group]
        for name, again in _public_then_hidden(runs, session)[0].items():
            early = max(results[name].early, again.early, key=lambda score: score.merit)
            results[name] = replace(results[name].plus(again.best), early=early)


def _try_replays(results: dict[str, Judged], plan: Plan, session: Session, start: StartRun) -> None:
    for name, steps in _replays(results, plan):
        question = results[name].question
        score = start(session, question, steps).all()
        # What a blank answer would also pass here is the reference's work, not the student's.
        if not question.passed_by_blank or score.passes - set(question.passed_by_blank):
            results[name] = results[name].plus(score)


def _replays(results: dict[str, Judged], plan: Plan) -> Iterator[tuple[str, Steps]]:
    """All those up to a check cell come first, because one run of the notebook serves them all.

    That run can then go on to the end for the last of them.
    """
    for as_left in (False, True):
        for name in reversed(results) if as_left else results:
            if not results[name].best.passed:
                question = results[name].question
                at_check, at_end = plan.replays(question, _tested_again(question, results))
                steps = at_end if as_left else at_check
                is_new = not as_left or at_end != at_check
                if is_new and any(isinstance(step, PutIn) for step in steps):
                    yield name, steps


def _tested_again(question: Question, results: dict[str, Judged]) -> set[str]:
    """Several of nbgrader's cells may test one answer. If the earlier ones found nothing wrong with
    it, the reference must not take its place, or its error would never be charged."""
    passed = (each.question for each in results.values() if each.best.passed and question.is_cell)
    return {each.name for each in passed if {*each.reference_answers} & {*question.reads}}


def _try_unsealed(results: dict[str, Judged], session: Session, start: StartRun) -> None:
    """Some answers fail only because they are sealed. Such an answer could also be a fake."""
    for name, judged in results.items():
        for score in judged.scores if not judged.best.passed else ():
            if cause := why_sealing_may_matter(score):
                inside = start(session, replace(score.question, sealed=False), score.steps).all()
                if inside.merit > judged.best.merit:
                    results[name] = judged.doubting(Doubt(name, cause))
                    break
