"""What all requests to the site share, and the chores that it does between them."""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from autograder.config.site import load_site_settings
from autograder.config.term import Assignment, load_term
from autograder.errors import ConfinementError, TriageError
from autograder.site.database import Database
from autograder.site.hand_ins import HandIns
from autograder.site.people import People
from autograder.site.queue import Queue
from autograder.site.regrades import Regrades
from autograder.site.releases import Releases
from autograder.site.sign_ins import SignIns
from autograder.web.site.served import Served

# How often each chore is done, in seconds.
FILING, FOLLOWING, CATCHING_UP, FINISHING = 0.5, 2, 20, 10
LONGEST_REST = 300
WARM_ASSIGNMENTS = 2

_log = logging.getLogger(__name__)


class Site:
    def __init__(self, folder: Path, threads: int) -> None:
        self._folder = folder
        self.term = load_term(folder)
        self.settings = load_site_settings(self.term.root)
        self.people = People(self.term)
        db = Database(self.term.results)
        self.sign_ins, self.hand_ins = SignIns(db), HandIns(db)
        self.releases, self.regrades = Releases(db), Regrades(db)
        self.queue = Queue(threads)
        self.served: dict[str, Served] = {}  # replaced whole, so that any thread may go through it
        self.problems: dict[str, str] = {}  # for staff, by the chore that keeps failing
        self._closing = threading.Event()
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        """One course that cannot be built does not keep the others from being served."""
        self.catch_up()
        if self.problems and not self.served:
            problem = "No assignment can be served."
            raise TriageError(str(self._folder), problem, "Mend what is said above.")
        for served in self._soonest_due()[:WARM_ASSIGNMENTS]:
            with self._chore(f"Starting the judges of {served.name}", ConfinementError):
                self.queue.warm(served.edition.public_judge)
        self.queue.start()
        chores = (
            (self.file_hand_ins, FILING),
            (self.follow_term, FOLLOWING),
            (self.catch_up, CATCHING_UP, 10),  # a broken course is built again each time
            (self._finish, FINISHING),
        )
        self._threads = [threading.Thread(target=self._repeat, args=each) for each in chores]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        self._closing.set()
        self.queue.close()
        for thread in self._threads:
            thread.join()
        self.file_hand_ins()
        for served in self.served.values():
            if served.needs_publishing:
                with self._chore(f"Writing the results of {served.name}"):
                    served.publish()
            served.review.publisher.close()

    def assignment(self, name: str) -> Assignment | None:
        return next((each for each in self.term.assignments if each.name == name), None)

    def follow_term(self) -> None:
        """After a mistake in term.yaml or the roster, the site goes on as it was."""
        with self._chore("Reading the term"):
            term = load_term(self._folder)
            self.term, self.people = term, People(term)

    def file_hand_ins(self) -> None:
        for served in self.served.values():
            with self._chore(f"Filing the hand-ins of {served.name}"):
                served.file_hand_ins(self.people)

    def catch_up(self) -> None:
        for each in self.term.assignments:
            with self._chore(f"Loading {each.name}"):
                served = self.served.get(each.name)
                if not served or served.folder != each.folder:
                    served = Served(each, self.term.root, self.hand_ins, self.queue)
                    self.served = self.served | {each.name: served}
                served.catch_up()

    def _finish(self) -> None:
        """While no student waits, write the results, and find hints for work that is past due."""
        for each in self.term.assignments:
            if (served := self.served.get(each.name)) and not self._is_busy():
                is_due = each.late.due and each.late.due < datetime.now(UTC)
                with self._chore(f"Writing the results of {each.name}"):
                    if served.needs_publishing:
                        served.publish()
                    if served.needs_hints and (is_due or self.releases.is_released(each.name)):
                        served.find_hints(self._is_busy)

    def _is_busy(self) -> bool:
        return bool(len(self.queue)) or self._closing.is_set()

    def _soonest_due(self) -> list[Served]:
        """The assignments that students are most likely to hand in next."""
        now = datetime.now(UTC)
        taking = [
            each
            for each in self.term.assignments
            if each.is_open(now) and not self.releases.is_released(each.name)
        ]
        taking.sort(key=lambda each: abs((each.late.due or now) - now))
        return [self.served[each.name] for each in taking if each.name in self.served]

    def _repeat(self, chore: Callable[[], None], seconds: float, rest: float = 0) -> None:
        """It waits at least `rest` times as long as the chore last took."""
        took = 0.0
        while not self._closing.wait(max(seconds, min(rest * took, LONGEST_REST))):
            start = time.monotonic()
            with self._chore("Keeping the site up to date"):
                chore()
            took = time.monotonic() - start

    @contextmanager
    def _chore(self, name: str, *fatal: type[Exception]) -> Iterator[None]:
        """A failure is logged once, and shown to staff until the chore next succeeds."""
        try:
            yield
        except fatal:
            raise
        except Exception as error:
            if self.problems.get(name) != str(error):
                is_expected = isinstance(error, TriageError)
                _log.error("%s: %s", name, error if is_expected else traceback.format_exc())
            self.problems[name] = str(error)
        else:
            self.problems.pop(name, None)
