"""Many submissions, through an executor, into the gradebook.

The gradebook is the only state. Whatever it holds without a current result is still to be graded,
so a first run, a resumed run and a regrade are one and the same.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from autograder.errors import InputError
from autograder.gradebook import Gradebook
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.enrol import enrol, follow_renames
from autograder.intake.download import Attempt as DownloadedAttempt
from autograder.intake.download import Download
from autograder.intake.notebook import Unreadable
from autograder.model.submission import Receipt, Student, Submission, Upload
from autograder.model.task import Task
from autograder.workers.executors import Executor

Progress = Callable[[str, int, int], None]  # the step, how much of it is done, and out of what


LOCK_SECONDS = 1
PAUSE_SECONDS = 0.1  # SQLite keeps no queue: a waiting writer looks for a gap this often


@dataclass(frozen=True, slots=True)
class Intake:
    kind: str  # of download
    students: int
    untimed: int  # students for whom it gives no time
    outdated: tuple[str, ...]  # students whose newer work, stored earlier, still counts
    unmatched: tuple[tuple[str, str], ...]  # files that are nobody's, and why


def quietly(step: str, done: int, total: int) -> None:
    """A `Progress` that shows nothing."""


def take_in(
    book: Gradebook,
    download: Download,
    source: str,
    roster: Sequence[Student] | None = None,
    progress: Progress = quietly,
) -> Intake:
    """Store the download found at `source`. With no `roster`, the last one given is used."""
    senders = [student for attempt in download.attempts for student in attempt.receipt.students]
    keys = enrol(book, senders, source, roster)
    book.set_unmatched(source, download.unmatched)
    by_student = defaultdict(list)
    for attempt in download.attempts:
        for student in attempt.receipt.students:
            by_student[keys[student.key]].append(attempt)

    outdated = []

    def store(key: str) -> None:
        arrivals = [_keep(book, attempt, source) for attempt in by_student[key]]
        if not book.store.hand_in(key, arrivals):
            outdated.append(key)

    _in_commits(book, list(by_student), store, progress)
    follow_renames(book, source, set(by_student))
    untimed = {
        keys[student.key]
        for attempt in download.attempts
        for student in attempt.receipt.students
        if attempt.receipt.time is None
    }
    return Intake(download.kind, len(by_student), len(untimed), tuple(outdated), download.unmatched)


def grade(
    book: Gradebook,
    executor: Executor,
    progress: Progress = quietly,
    graded: Callable[[list[str]], None] = lambda keys: None,
) -> int:
    """Judge all the work that has no current result, and return how many notebooks that was.

    `graded` is called with the students' keys as each result is stored.
    """
    _in_commits(book, book.store.unread(), book.store.read_latest, progress)
    return _judge(book, executor, book.store.ungraded(), progress, graded)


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
            book.store.hand_in(member, [replace(choice, by=by, source="", id=0)])
            book.note(member, action, by)
    _judge(book, executor, book.store.ungraded(key), quietly, lambda keys: None)
    return keys


def _in_commits(
    book: Gradebook, keys: list[str], step: Callable[[str], object], progress: Progress
) -> None:
    """Run `step` for each key, in transactions of about a second.

    A commit waits for the disk, so one for each student would be slow. One for the whole class
    would lock out other writers.
    """
    done = 0
    while done < len(keys):
        if done:
            time.sleep(PAUSE_SECONDS)
        with book.transaction():
            deadline = time.monotonic() + LOCK_SECONDS
            while done < len(keys) and time.monotonic() < deadline:
                step(keys[done])
                done += 1
                progress("Reading", done, len(keys))


def _keep(book: Gradebook, attempt: DownloadedAttempt, source: str) -> Attempt:
    try:
        return book.store.keep(attempt.receipt, attempt.read(), source)
    except Unreadable as problem:
        refusal = Submission(None, problem.status, problem.reason)
        return replace(book.store.keep(attempt.receipt, (), source), refusal=refusal)


def _judge(
    book: Gradebook,
    executor: Executor,
    works: dict[str, list[str]],
    progress: Progress,
    graded: Callable[[list[str]], None],
) -> int:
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
                graded(works[work])
                done += 1
                progress("Grading", done, len(works))
    return done


def _attempt(book: Gradebook, key: str, number: int | None) -> Attempt:
    student = book.student_grade(key).student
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
    if submission.problem:
        raise InputError(prefer or base.receipt.origin, submission.reason, "Nothing was changed.")
    if repaired:
        return choice, f"Attached {prefer}"
    return choice, f"Chose {submission.chosen} from {base.receipt.origin}"


def _partners(book: Gradebook, attempt: Attempt) -> Iterator[str]:
    """Members of the attempt's group who have not since handed in alone or with others."""
    for student in attempt.receipt.students:
        theirs = book.store.counting(student.key)
        if theirs and theirs.receipt.students == attempt.receipt.students:
            yield student.key
