"""Searching every wrong answer for hints, once the scores are stored.

Like grading, it keeps no state but the gradebook, so a second run does only what is left.
"""

from collections.abc import Iterable, Sequence
from itertools import islice

from autograder.authoring.key import Key
from autograder.commands.batch import Progress
from autograder.feedback.search.answer import find_answer
from autograder.gradebook import Gradebook, findings
from autograder.model.course import Question
from autograder.model.submission import Work
from autograder.model.task import Search, Solution, Task
from autograder.notebook.planner import Planner
from autograder.workers.executors import Executor

_CLASSMATES_READ = 150  # for each question


def search(
    book: Gradebook,
    key: Key,
    executor: Executor,
    waiting: Sequence[tuple[str, str]],
    progress: Progress,
) -> None:
    """`waiting` holds the digest of each piece of work, with the question that it lost."""
    progress("Finding hints", 0, len(waiting))
    lost, planner = {question for _, question in waiting}, Planner(book.course)
    questions = (question for question in book.course.questions if question.name in lost)
    with executor:
        searches = {question.name: _search(book, key, planner, question) for question in questions}
        tasks = (
            (str(number), Task(book.store.work(work), search=searches[question]))
            for number, (work, question) in enumerate(waiting)
        )
        for done, (number, result) in enumerate(executor.map(tasks), start=1):
            if result.findings:  # otherwise the grader failed, and the next run tries again
                findings.record(book, *waiting[int(number)], result.findings)
            progress("Finding hints", done, len(waiting))


def _search(book: Gradebook, key: Key, planner: Planner, question: Question) -> Search:
    def solutions(works: Iterable[Work]) -> tuple[Solution, ...]:
        found = (_solution(planner, question, work) for work in works)
        return tuple(dict.fromkeys(filter(None, found)))

    passed = islice(findings.passed(book, question.name), _CLASSMATES_READ)
    classmates = solutions(map(book.store.work, passed))
    if not (solved := key.solved):
        return Search(question.name, classmates=classmates)
    entries = [entry for entry in key.entries if entry.question == question.name]
    right = (solved.work({question.name: entry.code}) for entry in entries if not entry.hint)
    mistakes = {
        entry.name: found
        for entry in entries
        if entry.hint and not question.sealed  # the judge has compared a sealed one's outputs
        for found in solutions([solved.work({question.name: entry.code})])
    }
    return Search(question.name, solutions([solved.work(), *right]), classmates, mistakes)


def _solution(planner: Planner, question: Question, work: Work) -> Solution | None:
    answer = find_answer(planner.plan(work), question)
    return answer.as_solution() if answer else None
