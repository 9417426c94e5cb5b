"""Many submissions, through an executor, into the gradebook.

The gradebook is the only state. Whatever it holds without a current result is still to be graded,
so a first run, a resumed run and a regrade are one and the same.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from urllib.parse import unquote

from autograder.errors import InputError
from autograder.gradebook import Gradebook
from autograder.gradebook.attempts import Attempt, digest_of
from autograder.gradebook.enrol import enrol, follow_renames, follow_roster, set_roster
from autograder.gradebook.renames import follow_questions
from autograder.gradebook.strays import Stray, loose_file, record_strays
from autograder.intake.download import Attempt as DownloadedAttempt
from autograder.intake.download import Download
from autograder.intake.notebook import Unreadable
from autograder.intake.several import choose_work
from autograder.model.course import Course
from autograder.model.storage import dump
from autograder.model.submission import Receipt, Status, Student, Submission
from autograder.model.task import Task
from autograder.workers.executors import Executor

Progress = Callable[[str, int, int], None]  # the step, how much of it is done, and out of what

LOCK_SECONDS = 1
PAUSE_SECONDS = 0.1  # SQLite keeps no queue: a waiting writer looks for a gap this often
SAMPLE = 9  # hand-ins that are read to see whether a download is for this assignment
MAX_STRAY_MB = 32


@dataclass(frozen=True, slots=True)
class Intake:
    kind: str  # of download
    students: int
    untimed: int  # students for whom it gives no time
    outdated: tuple[str, ...]  # students whose newer work, stored earlier, still counts
    action: int  # its number for `triage undo`
    news: tuple[str, ...]  # what else changed in the gradebook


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
    name = PurePosixPath(unquote(source)).name
    _check_assignment(download, book.course, name)
    news = follow_questions(book) + follow_roster(book)
    kept: list[Attempt] = []
    _in_commits(book, download.attempts, lambda a: kept.append(keep(book, a, source)), progress)
    senders = [student for attempt in kept for student in attempt.receipt.students]
    with book.transaction():
        if roster is not None:
            news += set_roster(book, roster)
        keys = enrol(book, senders, source)
        strays = [_keep_stray(book, download, *each) for each in download.unmatched]
        content = [(each.receipt, each.digest) for each in kept], [each.id for each in strays]
        text = f"{name} ({download.kind}), with work from {len(set(keys.values())):,}"
        action = book.history.record_download(text, digest_of(dump(content)), source)
        record_strays(book.db, action, source, strays)
    by_student = defaultdict(list)
    for attempt in kept:
        for key in {keys[student.key] for student in attempt.receipt.students}:
            by_student[key].append(attempt)
    outdated = []

    def store(key: str) -> None:
        if not book.store.hand_in(key, by_student[key], action):
            outdated.append(key)

    _in_commits(book, sorted(by_student), store, progress)
    follow_renames(book, source, set(by_student))
    untimed = sum(any(not a.receipt.time for a in theirs) for theirs in by_student.values())
    return Intake(download.kind, len(by_student), untimed, tuple(outdated), action, tuple(news))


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


def regrade(book: Gradebook, executor: Executor, keys: Iterable[str]) -> None:
    """Judge whatever these students are now graded on, unless it has a current result."""
    wanted = set(keys)
    works = {work: owners for work, owners in book.store.ungraded().items() if wanted & {*owners}}
    _judge(book, executor, works, quietly, lambda keys: None)


def _check_assignment(download: Download, course: Course, name: str) -> None:
    """Refuse a download that is mostly another assignment, before it displaces anyone's work."""

    def is_foreign(attempt: DownloadedAttempt) -> bool:
        try:
            return choose_work(attempt.read(), course).problem is Status.OTHER_ASSIGNMENT
        except Unreadable:
            return False

    attempts = download.attempts
    sample = attempts[:: max(1, len(attempts) // SAMPLE)]
    if len(attempts) < 2 or 4 * sum(map(is_foreign, sample)) < len(sample):
        return
    foreign = sum(map(is_foreign, attempts))
    if 2 * foreign > len(attempts):
        raise InputError(
            name,
            f"{foreign:,} of its {len(attempts):,} hand-ins are another assignment, "
            f"not {course.title}.",
            "Nothing was changed. Check the download and the course folder.",
        )


def _in_commits[T](
    book: Gradebook, items: Sequence[T], step: Callable[[T], object], progress: Progress
) -> None:
    """Run `step` for each item, in transactions of about a second.

    A commit waits for the disk, so one for each student would be slow. One for the whole class
    would lock out other writers.
    """
    done = 0
    while done < len(items):
        if done:
            time.sleep(PAUSE_SECONDS)
        with book.transaction():
            deadline = time.monotonic() + LOCK_SECONDS
            while done < len(items) and time.monotonic() < deadline:
                step(items[done])
                done += 1
                progress("Reading", done, len(items))


def keep(book: Gradebook, attempt: DownloadedAttempt, source: str) -> Attempt:
    try:
        return book.store.keep(attempt.receipt, attempt.read(), source)
    except Unreadable as problem:
        refusal = Submission(None, problem.status, problem.reason)
        return replace(book.store.keep(attempt.receipt, (), source), refusal=refusal)


def _keep_stray(book: Gradebook, download: Download, path: str, reason: str) -> Stray:
    entries = download.loose.get(path, ())
    if sum(entry.size for entry in entries) > MAX_STRAY_MB * 2**20:
        entries = ()
    kept = keep(book, DownloadedAttempt(Receipt((), path), entries), "")
    return loose_file(path, reason, kept.files)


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
