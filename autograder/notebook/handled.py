"""Obstacles that the notebook's own `try` hides, as when a failed download falls back on None."""

import builtins
import io
import socket
import sys
import traceback
from collections.abc import Callable
from functools import update_wrapper
from typing import Any

from autograder.sandbox.faults import CELL_PREFIX
from autograder.sandbox.obstacles import obstacle_in

_MOST = 20


class HandledObstacles:
    """Create it once, in the sandbox. It then sees failures to open, look up and import."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._errors: list[BaseException] = []
        builtins.open = io.open = _Watched(io.open, self._keep)
        namespace["open"] = builtins.open
        socket.getaddrinfo = _Watched(socket.getaddrinfo, self._keep)
        sys.meta_path.append(self)

    def take(self) -> list[str]:
        """Those since the last call. Libraries try many files, so theirs alone do not count."""
        errors, self._errors = self._errors, []
        return [obstacle_in(error) for error in errors if _matters(error)]

    def _keep(self, error: BaseException) -> None:
        self._errors = [*self._errors[-_MOST:], error]

    def find_spec(self, name: str, *_: object) -> None:
        """Python asks this last, so nothing else could find the module."""
        frames = (frame for frame, _ in traceback.walk_stack(sys._getframe(1)))
        importer = next(f for f in frames if "importlib" not in f.f_code.co_filename)
        if importer.f_code.co_filename.startswith(CELL_PREFIX):
            self._keep(ModuleNotFoundError(name=name))


class _Watched:
    """Not a function, since a class that keeps `open` as an attribute must not get a method."""

    def __init__(self, function: Callable[..., Any], keep: Callable[[OSError], None]) -> None:
        self._function, self._keep = function, keep
        update_wrapper(self, function)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return self._function(*args, **kwargs)
        except OSError as error:
            self._keep(error)
            raise

    def __reduce__(self) -> str:
        return str(self._function.__name__)


def _matters(error: BaseException) -> bool:
    if isinstance(error, ImportError | socket.gaierror):
        return True
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_code.co_filename.startswith(CELL_PREFIX) for frame, _ in frames)
