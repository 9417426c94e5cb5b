"""The state that all requests to one server share: the current course and the background jobs."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock

from autograder.authoring.build import ensure_built
from autograder.config import Config, load_config
from autograder.errors import TriageError
from autograder.gradebook import Gradebook
from autograder.gradebook.renames import follow_questions
from autograder.gradebook.rubric import forget_lapsed_edits
from autograder.model.course import Build
from autograder.web.background import Comparer, Publisher
from autograder.web.references import References
from autograder.workers.executors import Executor

RECHECK_SECONDS = 1

Judges = Callable[[Build, Sequence[Path]], Executor]  # given the paths that must stay private


class ReviewState:
    def __init__(self, config: Config, out: Path, judges: Judges) -> None:
        self.out, self._judges = out, judges
        self.config = config
        self.course_problem = ""  # why the course's latest edit is not in use
        self.news: list[str] = []  # what an edit to the course did to the marks
        self.publisher = Publisher(out)
        self.comparer = Comparer(out)
        self._lock = Lock()
        self.build = ensure_built(config)
        self._checked, self._failed_in = time.monotonic(), 0.0
        self._adopt()

    def open(self) -> Gradebook:
        """Open the gradebook with the course as it is now, so an edited rubric needs no restart."""
        with self._lock:
            # Failing again may take a whole build, so a slow failure is tried less often.
            if time.monotonic() - self._checked > RECHECK_SECONDS * (1 + self._failed_in):
                self._follow_edits()
        return self._open()

    def refresh(self) -> None:
        """Take up an edit to the course at once."""
        with self._lock:
            self._follow_edits()

    def executor(self) -> Executor:
        return self._judges(self.build, (self.config.root, self.out))

    def course_file(self, name: str) -> bytes | None:
        """A file that was handed out beside the notebook."""
        is_given = name in self.build.course.files
        return (self.build.public / name).read_bytes() if is_given else None

    def _open(self) -> Gradebook:
        return Gradebook.open(self.out, self.build.course, self.config.late)

    def _follow_edits(self) -> None:
        """After a mistake in the course's files, marking goes on with the last good build."""
        start = time.monotonic()
        try:
            config = load_config(self.config.root)
            build = ensure_built(config)
        except TriageError as error:
            self.course_problem = str(error)
        else:
            self.course_problem = ""
            if (config, build) != (self.config, self.build):
                self.config, self.build = config, build
                self._adopt()
        self._checked = time.monotonic()
        self._failed_in = self._checked - start if self.course_problem else 0

    def _adopt(self) -> None:
        self.references = References(self.config, self.build.course, self.course_file)
        with self._open() as book:
            self.news += follow_questions(book)
            forget_lapsed_edits(book.db, book.course)
            self.publisher.request(book)  # in case an earlier server was killed mid-write
