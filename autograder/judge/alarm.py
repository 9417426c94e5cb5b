"""A limit on the judge's own CPU time, since a hostile value can make a trusted test crawl."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from autograder.model.result import Verdict
from autograder.sandbox.faults import Stopped

JUDGE_SECONDS = 60


def _ring(*_: object) -> None:
    raise Stopped(Verdict.TIMED_OUT, f"took more than {JUDGE_SECONDS} seconds to check")


@cache
def _listen() -> None:
    signal.signal(signal.SIGVTALRM, _ring)


@contextmanager
def alarm() -> Iterator[None]:
    if sys.platform == "win32":  # which only ever runs the user's own code
        yield
        return
    _listen()
    signal.setitimer(signal.ITIMER_VIRTUAL, JUDGE_SECONDS, 1)
    # No handler runs during one long call into C. This signal has none, and ends the judge.
    signal.setitimer(signal.ITIMER_PROF, 2 * JUDGE_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.setitimer(signal.ITIMER_PROF, 0)
