"""Saving a group's wrong answer in the course's catalogue, so that it is named from then on."""

import keyword
import re
from pathlib import Path

from autograder.authoring.build import ensure_built
from autograder.authoring.entries import MISTAKES
from autograder.config import Config
from autograder.errors import InputError, TriageError
from autograder.feedback.entry import as_entry, mistaken_function
from autograder.feedback.search.answer import Answer, find_answer
from autograder.gradebook import Gradebook, findings
from autograder.gradebook.groups import Group
from autograder.model.course import Course
from autograder.notebook.planner import Planner

LONGEST_NAME = 60

_UNCHANGED = "Nothing was changed."


def example_answer(book: Gradebook, group: Group) -> Answer | None:
    plan = Planner(book.course).plan(book.store.work(group.example.work))
    return find_answer(plan, group.question)


def savable_function(answer: Answer | None, group: Group) -> str | None:
    if answer is None or group.example.mistake or all(part.is_blank for part in answer.parts):
        return None
    return mistaken_function(answer, group.question, group.example.findings)


def save_mistake(config: Config, book: Gradebook, group: Group, title: str, hint: str) -> Path:
    """Returns the catalogue's file. The answers that lost this question must then be regraded."""
    answer = example_answer(book, group)
    if not (answer and (function := savable_function(answer, group))):
        raise InputError(group.id, "This group's answer cannot be a known mistake.", _UNCHANGED)
    name = re.sub(r"\W+", "_", title.lower()).strip("_")
    if not name.isidentifier() or keyword.iskeyword(name) or len(name) > LONGEST_NAME:
        problem = "Name the mistake in a few words, starting with a letter."
        raise InputError(title, problem, _UNCHANGED)
    if not hint:
        raise InputError(title, "A known mistake needs a hint for students.", _UNCHANGED)
    path = config.home / MISTAKES / f"{function}.py"
    before = path.read_bytes() if path.exists() else None
    entry = as_entry(answer, group.question, function, name, hint).encode()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"\n\n\n".join(filter(None, [before and before.rstrip(), entry])))
    try:
        course = _built_with(config, group, name)
    except BaseException:
        path.unlink() if before is None else path.write_bytes(before)
        raise
    # A new entry can unseal a question, and only then can it change a score.
    if [q.sealed for q in course.questions] == [q.sealed for q in book.course.questions]:
        with Gradebook.open(book.folder, course, config.late) as rebuilt:
            findings.carry_over(rebuilt, book.store.judge_edition, group.question.name)
    return path


def _built_with(config: Config, group: Group, name: str) -> Course:
    try:
        course = ensure_built(config).course
    except TriageError as error:
        problem = f"The course does not build with it. {error.problem}"
        raise InputError(name, problem, _UNCHANGED) from error
    question = next(each for each in course.questions if each.name == group.question.name)
    failed = [not case.passed for case in group.example.result.cases]
    saved = (each.traces for each in question.mistakes if each.name == name)
    if [bool(trace.failed_at) for trace in next(saved, ())] != failed:
        problem = "Away from the student's notebook, this function does not fail the same cases."
        raise InputError(name, problem, _UNCHANGED)
    return course
