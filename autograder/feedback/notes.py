"""What a student is told about the run of their notebook."""

from autograder.judge.question_run import Score
from autograder.model.result import CodeError, Note
from autograder.notebook.dependencies import used_by
from autograder.notebook.log import RunLog
from autograder.notebook.plan import Plan
from autograder.notebook.steps import Run, runs, statements

_MAX_NOTES = 12


def run_notes(plan: Plan, log: RunLog) -> tuple[Note, ...]:
    notes: list[Note] = []
    for step in runs(plan.whole):
        if step.cell.number and (error := log.error_at(step, plan.whole)):
            if len(notes) == _MAX_NOTES:
                notes.append(Note("Further statements failed too. They are not listed."))
                break
            notes.append(Note(_explain(log, step), error))
    if log.dropped:
        cell = next(iter(log.dropped)).cell.number
        notes.append(
            Note(f"The notebook ran out of time, so from cell {cell} only definitions ran.")
        )
    if plan.restored:
        names = ", ".join(plan.restored)
        notes.append(Note(f"The handout's code for {names} was missing, so it was put back."))
    if count := len(plan.left_out):
        cells = "cell was" if count == 1 else "cells were"
        notes.append(Note(f"{count} demonstration {cells} unchanged, and so not run."))
    return tuple(notes)


def _explain(log: RunLog, step: Run) -> str:
    if step in log.stopped:
        return "This statement was left out. The rest of the notebook still ran."
    if step.statement.error:
        return "Python could not read this statement. The rest of the notebook still ran."
    if log.faults[step].obstacle == "input":
        return "This statement waits for typing, and nobody is there. The rest still ran."
    return "This statement raised an error. The rest of the notebook still ran."


def error_behind(score: Score, *, own: bool) -> CodeError | None:
    """The first statement that failed to define the answer (`own`), or something that it uses."""
    question = score.question
    names = set(question.functions or question.reads) - question.libraries.keys()
    if not own:
        names = used_by(statements(score.steps), names)
    defining = (step for step in runs(score.steps) if names & step.statement.binds)
    errors = (score.log.error_at(step, score.steps) for step in defining if step.cell.number)
    return next(filter(None, errors), None)
