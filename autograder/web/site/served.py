"""One assignment while it is served: its course, its gradebook and the judging of its hand-ins."""

import logging
import sqlite3
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Lock

from autograder.authoring.build import ensure_built
from autograder.authoring.catalogue import read_key
from autograder.commands import batch, hints
from autograder.config import Config, load_config
from autograder.config.term import Assignment
from autograder.gradebook import Gradebook, findings
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.book import AUTOMATIC
from autograder.gradebook.enrol import enrol, follow_roster
from autograder.model.course import Build
from autograder.model.storage import load
from autograder.model.submission import Student
from autograder.model.task import Task
from autograder.site.checks import check, public_build
from autograder.site.hand_ins import SOURCE, HandIn, HandIns
from autograder.site.judges import MakeExecutor
from autograder.site.people import People
from autograder.site.queue import Job, Judge, Queue
from autograder.web.state import ReviewState
from autograder.workers.executors import Executor, WorkerOptions

GRADING_DELAY = 120  # seconds by which full grading gives way to first results

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Edition:
    """A build with its judges. A job keeps to one, even if the course is edited meanwhile."""

    config: Config
    build: Build
    public_judge: MakeExecutor
    full_judge: MakeExecutor


class _GiveWay(Exception):
    """Ends the search for hints, which a later search takes up."""


class Served:
    def __init__(self, assignment: Assignment, root: Path, hand_ins: HandIns, queue: Queue) -> None:
        self.name, self.folder = assignment.name, assignment.folder
        self.needs_publishing = False
        self.needs_hints = True
        self._root, self._hand_ins, self._queue = root, hand_ins, queue
        self._filing = Lock()
        self._filed = 0  # the number of the last hand-in that is known to be in the gradebook
        config = load_config(assignment.folder)
        course = ensure_built(config).course
        with Gradebook.open(assignment.results, course, config.late, create=True) as book:
            follow_roster(book)
            rows = book.db.execute("SELECT attempt FROM attempts").fetchall()
        # Asking the gradebook itself also makes up for one that was restored from an older backup.
        self._filed_before = {load(stored, Attempt).receipt.origin for (stored,) in rows}
        self.review = ReviewState(config, assignment.results, self._executor)
        self.edition = self._current_edition()

    def open(self, edition: _Edition | None = None) -> Gradebook:
        """Unlike `review.open`, it never waits for the course to be rebuilt."""
        edition = edition or self.edition
        return Gradebook.open(self.review.out, edition.build.course, edition.config.late)

    @property
    def handout(self) -> Path:
        return self.edition.config.dist / "student.zip"

    def queue_check(self, hand_in: HandIn) -> None:
        run = partial(self._check, hand_in.receipt)
        kind = self.name, "check"
        self._queue.add(Job(hand_in.receipt, hand_in.student, kind, run, time.monotonic()))

    def file_hand_ins(self, people: People) -> None:
        """Put new hand-ins in the gradebook, and queue their grading."""
        with self._filing:
            if not (new := self._hand_ins.after(self._filed, self.name)):
                return
            with self.open() as book:
                follow_roster(book)
                for hand_in in new:
                    if hand_in.origin not in self._filed_before:
                        self._file(book, hand_in, people)
                    self._filed = hand_in.number

    def catch_up(self) -> None:
        """Take up edits to the course and the roster, and queue whatever has no result."""
        self.review.refresh()
        if (self.review.config, self.review.build) != (self.edition.config, self.edition.build):
            self.edition = self._current_edition()
        for hand_in in self._hand_ins.unchecked(self.name):
            self.queue_check(hand_in)
        with self.open() as book:
            follow_roster(book)
            for key in book.store.unread():
                with book.transaction():
                    book.store.read_latest(key)
            for work, keys in book.store.ungraded().items():
                if book.store.result(work) is None:  # where the grader failed, a person decides
                    self._queue_grading(book, keys[0])

    def find_hints(self, should_stop: Callable[[], bool]) -> None:
        def progress(*_: object) -> None:
            if should_stop():
                self.needs_hints = True
                raise _GiveWay

        self.needs_hints, edition = False, self.edition
        with self.open(edition) as book, suppress(_GiveWay):
            if waiting := findings.unsearched(book):
                key = read_key(edition.config)
                hints.search(book, key, edition.full_judge(), waiting, progress)
                self.needs_publishing = True

    def publish(self) -> None:
        self.needs_publishing = False
        with self.open() as book:
            self.review.publisher.request(book)

    def _executor(self, build: Build, private: Sequence[Path] = ()) -> Executor:
        private = (self._root, self.folder, *private)
        return WorkerOptions(jobs=1, tell=_log.info).make_executor(build, private)

    def _current_edition(self) -> _Edition:
        config, build = self.review.config, self.review.build
        public = partial(self._executor, public_build(config, build))
        return _Edition(config, build, public, partial(self._executor, build))

    def _file(self, book: Gradebook, hand_in: HandIn, people: People) -> None:
        student = people.roster.get(hand_in.student, Student(hand_in.student))
        try:
            with book.transaction():
                key = book.members.row_of(student.key)
                key = key or enrol(book, [student], SOURCE)[student.key]
                attempt = batch.keep(book, self._hand_ins.as_attempt(hand_in, student), SOURCE)
                _hand_in(book, key, attempt)
        except sqlite3.Error:
            raise  # a busy or full disk stops them all, and they are tried again in order
        except Exception:  # one file must not keep the others out
            news = f"The hand-in of {student.key} with {hand_in.origin} is not in the gradebook."
            self.review.news.append(news)
            _log.error("%s\n%s", news, traceback.format_exc())
        else:
            self.needs_publishing = True
            self._queue_grading(book, key)

    def _queue_grading(self, book: Gradebook, key: str) -> None:
        student, kind = book.members.on_roster(key)[0], (self.name, "grade")
        turn = time.monotonic() + GRADING_DELAY
        self._queue.add(Job((self.name, key), student, kind, partial(self._grade, key), turn))

    def _check(self, receipt: str, judge: Judge) -> None:
        hand_in, edition = self._hand_ins.find(receipt), self.edition
        if hand_in and not hand_in.is_checked:
            attempt = self._hand_ins.as_attempt(hand_in, Student(hand_in.student))
            found = check(attempt, edition.build.course, partial(judge, edition.public_judge))
            self._hand_ins.record_check(hand_in, found)

    def _grade(self, key: str, judge: Judge) -> None:
        """Whatever counts for the student by now, so work that was replaced is never judged."""
        edition = self.edition
        with self.open(edition) as book:
            for work in book.store.ungraded(key):
                book.store.record(work, judge(edition.full_judge, Task(book.store.work(work))))
                self.needs_publishing = self.needs_hints = True


def _hand_in(book: Gradebook, key: str, attempt: Attempt) -> None:
    """A file that cannot be graded, as the student was told at once, replaces no work that can."""
    counting = book.facts(key).submission
    if counting and not counting.problem and (problem := book.store.submission(attempt).problem):
        text = f"Earlier work still counts, as {attempt.receipt.origin} cannot be graded: {problem}"
        if all(entry.text != text for entry in book.log(key)):  # it is offered again at each start
            book.note(key, text, AUTOMATIC)
    else:
        book.store.hand_in(key, [attempt])
