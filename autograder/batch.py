"""Many submissions, through an executor, into the gradebook.

The gradebook is the only state. Whatever it holds without a current result is still to be graded,
so a first run, a resumed run and a regrade are one and the same.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, Protocol

from autograder.errors import InputError
from autograder.gradebook import Gradebook
from autograder.gradebook.attempts import Attempt
from autograder.judge.task import Task
from autograder.model.result import Result
from autograder.model.submission import Receipt, Upload

Progress = Callable[[str, int, int], None]  # the step, how much of it is done, and out of what


class Executor(Protocol):
    """Judges tasks, here or elsewhere. It starts nothing until it is entered."""

    def __enter__(self) -> object: ...

    def __exit__(self, kind: Any, error: Any, traceback: Any, /) -> object: ...

    def map(self, tasks: Iterable[tuple[str, Task]]) -> Iterator[tuple[str, Result]]:
        """Yield results as they finish, pulling tasks a few ahead and in the caller's thread."""


def quietly(step: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


def grade(book: Gradebook, executor: Executor, progress: Progress = quietly) -> int:
    """Judge all the work that has no current result, and say how much that was."""
    for key in book.store.unread():
        with book.transaction():
            book.store.settle(key)
    return _judge(book, executor, book.store.ungraded(), progress)


def choose_work(
    book: Gradebook,
    executor: Executor,
    key: str,
    *,
    by: str,
    attempt: int | None = None,
    prefer: str = "",
    repaired: Upload | None = None,
) -> list[str]:
    """Say what a student is graded on, until they hand in something new, and regrade them.

    That is the attempt with the id `attempt` (by default the one that counts), and in it the file
    at `prefer`, or a `repaired` notebook put beside its files. It keeps that attempt's time.
    Returns the keys of the students affected, several for a group, whose pages are now stale.
    """
    with book.transaction():
        base = _attempt(book, key, attempt)
        choice, action = _choice(book, base, prefer, repaired)
        keys = sorted({key, *_partners(book, base)})
        for member in keys:
            book.store.hand_in(member, [replace(choice, by=by, place="", id=0)])
            book.note(member, action, by)
    _judge(book, executor, book.store.ungraded(key), quietly)
    return keys


def _judge(book: Gradebook, executor: Executor, works: list[str], progress: Progress) -> int:
    def tasks() -> Iterator[tuple[str, Task]]:
        for work in works:
            if not book.store.is_graded(work):  # another run may have done it meanwhile
                yield work, Task(book.store.work(work))

    done = 0
    if works:
        progress("Grading", done, len(works))
        with executor:
            for work, result in executor.map(tasks()):
                book.store.record(work, result)
                done += 1
                progress("Grading", done, len(works))
    return done


def _attempt(book: Gradebook, key: str, number: int | None) -> Attempt:
    student = book.standing(key).student
    if number is None:
        return book.store.counting(key) or book.store.keep(Receipt((student,), "staff"), ())
    for attempt in book.store.attempts(key):
        if attempt.id == number:
            return attempt
    raise InputError(key, f"There is no attempt {number}.", "Choose one of those listed.")


def _choice(
    book: Gradebook, base: Attempt, prefer: str, repaired: Upload | None
) -> tuple[Attempt, str]:
    uploads = list(book.store.uploads(base))
    prefer = prefer or base.prefer
    if repaired:
        # Beside the notebook that it replaces, so that it finds the same helper files.
        beside = next((path for path in base.files if path.lower().endswith(".ipynb")), "")
        prefer = str(PurePosixPath(prefer or beside).parent / PurePosixPath(repaired.path).name)
        uploads.append(Upload(prefer, repaired.data))
    elif prefer and prefer not in base.files:
        raise InputError(prefer, "That attempt has no such file.", "Choose one of those listed.")
    choice = replace(book.store.keep(base.receipt, uploads), prefer=prefer)
    submission = book.store.submission(choice)
    if submission.problem or (prefer and submission.chosen != prefer):
        problem = submission.reason or "It is not a notebook for this assignment."
        raise InputError(prefer or base.receipt.origin, problem, "Nothing was changed.")
    if repaired:
        return choice, f"Attached {prefer}"
    return choice, f"Chose {submission.chosen} from {base.receipt.origin}"


def _partners(book: Gradebook, attempt: Attempt) -> Iterator[str]:
    """Members of the attempt's group who have not since handed in without it."""
    for student in attempt.receipt.students:
        theirs = book.store.counting(student.key)
        if theirs and len(theirs.receipt.students) > 1:
            yield student.key
