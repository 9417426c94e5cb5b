"""Running code for a number of steps. Unlike seconds, steps are the same on a busy machine.

A step is a line of the notebook's code, or a call of any Python function.
"""

import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

from autograder.sandbox.faults import CELL_PREFIX

FAILED: Any = object()  # in place of the result of code that raised, or that ran out


class _RanOut(BaseException):
    """Not an Exception, so that the code's own `except Exception` does not absorb it."""


def _idle(frame: FrameType, event: str, argument: object) -> None:
    """Tracing stays on between runs. Each switch would make Python rewrite the code it runs."""


class Meter:
    def __init__(self) -> None:
        self.total = 0
        self.last = 0  # the steps of the last run
        self.ran_out = False  # in the last run
        # One step can take long, as when a list keeps doubling. This much CPU time ends a run too.
        self.seconds = 0.0
        self._is_running = False
        if sys.platform != "win32":
            signal.signal(signal.SIGPROF, self._on_time)

    def run(
        self, action: Callable[[], Any], most: float, lines: set[tuple[str, int]] | None = None
    ) -> Any:
        """The action's result, or FAILED. `lines` gets the file and number of each that is run."""
        steps = 0

        def on_line(frame: FrameType, event: str, _: object) -> Any:
            nonlocal steps
            steps += 1
            if steps > most:
                raise _RanOut
            if lines is not None:
                lines.add((frame.f_code.co_filename, frame.f_lineno))
            return on_line

        def on_call(frame: FrameType, event: str, _: object) -> Any:
            nonlocal steps
            steps += 1
            return on_line if frame.f_code.co_filename.startswith(CELL_PREFIX) else None

        self.ran_out = False
        result = FAILED
        with suppress(BaseException):
            try:
                self._is_running = True
                if sys.platform != "win32":
                    signal.setitimer(signal.ITIMER_PROF, self.seconds)
                sys.settrace(on_call)
                result = action()
            finally:
                self._is_running = False
        sys.settrace(_idle)
        if self.ran_out:  # by the clock, so the count so far depends on the machine
            steps = int(min(most, 100_000)) + 50_000
        self.ran_out |= steps > most
        self.last = steps
        self.total += steps
        return FAILED if self.ran_out else result

    def _on_time(self, *_: object) -> None:
        if self._is_running:
            self._is_running, self.ran_out = False, True
            raise _RanOut
