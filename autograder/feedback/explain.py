"""The judge's scores as a Result, with all that can be said about each lost question.

Text from a sandbox reaches a student only from an early score. Any other may have met a hidden
input or the reference, and gives only verdicts.
"""

from collections.abc import Sequence
from dataclasses import replace

from autograder.feedback import diagnosis, notes, symptoms
from autograder.judge.doubts import find_doubts, obstacles_met
from autograder.judge.forbidden import forbidden_uses
from autograder.judge.question_run import Score
from autograder.judge.rule import Judged, Judgement
from autograder.model.course import Role
from autograder.model.result import CaseResult, CodeError, Doubt, QuestionResult, Result
from autograder.model.task import Task
from autograder.notebook.dependencies import used_by
from autograder.notebook.plan import Plan
from autograder.notebook.statements import parse_cell, read_cell
from autograder.notebook.steps import statements

_AT_CHECK = "This answer did better as it stood at its check cell, so that version counts."


def explain(plan: Plan, judgement: Judgement, task: Task) -> Result:
    results = judgement.questions
    lost = {each.question.name for each in results if not each.best.passed}
    uses = [forbidden_uses(plan, task.work.files, each.question) for each in results]
    pairs = [*zip(results, uses, strict=True)]
    return Result(
        tuple(_noting(_question(plan, each, lost, task), found) for each, found in pairs),
        notes.run_notes(plan, judgement.early_log),
        staff_doubts=tuple(doubt for each, found in pairs for doubt in (*each.doubts, *found)),
        early=tuple(
            _noting(_early(plan, each.early), found) for each, found in pairs if task.early
        ),
    )


def _noting(result: QuestionResult, uses: Sequence[Doubt]) -> QuestionResult:
    places = (f" It is in cell {use.where.cell}." if use.where else "" for use in uses)
    said = (
        f"{u.cause}{place} The course staff will look."
        for u, place in zip(uses, places, strict=True)
    )
    return replace(result, notes=(*result.notes, *said))


def _question(plan: Plan, judged: Judged, lost: set[str], task: Task) -> QuestionResult:
    question, score = judged.question, _clearest(judged, lost)
    result = QuestionResult(
        question.name,
        _cases(score, judged.early, traced=task.traced),
        question.all_or_nothing,
        stood_in=_stood_in(score, lost),
        notes=(_AT_CHECK,) if score is not judged.scores[0] and not score.put_in else (),
        in_doubt=bool(judged.doubts),
    )
    if score.passed:
        return result
    result = replace(result, error=_error(judged.early, result.cases, bool(result.stood_in)))
    if _is_stub(plan, score):
        return _as_stub(result)
    traces = [outcome.trace for outcome in score.outcomes.values()]
    if mistake := diagnosis.name_mistake(question, traces):
        return replace(result, mistake=mistake.name, hint=mistake.hint)
    hint = diagnosis.symptom(question, [case.verdict for case in result.cases], traces)
    return replace(result, hint=hint, staff_signature=diagnosis.signature(question, traces))


def _early(plan: Plan, early: Score) -> QuestionResult:
    cases = _cases(early, early, traced=False)
    result = QuestionResult(
        early.question.name,
        cases,
        error=None if early.passed else _error(early, cases, is_helped=False),
        in_doubt=bool(find_doubts(plan, [early])),
    )
    return _as_stub(result) if not early.passed and _is_stub(plan, early) else result


def _is_stub(plan: Plan, score: Score) -> bool:
    """Whether each of the question's functions is last defined by the handout's own code."""
    functions = score.question.functions
    last = {name: each for each in statements(score.steps) for name in each.binds}
    cells = (each.cell.source for each in plan.course.handout if each.role is Role.ANSWER)
    stubs = {read_cell(each.source).shape for cell in cells for each in parse_cell(cell)}
    return bool(functions) and all(
        name in last and read_cell(last[name].source).shape in stubs for name in functions
    )


def _as_stub(result: QuestionResult) -> QuestionResult:
    """Advice on a formula would mislead a student who has not written one."""
    cases = tuple(case if case.passed else replace(case, hint="") for case in result.cases)
    return replace(result, cases=cases, hint=symptoms.STUB)


def _clearest(judged: Judged, lost: set[str]) -> Score:
    """Of the best scores, one that is free of an earlier question's error explains the most."""
    best = judged.best
    equal = (score for score in judged.scores if score.merit == best.merit)
    return next((score for score in equal if _repaired(score, lost)), best)


def _repaired(score: Score, questions: set[str]) -> list[str]:
    """The names of these questions that were put in, and that the answer seems to use."""
    names = [n for q in score.put_in if q.name in questions for n in q.reference_answers]
    used = used_by(statements(score.steps), score.question.reads) if names else set()
    return [name for name in dict.fromkeys(names) if name in used]


def _stood_in(score: Score, lost: set[str]) -> tuple[str, ...]:
    every = {question.name for question in score.put_in}
    names = _repaired(score, lost) or _repaired(score, every)
    return tuple(names or dict.fromkeys(n for q in score.put_in for n in q.reference_answers))


def _error(early: Score, cases: Sequence[CaseResult], is_helped: bool) -> CodeError | None:
    raised = (case.detail.error for case in cases if case.detail and case.detail.error)
    error = notes.error_behind(early, own=True) or next(raised, None)
    if error and error.message.startswith("NameError") and not is_helped:
        return notes.error_behind(early, own=False) or error
    return error


def _cases(score: Score, early: Score, *, traced: bool) -> tuple[CaseResult, ...]:
    results, met = [], tuple(dict(obstacles_met(score))) if traced else ()
    for index, outcome in score.outcomes.items():
        case, seen = score.question.cases[index], early.outcomes.get(index)
        results.append(
            CaseResult(
                case.title,
                case.hidden,
                outcome.verdict,
                case.worth,
                case.praise if outcome.passed else case.hint,
                seen.detail if seen and seen.verdict is outcome.verdict else None,
                outcome.detail,
                replace(outcome.trace, obstacles=met) if traced else None,
                outcome.credit,
            )
        )
    return tuple(results)
