"""Try the course as it is built, then under other seeds and data, leaving its build alone."""

import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from autograder.authoring.build import ensure_built
from autograder.authoring.draft import REFERENCE, Draft, make_draft, read_sources
from autograder.authoring.entries import Entry
from autograder.authoring.lint_errors import as_notes
from autograder.authoring.trial import Trial, tried
from autograder.authoring.verify.entries import judge_entries, problems_with
from autograder.authoring.verify.report import Report, Row, Tally
from autograder.authoring.verify.wrong_answers import WrongAnswers, try_wrong_answers
from autograder.config import Config
from autograder.errors import CourseError
from autograder.model.course import Question
from autograder.model.result import Result


def verify(config: Config, seeds: int, announce: Callable[[str], None]) -> Report:
    """`seeds` counts the course's own. `announce` is told of each step as it starts."""
    announce("building")
    ensure_built(config)
    draft = make_draft(config, read_sources(config))
    with tried(draft) as trial:
        announce("the catalogue")
        results = judge_entries(trial)
        announce("cheats and mutations")
        tried_wrong = try_wrong_answers(trial, draft.key.solved) if draft.key.solved else {}
    faults = problems_with(trial, results)
    problems = [*_cheat_problems(tried_wrong), *_unfailable_cases(trial, results, tried_wrong)]
    others = dict(_other_settings(draft, seeds))
    for label, other in others.items():
        announce(label)
        try:
            faults = (
                _faults_under(make_draft(other, trial.draft.sources, trial.draft.left_out), label)
                | faults
            )
        except CourseError as error:
            problems.append(f"With {label}: {error}")
    questions = trial.course.questions
    return Report(
        rows=tuple(
            _row(q, draft, faults, tried_wrong.get(q.name, WrongAnswers())) for q in questions
        ),
        solved=draft.key.solved is not None,
        settings=("the course as built", *others),
        problems=(*faults.values(), *problems),
        notes=(
            *draft.sources.notes,
            *as_notes(draft.sources.lint_errors),
            *trial.notes(),
            *_advice(draft),
        ),
    )


def _other_settings(draft: Draft, seeds: int) -> Iterator[tuple[str, Config]]:
    config = draft.config
    code = [
        data for name, data in draft.staff.items() if name.endswith(".py") and name != REFERENCE
    ]
    code += [text.encode() for text in draft.sources.tests.values()]
    if any(b"SEED" in text for text in code):  # otherwise another seed can change nothing
        draw = random.Random(config.seed)
        for seed in (draw.randrange(10**12) for _ in range(seeds - 1)):
            yield f"seed {seed}", replace(config, seed=seed)
    if len(config.data.available) > 1:
        yield "the bundled data", replace(config, data=replace(config.data, prepared=None))


def _faults_under(draft: Draft, label: str) -> dict[Entry, str]:
    with tried(draft) as trial:
        found = problems_with(trial, judge_entries(trial))
    return {entry: f"With {label}, {problem}" for entry, problem in found.items()}


def _cheat_problems(tried_wrong: Mapping[str, WrongAnswers]) -> Iterator[str]:
    for question, found in tried_wrong.items():
        cases = {title: cheat for cheat, titles in found.paying_cheats() for title in titles}
        for title, cheat in cases.items():
            yield (
                f'{question}: {cheat} earns the hidden points of "{title}". '
                "Make that case check new inputs, with at least two different answers."
            )


def _unfailable_cases(
    trial: Trial, results: Mapping[Entry, Result], tried_wrong: Mapping[str, WrongAnswers]
) -> Iterator[str]:
    for blank in trial.blank.questions:
        found = tried_wrong.get(blank.name, WrongAnswers())
        wrong = [blank, *(result for _, result in (*found.cheats, *found.mutants))]
        wrong += [result.question(blank.name) for result in results.values()]
        for index, case in enumerate(blank.cases):
            if all(result.cases[index].passed for result in wrong):
                yield (
                    f'{blank.name}: nothing fails "{case.title}", not even a blank notebook '
                    f"({trial.draft.sources.place(blank.name, index)}). Make it check the answer."
                )


def _row(
    question: Question, draft: Draft, faults: Mapping[Entry, str], tried_wrong: WrongAnswers
) -> Row:
    def tally(mistakes: bool) -> Tally:
        own = [e for e in draft.key.entries if e.question == question.name]
        entries = [entry for entry in own if bool(entry.hint) == mistakes]
        return Tally(sum(entry not in faults for entry in entries), len(entries))

    return Row(
        question,
        alternatives=tally(mistakes=False),
        mistakes=tally(mistakes=True),
        cheats=Tally(
            len(tried_wrong.cheats) - len(list(tried_wrong.paying_cheats())),
            len(tried_wrong.cheats),
        ),
        mutants=Tally(
            len(tried_wrong.mutants) - len(tried_wrong.survivors), len(tried_wrong.mutants)
        ),
        survivors=tried_wrong.survivors,
    )


def _advice(draft: Draft) -> Iterator[str]:
    open_book = [q.name for q in draft.course.questions if not any(c.hidden for c in q.cases)]
    if open_book:
        names = ", ".join(open_book)
        yield f"With no hidden case, copying the public answers earns full marks on {names}."
    if draft.key.solved is None:
        yield "The course has no solutions, so only the blank notebook could be tried."
    elif not draft.key.entries:
        yield "A function in mistakes/<function>.py, beside the master, gives students a hint."
