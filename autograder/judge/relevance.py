"""Which failed statements could have touched a question. In doubt, a statement counts.

This reads the source text, so it only ever decides who is listed for a person, never a score.
"""

from autograder.judge.question_run import Score
from autograder.notebook.dependencies import imported_names, used_by
from autograder.notebook.statements import ANYTHING, Statement
from autograder.notebook.steps import Run, runs, statements
from autograder.sandbox.obstacles import REFUSED


def failures_behind(score: Score) -> list[Run]:
    """Statements that did not run as written, and that could have touched what the cases use."""
    log = score.log
    troubled = {*log.faults, *log.obstacles, *log.stopped, *log.dropped}
    failed = [step for step in runs(score.steps) if step in troubled or step.statement.error]
    failed = [step for step in failed if not step.is_assertion]
    if not failed:
        return []
    used, calls = could_affect(score)
    return [
        step
        for step in failed
        if (step.statement.binds | step.statement.alters) & {*used, ANYTHING}
        or step.statement in calls
        # What the system refused may have been meant for a file, which any code could read.
        or (step in log.faults and log.faults[step].obstacle.startswith(REFUSED))
    ]


def could_affect(score: Score) -> tuple[set[str], set[Statement]]:
    """The names that the cases seem to depend on, and the calls that may change one of them.

    A call such as `shuffle(cards)` or `load()` can change a name that it does not assign.
    """
    every = statements(score.steps)
    modules, used = imported_names(every), used_by(every, score.question.reads)
    assigned = {name: s.alters for s in every if s.is_definition for name in s.binds}
    calls = {
        each
        for each in every
        if each.is_bare_call
        and each.reads.union(*(assigned.get(name, ()) for name in each.reads)) & (used - modules)
    }
    # The functions that those calls use matter too, but not the other data that they are given.
    functions = {name for call in calls for name in call.reads if name in assigned}
    return used_by(every, used | functions), calls
