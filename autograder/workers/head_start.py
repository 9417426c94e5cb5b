"""The handout's leading cells, run once in a warm parent of their own, where they are slow.

A notebook that starts with those cells is first tried from there. That can only confirm full marks:
at its first failure it is judged from the top, as if nothing had been tried.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import takewhile

from autograder.model.course import Role
from autograder.notebook.commands import commands_for, recorded
from autograder.notebook.log import RunLog
from autograder.notebook.plan import Plan
from autograder.notebook.session import Session
from autograder.notebook.steps import Restart, Run, Step, Steps
from autograder.sandbox.faults import GraderError
from autograder.sandbox.process import Parent
from autograder.workers.directory import WorkerDirectory

_WORTH_SECONDS = 1  # about what it takes to start another warm parent


class HeadStart:
    def __init__(self, handout: Plan, directory: WorkerDirectory, imports: tuple[str, ...]) -> None:
        self._course, self._directory, self._imports = handout.course, directory, imports
        self._steps = _leading(handout) if directory.walls_in_parents else ()
        self._parent: Parent | None = None
        self._leading_seconds = self._other_seconds = 0.0

    def note(self, plan: Plan, log: RunLog) -> None:
        """Hear how long a notebook that ran from the top took."""
        leading = {*self._shared_with(plan)}
        for step, seconds in log.seconds.items() if leading else ():
            if step in leading:
                self._leading_seconds += seconds
            else:
                self._other_seconds += seconds

    def sessions_for(self, plan: Plan) -> Callable[[RunLog], Session] | None:
        """None unless this notebook can skip its leading cells, and that is worth trying."""
        if not self._parent and self._leading_seconds > max(_WORTH_SECONDS, self._other_seconds):
            self._start_parent()
        if self._parent and (done := self._shared_with(plan)):
            return partial(Session, self._parent, self._course, self._course.starters, done=done)
        return None

    def _shared_with(self, plan: Plan) -> Steps:
        """The notebook's own first steps, if they are the handout's and no check is among them."""
        own = plan.whole[: len(self._steps)]
        is_same = [*map(_content, own)] == [*map(_content, self._steps)]
        states = (plan.as_left(question) for question in self._course.questions)
        return own if is_same and all(len(steps) >= len(own) for steps in states) else ()

    def _start_parent(self) -> None:
        steps, self._steps, self._leading_seconds = self._leaving_only_memory(), (), 0
        commands = [each for step in steps for each in commands_for(step, self._course)]
        if commands:
            with suppress(GraderError):
                self._parent = self._directory.parent_after(self._imports, recorded(commands))
                self._steps = steps

    def _leaving_only_memory(self) -> Steps:
        """As many of the cells as run cleanly in a sandbox, leaving nothing for forks to share."""
        log, parent = RunLog(), self._directory.parent(self._imports)
        clean: Steps = ()
        with Session(parent, self._course, self._course.starters, log) as session:
            for end, step in enumerate(self._steps, start=1):
                if isinstance(step, Run) and step.is_last:
                    has_forked = session.fork_after(self._steps[:end])
                    is_exact = has_forked and session.forks_are_exact(thorough=True)
                    has_written = session.written_files().keys() - self._course.starters.keys()
                    if not is_exact or has_written or log.faults or log.obstacles or log.stopped:
                        break
                    clean = self._steps[:end]
        return clean


def _leading(handout: Plan) -> Steps:
    """The handout's steps before its first question, within its first notebook."""

    def is_given(step: Step) -> bool:
        if isinstance(step, Run) and step.cell.number:
            given = handout.course.handout[step.cell.number - 1]
            return not given.question and given.role in (Role.GIVEN, Role.DEMONSTRATION)
        return not isinstance(step, Restart)

    return (*takewhile(is_given, handout.whole),)


def _content(step: Step) -> object:
    """Steps are equal only to themselves. This is equal where a kernel would be told the same."""
    if isinstance(step, Run):
        cell = step.cell
        return cell.text, cell.python, cell.count, step.statement.index, step.is_last
    return type(step)
