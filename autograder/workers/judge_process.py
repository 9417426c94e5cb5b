"""A judge process. It holds the tests, and judges one submission at a time for a pool.

Any error that nobody expected ends it, and the pool tries the submission again with a new one.
"""

import gc
import os
import re
import signal
import sys
import warnings
from contextlib import closing
from importlib import metadata, util
from pathlib import Path

from autograder.judge.alarm import alarm
from autograder.judge.checking import BrokenTest
from autograder.judge.judge import Judge
from autograder.judge.seating import Seating
from autograder.model.course import Course
from autograder.model.result import Result
from autograder.model.storage import dump, load
from autograder.model.submission import Work
from autograder.model.task import Task
from autograder.notebook.plan import Planner
from autograder.notebook.session import Session, TooLong
from autograder.sandbox.cases import replace_otter
from autograder.sandbox.faults import GraderError, Stopped
from autograder.sandbox.process import Budget
from autograder.sandbox.scratch import remove
from autograder.workers.directory import Workshop
from autograder.workers.probe import probe
from autograder.workers.protocol import Opening, Reply, Request

_JUDGE_BYTES = 4 * 2**30


class Worker:
    def __init__(self, opening: Opening, workshop: Workshop) -> None:
        self._opening, self._workshop = opening, workshop
        self._use(opening.course)
        workshop.parent(self._planner.imports)
        self._staff = workshop.enter_staff_folder()

    def _use(self, course: Course) -> None:
        helpers = [
            (self._workshop.public / name).read_text("utf-8", errors="replace")
            for name in course.files
            if name.endswith(".py") and not name.startswith("tests/")
        ]
        self._course, self._planner = course, Planner(course, helpers)

    def reply(self, request: Request) -> Reply:
        if request.course:
            self._use(request.course)
        if request.task:
            return Reply(self._judge(request.task))
        if request.survey:
            return Reply(kinds=self._survey(request.survey))
        if request.packages:
            return Reply(missing=self._missing_packages())
        parent = self._workshop.parent(self._planner.imports)
        findings = probe(parent, map(Path, self._opening.private))
        return Reply(findings=tuple(findings), missing=self._missing_packages())

    def _session(self, work: Work) -> Session:
        with alarm():
            plan = self._planner.plan(work)
        imports = self._planner.extra_imports if plan.needs_extras else self._planner.imports
        files = self._course.starters | work.files
        return Session(self._workshop.parent(imports), self._course, plan, files)

    def _judge(self, task: Task) -> Result:
        try:
            with self._session(task.work) as session:
                result = Judge(session, task, self._staff).result()
        except (TooLong, Stopped):
            return Result(staff_failure="The notebook takes too long to grade within the limits.")
        except BrokenTest as error:
            return Result(staff_failure=str(error))
        if not self._workshop.scratch.has_room() and result.questions_losing_points:
            raise GraderError("The grader's temporary folder is full.")
        return result

    def _survey(self, work: Work) -> dict[str, dict[str, tuple[str, str]]]:
        kinds = {}
        with self._session(work) as session:
            seating = Seating(session)
            seating.expect([(q, session.plan.check(q)) for q in self._course.questions])
            for question in self._course.questions:
                process = seating.seat(question).process
                process.budget = Budget(60)
                kinds[question.name] = process.ask("kinds", [*question.reads])
        return kinds

    def _missing_packages(self) -> tuple[str, ...]:
        imported = {
            name.partition(".")[0]
            for statement in self._planner.always_run
            if statement.is_import
            for name in statement.imports
        } - {
            "otter",
            "google",
            *(Path(name).parts[0].removesuffix(".py") for name in self._course.starters),
        }
        missing = {
            name for name in imported if name not in sys.modules and not util.find_spec(name)
        }
        for line in self._course.requirements:
            name = re.match(r"[\w.][\w.-]*(?=\s*([<>=!~\[@]|$))", line)
            if name and ";" not in line and not [*metadata.distributions(name=name[0])]:
                missing.add(name[0])
        return tuple(sorted(missing - {"otter-grader"}))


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
        opening = load(requests.readline(), Opening)
        _protect_self()
        replace_otter()
        warnings.simplefilter("ignore")
        with closing(Workshop(opening, home)) as workshop:
            worker = Worker(opening, workshop)
            gc.freeze()
            for line in requests:
                replies.write(dump(worker.reply(load(line, Request))) + b"\n")
                replies.flush()
    finally:
        remove(home)


if __name__ == "__main__":
    main()
    os._exit(0)  # unloading the libraries would only keep the pool waiting
