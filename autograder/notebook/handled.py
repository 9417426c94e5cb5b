"""Obstacles that the notebook's own `try` hides, as when a failed download falls back on None."""

import builtins
import io
import os
import socket
import sys
import traceback
from collections.abc import Callable
from functools import update_wrapper, wraps
from typing import Any

from autograder.sandbox.faults import CELL_PREFIX
from autograder.sandbox.obstacles import NETWORK, obstacle_in

_MOST = 20
_MOST_OPENED = 1000


class HandledObstacles:
    """Create it once, for a kernel. It then sees failures to open, connect and import."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._errors: list[BaseException] = []
        self._noted: dict[str, None] = {}
        self._opened: set[str] = set()
        builtins.open = io.open = namespace["open"] = _Watched(io.open, self._keep, self._opened)
        socket.getaddrinfo = _Watched(socket.getaddrinfo, self._keep_network)
        watched = _Watched(socket.socket.__init__, self._keep_network)
        socket.socket.__init__ = lambda *args, **kwargs: watched(*args, **kwargs)  # type: ignore[method-assign]
        for name in ("chmod", "utime"):
            setattr(os, name, self._ignored(getattr(os, name)))
        sys.meta_path.append(self)

    def take(self) -> list[str]:
        """Those since the last call. Libraries try many files, so theirs alone do not count."""
        errors, noted, self._errors, self._noted = self._errors, self._noted, [], {}
        return [*noted, *(obstacle_in(error) for error in errors if _reached_a_cell(error))]

    def take_opened(self) -> list[str]:
        """The files opened since the last call, by their paths from the current folder."""
        opened = [os.path.relpath(path).replace(os.sep, "/") for path in self._opened]
        self._opened.clear()
        return opened

    def note(self, obstacle: str) -> None:
        self._noted[obstacle] = None

    def _keep(self, error: OSError) -> None:
        self._errors = [*self._errors[-_MOST:], error]

    def _keep_network(self, _: OSError) -> None:
        self.note(NETWORK)

    def _ignored(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def noted(*args: Any, **kwargs: Any) -> Any:
            if sys._getframe(1).f_code.co_filename.startswith(CELL_PREFIX):
                self.note("modes")
            return function(*args, **kwargs)

        return noted

    def find_spec(self, name: str, *_: object) -> None:
        """Python asks this last, so nothing else could find the module."""
        frames = (frame for frame, _ in traceback.walk_stack(sys._getframe(1)))
        importer = next(f for f in frames if "importlib" not in f.f_code.co_filename)
        if "." not in name and importer.f_code.co_filename.startswith(CELL_PREFIX):
            self.note(f"package {name}")


class _Watched:
    """Not a function, since a class that keeps `open` as an attribute must not get a method."""

    def __init__(
        self,
        function: Callable[..., Any],
        keep: Callable[[OSError], None],
        paths: set[str] | None = None,
    ) -> None:
        self._function, self._keep, self._paths = function, keep, paths
        update_wrapper(self, function)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            result = self._function(*args, **kwargs)
        except OSError as error:
            self._keep(error)
            raise
        paths = self._paths
        if paths is not None and len(paths) < _MOST_OPENED and type(result.name) is str:
            paths.add(result.name)
        return result

    def __reduce__(self) -> str:
        return str(self._function.__name__)


def _reached_a_cell(error: BaseException) -> bool:
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_code.co_filename.startswith(CELL_PREFIX) for frame, _ in frames)
