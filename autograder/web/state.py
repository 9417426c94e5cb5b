"""The state that all requests to one server share: the current course and the background jobs."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock

from autograder.authoring.build import ensure_built
from autograder.config import Config, load_config
from autograder.gradebook import Gradebook
from autograder.gradebook.marks_entry import Marks
from autograder.model.course import Build
from autograder.web.background import Comparer, Publisher
from autograder.workers.executors import Executor

RECHECK_SECONDS = 1

Judges = Callable[[Build, Sequence[Path]], Executor]  # given the paths that must stay private


class ReviewState:
    def __init__(self, config: Config, out: Path, judges: Judges) -> None:
        self.out, self._judges = out, judges
        self._lock = Lock()
        self._config = config
        self._build = ensure_built(config)
        self._checked = time.monotonic()
        self.publisher = Publisher(out)
        self.comparer = Comparer(out)
        self._adopt()

    def open(self) -> Gradebook:
        """Open the gradebook with the course as it is now, so an edited rubric needs no restart."""
        with self._lock:
            if time.monotonic() - self._checked > RECHECK_SECONDS:
                config = load_config(self._config.root)
                build = ensure_built(config)
                if (config, build) != (self._config, self._build):
                    self._config, self._build = config, build
                    self._adopt()
                self._checked = time.monotonic()
        return self._open()

    def executor(self) -> Executor:
        return self._judges(self._build, (self._config.root, self.out))

    def _open(self) -> Gradebook:
        return Gradebook.open(self.out, self._build.course, self._config.late)

    def _adopt(self) -> None:
        with self._open() as book:
            Marks(book).forget_lapsed_changes()
            self.publisher.request(book)  # in case an earlier server was killed mid-write
