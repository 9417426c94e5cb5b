"""A judge process: the worker that holds the tests, and judges one submission at a time.

Any error that nobody expected ends it, and the pool tries the submission again with a new one.
"""

import gc
import os
import signal
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from autograder.feedback.explain import explain
from autograder.judge.alarm import alarm
from autograder.judge.checking import BrokenTest
from autograder.judge.question_run import QuestionRun
from autograder.judge.rehearsal import rehearse
from autograder.judge.rule import confirm, judge
from autograder.model.course import Course
from autograder.model.result import Result
from autograder.model.storage import dump, load
from autograder.model.submission import Work
from autograder.model.task import Search, Task
from autograder.notebook.cases import replace_otter
from autograder.notebook.log import RunLog
from autograder.notebook.plan import Plan
from autograder.notebook.planner import Planner
from autograder.notebook.session import Session, TooLong
from autograder.notebook.steps import statements
from autograder.sandbox.faults import GraderError, Stopped
from autograder.sandbox.process import Budget
from autograder.sandbox.scratch import remove
from autograder.workers.directory import WorkerDirectory
from autograder.workers.head_start import HeadStart
from autograder.workers.packages import Packages
from autograder.workers.probe import probe
from autograder.workers.protocol import CourseBundle, Reply, Request, Surveyed

_JUDGE_BYTES = 4 * 2**30
_SURVEY_SECONDS = 60


class JudgeProcess:
    def __init__(self, bundle: CourseBundle, directory: WorkerDirectory) -> None:
        self._bundle, self._directory = bundle, directory
        self._packages = Packages(bundle.course, directory.public)
        directory.parent(self._packages.usual)
        self._use(bundle.course)
        self._files = directory.enter_test_folder()

    def _use(self, course: Course) -> None:
        self._course, self._planner = course, Planner(course)
        handout = self._planner.plan(course.blank)
        self._head_start = HeadStart(handout, self._directory, self._packages.usual)

    def reply(self, request: Request) -> Reply:
        if request.course:
            self._use(request.course)
        if request.task and request.task.search:
            return Reply(request.key, self._search(request.task.work, request.task.search))
        if request.task:
            return Reply(request.key, self._judge(request.task))
        if request.survey:
            return Reply(surveyed=self._survey(request.survey, request.to_pickle))
        if task := request.rehearse:
            return Reply(rehearsal=rehearse(*self._prepare(task.work), self._files, task))
        if request.packages:
            return Reply(missing=self._packages.missing())
        parent = self._directory.parent(self._packages.usual)
        findings = probe(parent, map(Path, self._bundle.private), self._directory.path)
        return Reply(findings=tuple(findings), missing=self._packages.missing())

    def _prepare(self, work: Work) -> tuple[Plan, Callable[[RunLog], Session]]:
        with alarm():
            plan = self._planner.plan(work)
        parent = self._directory.parent(self._packages.to_load(statements(plan.whole)))
        return plan, partial(Session, parent, self._course, self._course.starters | work.files)

    def _judge(self, task: Task) -> Result:
        questions = [q for q in self._course.questions if q.name in task.only or not task.only]
        start = partial(QuestionRun, tests=self._files, task=task)
        try:
            plan, open_session = self._prepare(task.work)
            # A student's own files could change what the leading cells do.
            is_usual = not (task.traced or task.watched or task.work.files)
            shortcut = self._head_start.sessions_for(plan) if is_usual else None
            judgement = confirm(plan, questions, shortcut, start) if shortcut else None
            if judgement is None:
                judgement = judge(plan, questions, open_session, start, chances=task.second_chances)
                if is_usual:
                    self._head_start.note(plan, judgement.early_log)
        except (TooLong, Stopped):
            return Result(staff_failure="The notebook takes too long to grade within the limits.")
        except BrokenTest as error:
            return Result(staff_failure=str(error))
        result = explain(plan, judgement, task)
        if self._directory.scratch.ran_out_of_room() and result.questions_losing_points:
            raise GraderError("The grader's temporary folder is full.")
        return result

    def _search(self, work: Work, wanted: Search) -> Result:
        from autograder.feedback.search.run import search  # most judges never need it

        def passes(changed: Work) -> bool:
            result = self._judge(Task(changed, only=(wanted.question,)))
            return not result.staff_failure and result.question(wanted.question).passed

        plan, open_session = self._prepare(work)
        session = open_session(RunLog())
        return Result(findings=search(work, wanted, plan, session, self._files, passes))

    def _survey(self, solved: Work, to_pickle: Sequence[str]) -> dict[str, Surveyed]:
        surveyed = {}
        plan, open_session = self._prepare(solved)
        with open_session(RunLog()) as session:
            for question in self._course.questions:
                steps = plan.before_check(question)
                process = session.fork_after(steps) or session.alone_after(steps)
                process.budget = Budget(_SURVEY_SECONDS)
                kinds = process.ask("kinds", [*question.reads])
                names = (name for name in to_pickle if kinds.get(name, [""])[0] == "value")
                pickles = {name: process.ask("pickled", name) for name in names}
                kept = {name: bytes(data) for name, data in pickles.items() if data is not None}
                surveyed[question.name] = Surveyed(kinds, kept)
        return surveyed


def _protect_self() -> None:
    """A hostile value can make a test ask for any amount of memory."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if sys.platform == "linux":
        import resource

        if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (_JUDGE_BYTES, resource.RLIM_INFINITY))


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    home = Path(sys.argv[1])  # known before any message, since the pool may die at any time
    try:
        bundle = load(requests.readline(), CourseBundle)
        _protect_self()
        replace_otter()
        warnings.showwarning = lambda *_, **__: None
        with closing(WorkerDirectory(bundle, home)) as directory:
            worker = JudgeProcess(bundle, directory)
            gc.freeze()
            for line in requests:
                replies.write(dump(worker.reply(load(line, Request))) + b"\n")
                replies.flush()
    finally:
        remove(home)


if __name__ == "__main__":
    main()
    os._exit(0)  # unloading the libraries would only keep the pool waiting
