"""One question's cases on one state of the notebook.

They start in the cheapest place that keeps the question to itself, and start again in the next if a
failure there cannot be trusted.
"""

from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property

from autograder.judge.case_runner import CaseRunner, Outcome
from autograder.judge.course_files import CourseFiles
from autograder.model.course import Question
from autograder.model.result import Verdict, points_for
from autograder.model.storage import total
from autograder.model.task import Task
from autograder.notebook.log import RunLog
from autograder.notebook.session import Session
from autograder.notebook.steps import PutIn, Steps
from autograder.sandbox.obstacles import REFUSED
from autograder.sandbox.process import Process
from autograder.sandbox.scratch import Snapshot

_INEXACT_SECONDS = 1  # a fork that has lost its threads may wait for them for ever
# Once a case has run out its time, the others get this many times what the reference took.
_SHORT_LIMIT_FACTOR = 10
_SHORTEST_LIMIT = 0.5


class _Place(Enum):
    COPY = auto()  # no process: the judge has its own copy of the data. A failure always counts
    FORK = auto()  # the question's own fork. A failure counts if the fork was exact
    ALONE = auto()  # the notebook's own process, run again for this question


@dataclass(frozen=True)
class Score:
    question: Question
    steps: Steps
    outcomes: dict[int, Outcome]  # by the case's position
    log: RunLog  # as it was at the time

    @cached_property
    def passes(self) -> set[int]:
        return {index for index, outcome in self.outcomes.items() if outcome.passed}

    @property
    def passed(self) -> bool:
        return len(self.passes) == len(self.outcomes)

    @property
    def earned(self) -> Fraction:
        cases = self.question.cases
        each = (
            (o.verdict, cases[i].worth if o.passed else o.credit) for i, o in self.outcomes.items()
        )
        return points_for(each, self.question.all_or_nothing)

    @cached_property
    def merit(self) -> tuple[Fraction, Fraction, int]:
        worths = total(self.question.cases[index].worth for index in self.passes)
        return self.earned, worths, len(self.passes)

    @property
    def put_in(self) -> list[Question]:
        """The earlier questions whose reference answers were used."""
        return [step.question for step in self.steps if isinstance(step, PutIn)]


class QuestionRun:
    def __init__(
        self,
        session: Session,
        question: Question,
        steps: Steps,
        tests: CourseFiles,
        task: Task,
    ) -> None:
        self.question, self.steps = question, steps
        self._session, self._tests, self._task = session, tests, task
        self._outcomes: dict[int, Outcome] = {}
        self._runner: CaseRunner | None = None
        self._files: Snapshot = {}  # as the runner left them
        self._has_crashed = False
        self._place = _Place.COPY if question.reads_data and not task.watched else _Place.FORK

    def public(self) -> Score:
        if self.question.cases:  # even with no public case, so that the notebook's errors are known
            self._start_process()
        score = self._run(hidden=False)
        if len(self._outcomes) == len(self.question.cases):
            self._end_process()
        elif self._runner and self._place is not _Place.COPY:
            self._files = self._session.files()
        return score

    def all(self) -> Score:
        if self._runner and not self._is_as_left(self._runner):
            # The hidden cases follow the public ones in one process, so those must run again.
            for index in self._runner.done:
                del self._outcomes[index]
            self._end_process()
        score = self._run(hidden=True)
        self._end_process()
        return score

    def _run(self, *, hidden: bool) -> Score:
        cases = self.question.cases
        due = [i for i, case in enumerate(cases) if not case.hidden]
        due += [i for i, case in enumerate(cases) if case.hidden and hidden]
        failures = 0
        while (index := next((i for i in due if i not in self._outcomes), None)) is not None:
            runner = self._runner or self._start_process()
            self._outcomes[index] = outcome = runner.run(index, self._seconds(index))
            failures += not outcome.passed
            if not (outcome.passed or self._stands(outcome, failures == 1)):
                self._has_crashed, self._place = self._place is _Place.ALONE, _Place.ALONE
                self._outcomes.clear()
                self._end_process()
            elif runner.process.stopped:
                self._end_process()
        outcomes = dict(sorted(self._outcomes.items()))
        return Score(self.question, self.steps, outcomes, self._session.log.copy())

    def _stands(self, failure: Outcome, is_first: bool) -> bool:
        """Whether the question's own code must be the cause."""
        if self._place is _Place.COPY:
            return True
        if self._place is _Place.ALONE:  # a crash that does not happen again came from outside
            return failure.verdict is not Verdict.CRASHED or self._has_crashed
        # Forks share the sandbox's limits, and without namespaces cannot read their own /proc.
        return (
            failure.verdict not in (Verdict.CRASHED, Verdict.OVER_LIMIT)
            and not any(obstacle.startswith(REFUSED) for obstacle in failure.obstacles)
            # One thorough look is enough, since nothing else runs until this question is done.
            and self._session.forks_are_exact(thorough=is_first)
        )

    def _seconds(self, index: int) -> float:
        seconds = self._session.course.limits.case_seconds
        timed_out = any(each.verdict is Verdict.TIMED_OUT for each in self._outcomes.values())
        if timed_out and (expected := self.question.expected):
            short = max(_SHORTEST_LIMIT, _SHORT_LIMIT_FACTOR * expected[index].seconds)
            seconds = min(seconds, short)
        may_hang = self._place is _Place.FORK and not self._session.forks_are_exact()
        return min(seconds, _INEXACT_SECONDS) if may_hang else seconds

    def _start_process(self) -> CaseRunner:
        session = self._session
        if session.has_staff_files and self.question.sealed:
            session.close()
        while not (process := self._process_here()):
            self._place = _Place.FORK if self._place is _Place.COPY else _Place.ALONE
        self._runner = CaseRunner(
            session, process, self.question, self.steps, self._tests, self._task
        )
        return self._runner

    def _process_here(self) -> Process | None:
        session, question, steps = self._session, self.question, self.steps
        match self._place:
            case _Place.COPY:
                return session.copy_after(steps, question.fetched, question.own_imports)
            case _Place.FORK:
                return session.fork_after(steps)
            case _Place.ALONE:
                return session.alone_after(steps)

    def _is_as_left(self, runner: CaseRunner) -> bool:
        """Whether other questions have left this one's process and files alone meanwhile."""
        session = self._session
        if self._place is _Place.COPY:
            return True
        return (
            not runner.process.stopped
            and not (session.has_staff_files and self.question.sealed)
            and session.files() == self._files
        )

    def _end_process(self) -> None:
        if self._runner:
            self._runner.close()
        self._runner = None
