"""Work that takes seconds in a large class. It runs in other processes, so no page waits for it."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from threading import Event, Lock, Thread

from autograder.config import LatePolicy
from autograder.gradebook import Gradebook
from autograder.model.course import Course
from autograder.publish import publish
from autograder.web.alike import Alike, find_alike, texts_version

_WRITING = Lock()  # a term's assignments take turns, or a start would run a process for each


class Publisher:
    """Rewrites the grades, feedback and report after changes. One pass covers many changes."""

    def __init__(self, out: Path) -> None:
        self.problem = ""  # why the last try failed
        self._out = out
        self._thread = ThreadPoolExecutor(1)
        self._lock = Lock()
        self._closing = Event()
        self._wanted: tuple[Course, LatePolicy]
        self._waiting = False
        self._latest: Future[None] | None = None
        self._rested = 0.0

    @property
    def busy(self) -> bool:
        return self._latest is not None and not self._latest.done()

    def request(self, book: Gradebook) -> None:
        """Ask for the files to be rewritten. Call this after the change is committed."""
        with self._lock:
            self._wanted = book.course, book.policy
            if not self._waiting:
                self._waiting = True
                self._latest = self._thread.submit(self._publish)

    def close(self) -> None:
        self._closing.set()
        self._thread.shutdown()
        if self.problem:
            self._publish()

    def _publish(self) -> None:
        self._closing.wait(max(self._rested - time.monotonic(), 0))
        with _WRITING:
            with self._lock:
                self._waiting = False
            start = time.monotonic()
            try:
                _elsewhere(_write_results, self._out, *self._wanted)
                self.problem = ""
            except Exception as error:  # shown on every page; the marks themselves are safe
                self.problem = str(error)
        self._rested = 2 * time.monotonic() - start  # rest for as long as the pass took


class Comparer:
    def __init__(self, out: Path) -> None:
        self._out = out
        self._thread = ThreadPoolExecutor(1)
        self._lock = Lock()
        self._known: tuple[str, Future[list[Alike]]] | None = None

    def found(self, book: Gradebook) -> list[Alike] | None:
        """Who is alike, or None while that is still being worked out."""
        version = texts_version(book)
        with self._lock:
            if self._known is None or self._known[0] != version:
                job = self._thread.submit(
                    _elsewhere, find_alike, self._out, book.course, book.policy
                )
                self._known = version, job
            job = self._known[1]
            if not job.done():
                return None
            if job.exception():
                self._known = None  # so that a reload tries again
            return job.result()


def _elsewhere[T](
    job: Callable[[Gradebook], T], out: Path, course: Course, policy: LatePolicy
) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_server) as pool:
        return pool.submit(_on_gradebook, job, out, course, policy).result()


def _follow_server() -> None:
    """Finish the job on Ctrl-C, but do not outlive a server that was killed."""

    def watch() -> None:
        if server := multiprocessing.parent_process():
            server.join()
            os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()


def _on_gradebook[T](
    job: Callable[[Gradebook], T], out: Path, course: Course, policy: LatePolicy
) -> T:
    with Gradebook.open(out, course, policy) as book:
        return job(book)


def _write_results(book: Gradebook) -> None:
    publish(book, book.course, book.folder)
