"""For the build: one of the staff's notebooks, run with every cell, and then its cases."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from autograder.judge.course_files import CourseFiles
from autograder.judge.question_run import QuestionRun, Score
from autograder.model.rehearsal import RECORD, Rehearsal, Trouble
from autograder.model.result import Verdict
from autograder.model.storage import total
from autograder.model.task import Task
from autograder.notebook.dependencies import used_by
from autograder.notebook.log import RunLog, place
from autograder.notebook.plan import Plan
from autograder.notebook.session import Session, TooLong
from autograder.notebook.steps import CodeCell, Run, Steps, runs, statements

_MOST_RECORDED = 16 * 2**20


def rehearse(
    plan: Plan, open_session: Callable[[RunLog], Session], tests: CourseFiles, task: Task
) -> Rehearsal:
    """The cases of the questions in `task.only` run too, inside the sandbox, where it is seen what
    they download and write."""
    steps, log = plan.every_cell, RunLog()
    asked = {q.name: replace(q, sealed=False) for q in plan.course.questions if q.name in task.only}
    opened: dict[CodeCell, list[str]] = {}
    scores: list[Score] = []
    written, record = set[str](), b""
    with suppress(TooLong), open_session(log) as session:
        for end, step in enumerate(steps, start=1):
            if isinstance(step, Run) and step.is_last:
                files = session.opened_after(steps[:end])
                opened[step.cell] = [name for name in files if name in plan.course.files]
        written |= session.written_files().keys()
        with suppress(OSError):
            record = session.read_written(RECORD, _MOST_RECORDED)
        for question in asked.values():
            traced = replace(task, traced=True)
            run = QuestionRun(session, question, plan.before_check(question), tests, traced)
            scores.append(run.all())
            written |= session.written_files().keys()
    outcomes = [(s.question.cases[i], outcome) for s in scores for i, outcome in s.outcomes.items()]
    met = [each for obstacles in log.obstacles.values() for each in obstacles]
    met += [each for case, outcome in outcomes if not case.hidden for each in outcome.obstacles]
    # What had to be stopped may never end, so its time says nothing of what the solution needs.
    took = [seconds for step, seconds in log.seconds.items() if step not in log.stopped]
    cases_took = [o.trace.seconds for _, o in outcomes if o.verdict is not Verdict.TIMED_OUT]
    return Rehearsal(
        troubles=tuple(_troubles(steps, log, opened)),
        obstacles=tuple(dict.fromkeys(met)),
        hidden_obstacles=tuple(o for case, each in outcomes if case.hidden for o in each.obstacles),
        written=tuple(sorted(written)),
        earned=total(score.earned for score in scores),
        statement_seconds=max(took, default=0),
        notebook_seconds=sum(took),
        case_seconds=max(cases_took, default=0),
        record=record.decode(errors="replace"),
    )


def _troubles(steps: Steps, log: RunLog, opened: dict[CodeCell, list[str]]) -> Iterator[Trouble]:
    every = runs(steps)
    for position, step in enumerate(every):
        if step.cell.number and (error := log.error_at(step, steps)):
            before = every[:position]
            uses = used_by(statements(tuple(before)), step.statement.reads)
            needed = {
                e.cell for e in before if e.statement.binds & uses and not e.statement.is_import
            }
            yield Trouble(
                place(error.message, step),
                log.faults[step].obstacle if step in log.faults else "",
                frozenset(uses | step.statement.binds),
                tuple(sorted(opened.get(step.cell, ()))),
                tuple(sorted({name for cell in needed for name in opened.get(cell, ())})),
            )
