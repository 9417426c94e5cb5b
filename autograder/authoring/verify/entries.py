"""Whether the tests treat each entry of the catalogue as it deserves."""

from autograder.authoring.entries import Entry
from autograder.authoring.trial import Trial, describe, judge_all
from autograder.judge.task import Task
from autograder.model.result import Result


def judge_entries(trial: Trial) -> dict[Entry, Result]:
    key = trial.draft.key
    results = judge_all(trial.pool, [Task(variant.work) for variant in key.variants()])
    return dict(zip(key.entries, results, strict=True))


def problem_with(entry: Entry, result: Result) -> str:
    """Empty when all is well."""
    problem = _mistake_problem(entry, result) if entry.hint else _alternative_problem(result)
    kind = "mistake" if entry.hint else "alternative"
    return f"{entry.question}: the {kind} `{entry.name}` {problem}" if problem else ""


def _alternative_problem(result: Result) -> str:
    for question in result.questions:
        for case in question.cases:
            if not case.passed:
                return (
                    f'fails "{case.title}" of {question.name} ({describe(case)}). '
                    "Loosen the case, or move the entry to the mistakes."
                )
    return ""


def _mistake_problem(entry: Entry, result: Result) -> str:
    own = result.question(entry.question)
    if entry.question not in result.questions_losing_points:
        return "loses no points. Add a case that tells it from the reference."
    if others := sorted(result.questions_losing_points - {entry.question}):
        return (
            f"also costs points on {', '.join(others)}. The reference can stand in only for a "
            "function, and only in a sealed question."
        )
    if own.mistake and own.mistake != entry.name:
        return f"gets the hint of `{own.mistake}`. Add a case on which they differ, or drop one."
    if not own.mistake:
        return (
            "is not recognised, so nobody gets its hint. Its outputs must be the same on every "
            "run, and differ from those of the other mistakes."
        )
    return ""
