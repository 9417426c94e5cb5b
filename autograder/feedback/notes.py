"""What a student is told about the run of their notebook, and what a TA should look into."""

import re

from autograder.model.course import Question
from autograder.model.result import CodeError, Note
from autograder.notebook.session import Session

_MAX_NOTES = 12
_MISSING_MODULE = re.compile(r"No module named '(\w+)")
_NOT_FOR_GRADING = {"google", "reference", "solutions", "autograder"}


def run_errors(session: Session) -> dict[int, CodeError]:
    steps = session.plan.steps
    failed = {
        *session.faults,
        *session.stopped,
        *(i for i, s in enumerate(steps) if not s.statement.code),
    }
    errors = {index: session.error_at(index) for index in sorted(failed)[:200] if steps[index].cell}
    return {index: error for index, error in errors.items() if error}


def run_notes(session: Session, errors: dict[int, CodeError]) -> tuple[Note, ...]:
    plan = session.plan
    notes = [Note(_explain(session, index), error) for index, error in errors.items()]
    if len(notes) > _MAX_NOTES:
        notes[_MAX_NOTES:] = [Note("Further statements failed too. They are not listed.")]
    if session.dropped:
        cell = plan.steps[min(session.dropped)].cell
        notes.append(
            Note(f"The notebook ran out of time, so from cell {cell} only definitions ran.")
        )
    if plan.restored:
        names = ", ".join(plan.restored)
        notes.append(Note(f"The handout's code for {names} was missing, so it was put back."))
    if plan.experiments:
        cells = ", ".join(map(str, plan.experiments[:_MAX_NOTES]))
        notes.append(
            Note(f"No answer depends on your experiments in cell {cells}, so they were skipped.")
        )
    if plan.skipped:
        cells = "cell was" if plan.skipped == 1 else "cells were"
        notes.append(Note(f"{plan.skipped} demonstration {cells} not run. That costs nothing."))
    return tuple(notes)


def _explain(session: Session, index: int) -> str:
    if index in session.stopped:
        return "This statement was left out. The rest of the notebook still ran."
    if index not in session.faults:
        return "Python could not read this statement. The rest of the notebook still ran."
    if session.faults[index].builtin == "EOFError":
        return "This statement waits for typing, and nobody is there. The rest still ran."
    return "This statement raised an error. The rest of the notebook still ran."


def error_behind(
    session: Session, question: Question, errors: dict[int, CodeError], *, own: bool
) -> CodeError | None:
    """The first statement that failed to define the answer (`own`), or something that it uses."""
    names = set(question.functions or question.reads) - question.libraries.keys()
    if not own:
        names = session.plan.used_by(names)
    for index, error in errors.items():
        statement = session.plan.steps[index].statement
        if index < session.plan.stop(question) and names & statement.binds:
            return error
    return None


def missing_packages(messages: list[str], staff_modules: set[str]) -> set[str]:
    found = {match[1][:40] for text in messages if (match := _MISSING_MODULE.search(text))}
    return found - _NOT_FOR_GRADING - staff_modules
