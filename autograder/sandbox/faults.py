"""Errors on their way across the boundary, and the ways in which a sandbox gets stopped."""

import builtins
import traceback
from typing import Any, NamedTuple

from autograder.model.result import Verdict
from autograder.sandbox.obstacles import obstacle_in

CELL_PREFIX = "<ipython-input-"  # numba and others know a notebook's code by this file name


class Stopped(BaseException):
    """Code hit a limit or died. Not an Exception, so that no test's `except` can absorb it."""

    def __init__(self, verdict: Verdict, reason: str) -> None:
        super().__init__(reason)
        self.verdict = verdict
        self.reason = reason  # our own words, to follow "it"


class GraderError(BaseException):
    """Our failure or the machine's. It leaves the score unknown, and no test can absorb it."""


class Fault(NamedTuple):
    name: str
    builtin: str  # the nearest built-in type
    message: str
    file: str  # of the deepest frame in the notebook
    line: int
    obstacle: str  # see obstacles.py

    @classmethod
    def of(cls, error: BaseException) -> "Fault":
        kind = type(error)
        builtin = next(base for base in kind.__mro__ if base.__module__ == "builtins")
        file, line = "", 0
        for frame, number in traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_filename.startswith(CELL_PREFIX):
                file, line = frame.f_code.co_filename, number or 0
        return cls(kind.__name__, builtin.__name__, _text(error), file, line, obstacle_in(error))

    @classmethod
    def read(cls, data: Any) -> "Fault":
        match data:
            case [str(name), str(builtin), str(message), str(file), int(line), str(obstacle)]:
                return cls(name[:100], builtin, message[:2000], file, line, obstacle[:200])
        raise garbled()

    def __str__(self) -> str:
        return f"{self.name}: {self.message}" if self.message else self.name

    def as_exception(self) -> Exception:
        """The same built-in type on this side. Only ordinary exceptions: never SystemExit."""
        kind = getattr(builtins, self.builtin, None)
        if not (isinstance(kind, type) and issubclass(kind, Exception)):
            kind = RuntimeError
        if issubclass(kind, UnicodeError):
            kind = UnicodeError  # its subclasses take more than a message
        elif kind is ExceptionGroup:
            kind = RuntimeError
        error: Exception = kind(_Verbatim(self.message) if kind is KeyError else self.message)
        error.__dict__["remote_fault"] = self
        return error

    def as_warning(self) -> Warning:
        kind = getattr(builtins, self.builtin, None)
        is_warning = isinstance(kind, type) and issubclass(kind, Warning)
        warning: Warning = (kind if is_warning else UserWarning)(self.message)  # type: ignore[misc]
        return warning


def _text(error: BaseException) -> str:
    """A syntax error's own text ends in a file name that would mean nothing to a student."""
    return str(error.msg if isinstance(error, SyntaxError) else error)[:2000]


class _Verbatim(str):
    """KeyError quotes its argument, and this one has been quoted already."""

    def __repr__(self) -> str:
        return str.__str__(self)


def remote_fault(error: BaseException) -> Fault | None:
    """The fault behind an exception, if it was raised on the other side."""
    fault: Fault | None = getattr(error, "remote_fault", None)
    return fault


def printable(text: str) -> str:
    """A sandbox can send lone surrogates, which no file can hold."""
    return text.encode(errors="replace").decode()


def garbled() -> Stopped:
    return Stopped(Verdict.CRASHED, "broke the connection to the grader")


def exactly(value: Any, kind: Any) -> Any:
    """A subclass or a reference could run code of the sandbox's choosing inside a library."""
    if type(value) is not kind:
        raise TypeError("a part has the wrong type")
    return value
