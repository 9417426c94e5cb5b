"""Whether the tests treat each entry of the catalogue as it deserves."""

from collections.abc import Mapping

from autograder.authoring.entries import Entry
from autograder.authoring.trial import Trial, describe, judge_all
from autograder.model.result import Result
from autograder.model.task import Task


def judge_entries(trial: Trial) -> dict[Entry, Result]:
    key = trial.draft.key
    results = judge_all(trial.pool, [Task(variant.work) for variant in key.variants()])
    return dict(zip(key.entries, results, strict=True))


def problems_with(trial: Trial, results: Mapping[Entry, Result]) -> dict[Entry, str]:
    sealed = {question.name for question in trial.course.questions if question.sealed}
    found = {}
    for entry, result in results.items():
        kind = "mistake" if entry.hint else "alternative"
        problem = _alternative_problem(result)
        if entry.hint:
            problem = _mistake_problem(entry, results, is_sealed=entry.question in sealed)
        if problem:
            found[entry] = f"{entry.question}: the {kind} `{entry.name}` {problem}"
    return found


def _alternative_problem(result: Result) -> str:
    for question in result.questions:
        for case in question.cases:
            if not case.passed:
                return (
                    f'fails "{case.title}" of {question.name} ({describe(case)}). '
                    "Loosen the case, or move the entry to the mistakes."
                )
    return ""


def _mistake_problem(entry: Entry, results: Mapping[Entry, Result], *, is_sealed: bool) -> str:
    result = results[entry]
    own = result.question(entry.question)
    if entry.question not in result.questions_losing_points:
        return "loses no points. Add a case that tells it from the reference."
    if others := sorted(result.questions_losing_points - {entry.question}):
        return (
            f"also costs points on {', '.join(others)}. A replay mends only the names that this "
            "question tests, and only as far as `carry_forward` allows."
        )
    if own.mistake and own.mistake != entry.name:
        return f"gets the hint of `{own.mistake}`. Add a case on which they differ, or drop one."
    # The judge sees no outputs of an unsealed question. The search for hints names its mistakes.
    if is_sealed and not own.mistake:
        remedy = "Its outputs must be the same on every run."
        if twins := _twins(entry, results):
            remedy = f"It fails like {twins}. Add a case on which they differ, or keep only one."
        return f"is not recognised, so nobody gets its hint. {remedy}"
    return ""


def _twins(entry: Entry, results: Mapping[Entry, Result]) -> str:
    """The other nameless mistakes that fail just the same cases."""
    unnamed = {
        other: [case.verdict for case in result.question(other.question).cases]
        for other, result in results.items()
        if other.hint
        and other.question == entry.question
        and not result.question(other.question).mistake
    }
    twins = (other for other in unnamed if other != entry and unnamed[other] == unnamed[entry])
    return ", ".join(f"`{other.name}`" for other in twins)
