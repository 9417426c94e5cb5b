"""Whether the cause of a lost point may be ours. A doubt changes no score: it calls a person."""

from collections.abc import Iterator, Sequence

from autograder.judge.question_run import Score
from autograder.judge.relevance import could_affect, failures_behind
from autograder.model.result import CodeError, Doubt, Verdict
from autograder.notebook.dependencies import names_shared
from autograder.notebook.log import place
from autograder.notebook.plan import Plan
from autograder.notebook.steps import CodeCell, runs, statements
from autograder.sandbox.obstacles import describe

_MOST = 3  # for one question
# No grader would have these, so a person could do nothing about them.
_NEVER_INSTALLED = [
    f"package {name}" for name in ("google", "reference", "solutions", "autograder")
]

Found = tuple[str, CodeError | None]  # a cause, and where it showed


def find_doubts(plan: Plan, scores: Sequence[Score], cut_short: bool = False) -> tuple[Doubt, ...]:
    """`scores` are all of one question's. What the solution meets too cannot explain a loss."""
    question = scores[0].question
    if any(score.passed for score in scores):
        return ()
    usual = {
        cause for trace in question.expected if not trace.failed_at for cause in trace.obstacles
    }
    found: dict[str, CodeError | None] = {}
    for cause, where in (each for score in scores for each in obstacles_met(score)):
        if cause not in usual:
            found.setdefault(cause, where)
    # An obstacle also makes later cells fail, so the saved outputs would only repeat it.
    found = found or dict(
        [*_against_saved_outputs(plan, scores), *_ran_past_a_failure(scores[0])][:1]
    )
    found |= dict(_flaws_in_the_tests(max(scores, key=lambda score: score.merit)))
    if cut_short:
        found["The notebook is so slow that its second chances were cut short."] = None
    return tuple(Doubt(question.name, *each) for each in [*found.items()][:_MOST])


def obstacles_met(score: Score) -> Iterator[Found]:
    """Refusals, missing packages and files, and limits, in the cases or in code that they need."""
    log = score.log
    for step in failures_behind(score):
        error = log.error_at(step, score.steps) or place("", step)
        raised = [log.faults[step].obstacle] if step in log.faults else []
        yield from _described([*raised, *log.obstacles.get(step, ())], error)
        if step in log.stopped:
            yield f"A statement was left out because it {log.stopped[step].reason}.", error
        elif step in log.dropped:
            yield "The notebook ran out of time, so some of its statements never ran.", error
    for outcome in score.outcomes.values():
        detail = outcome.detail
        yield from _described(outcome.obstacles, detail.error if detail else None)
        if outcome.verdict in (Verdict.OVER_LIMIT, Verdict.CRASHED) and detail and detail.message:
            yield detail.message.replace("Stopped: it", "A case was stopped because the code"), None


def _described(obstacles: Sequence[str], where: CodeError | None) -> Iterator[Found]:
    causes = (describe(each) for each in obstacles if each not in _NEVER_INSTALLED)
    return ((cause, where) for cause in causes if cause)


def _ran_past_a_failure(score: Score) -> Iterator[Found]:
    """Jupyter ends a cell at its first error, and so may have kept an earlier, right value."""
    failed, bound = {step.cell for step in score.log.faults}, set[str]()
    used = could_affect(score)[0] if failed else set()
    faults = score.log.faults.items()
    unwritten = {step.cell for step, fault in faults if fault.builtin == "NotImplementedError"}
    ended: set[CodeCell] = set()
    for step in runs(score.steps):
        changed = step.statement.binds | step.statement.alters
        if step in score.log.faults or step.statement.error:
            # What follows an unwritten answer, or a failed test, holds no answer to spoil.
            if not step.cell.is_test and step.cell not in unwritten:
                ended.add(step.cell)
        elif step.cell in ended and changed & bound & used and not step.statement.is_import:
            cause = "A statement that follows an error in its cell changes the answer."
            yield f"{cause} Jupyter would not have run it.", place("", step)
        if step.cell not in ended and not step.statement.is_import:
            bound |= step.statement.binds


def _against_saved_outputs(plan: Plan, scores: Sequence[Score]) -> Iterator[Found]:
    """Outputs can be forged or out of date, so they only ever ask for a person."""
    own = [score for score in scores if not score.put_in]
    question = own[0].question
    for step in failures_behind(own[0]):
        if step.cell.ran_cleanly and (error := own[0].log.error_at(step, own[0].steps)):
            said = error.message.partition("\n")[0][:120].rstrip(".")
            yield f"A cell ran cleanly for the student, but here it raises {said}.", error
    public = {index for index, case in enumerate(question.cases) if not case.hidden}
    if question.name in plan.saved_passes and not any(public <= each.passes for each in scores):
        failures = (o.detail for i, o in own[0].outcomes.items() if i in public and o.detail)
        where = next((detail.error for detail in failures), None)
        yield f"The check of {question.name} passed for the student, but fails here.", where


def _flaws_in_the_tests(best: Score) -> Iterator[Found]:
    question = best.question
    for index, outcome in best.outcomes.items():
        if not outcome.passed and question.expected[index:] and question.expected[index].failed_at:
            yield f"{question.name} lost a case that the solution fails too.", None


def why_sealing_may_matter(score: Score) -> str:
    """The cause to give if the answer turns out to do better unsealed. Empty if it could not."""
    question = score.question
    # These did not cross whole, or could not be used, where the solution's did.
    usual = {kind for trace in question.expected for kind in trace.inexact}
    met = {kind for outcome in score.outcomes.values() for kind in outcome.trace.inexact}
    if kinds := sorted(met - usual):
        return (
            f"{question.name} is answered with a {kinds[0][:40]}, unlike the solution. That passes "
            "more cases inside the notebook, so it may be right, or made to fool them."
        )
    if question.sealed and names_shared(question, statements(score.steps)):
        return (
            f"The answer to {question.name} uses a variable that its test cell sets, unlike the "
            "solution. That passes inside the notebook, so it may be a slip, or made to fool it."
        )
    return ""
