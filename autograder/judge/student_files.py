"""The folder that a sealed test runs in when it uses files: the course's, and the student's own.

The student's are copied out of the sandbox, which may have left anything there. The test's own
files are copied in before each call.
"""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from autograder.judge.course_files import CourseFiles
from autograder.model.course import Question
from autograder.model.files import walk
from autograder.notebook.session import Session
from autograder.sandbox.process import Process

MOST_FILES = 1000
_COPIED_BYTES = 2**20  # a larger course file is linked
_RUNNING_CODE = {"pickle.find_class", "subprocess.Popen", "os.system"}

_in_use: list["StudentFiles"] = []


class StudentFiles:
    def __init__(
        self, session: Session, process: Process, question: Question, files: CourseFiles
    ) -> None:
        self._session, self._process = session, process
        self._folder = tempfile.TemporaryDirectory(dir=files.folder.parent)
        self.path = Path(self._folder.name)
        self.passed_over = False  # whether the student left a link, or too much
        self.was_read = False
        self._copied: dict[str, object] = {}  # the student's files here, each with its stamp there
        # A file that the solution writes is the student's to write, so an old one must not count.
        self._ours = {*files.staff, *session.course.files} - {*question.written_files}
        for name in self._ours:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            is_small = (files.folder / name).stat().st_size <= _COPIED_BYTES
            (shutil.copyfile if is_small else os.link)(files.folder / name, self.path / name)
        self._seen = self._stamps()
        _guard_against_code()

    def close(self) -> None:
        self._folder.cleanup()

    @contextmanager
    def entered(self) -> Iterator[None]:
        self.copy_out()
        _in_use.append(self)
        try:
            with chdir(self.path):
                yield
        finally:
            _in_use.pop()

    def holds(self, path: Any) -> bool:
        return os.path.relpath(path, self.path).replace(os.sep, "/") in self._copied

    def copy_out(self) -> None:
        written = {n: s for n, s in self._session.written_files().items() if n not in self._ours}
        room = self._session.course.limits.disk_mb * 2**20
        for name in self._copied.keys() - written.keys():
            (self.path / name).unlink(missing_ok=True)
            del self._copied[name]
        self.passed_over |= len(written) > MOST_FILES
        for name, stamp in [*written.items()][:MOST_FILES]:
            if self._copied.get(name) != stamp:
                try:
                    room -= self._copy(name, stamp[0], room)
                    self._copied[name] = stamp
                except OSError:
                    self.passed_over = True
        self._seen = self._stamps()

    def _copy(self, name: str, mode: int, room: int) -> int:
        target = self.path / name
        if stat.S_ISDIR(mode):
            target.mkdir(parents=True, exist_ok=True)
            return 0
        data = self._session.read_written(name, room)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        with target.open("xb") as file:
            file.write(data)
        return len(data)

    def copy_in(self) -> None:
        now = self._stamps()
        for name in now.keys() | self._seen.keys():
            if name not in now:
                self._process.ask("remove_file", name)
            elif now[name] != self._seen.get(name):
                data = np.fromfile(self.path / name, np.uint8)
                self._process.ask("add_file", name, data)
                self._ours.discard(name)
        self._seen = now

    def _stamps(self) -> dict[str, tuple[int, int]]:
        statuses = ((name, path.stat()) for name, path in walk(self.path, ""))
        return {name: (status.st_size, status.st_mtime_ns) for name, status in statuses}


@cache
def _guard_against_code() -> None:
    """A student's file may be a pickle or a module where the solution's is data."""

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if not _in_use:
            return
        files = _in_use[-1]
        if event == "open" and isinstance(arguments[0], str | os.PathLike):
            is_reading = not arguments[2] & os.O_ACCMODE if hasattr(os, "O_ACCMODE") else True
            with suppress(ValueError):
                if is_reading and files.holds(arguments[0]):
                    files.was_read = True
                    if str(arguments[0]).endswith((".py", ".pyc", ".so")):
                        raise PermissionError("A sealed test does not load a student's module.")
        elif event in _RUNNING_CODE and files.was_read:
            raise PermissionError("A sealed test does not unpickle or run a student's file.")

    sys.addaudithook(hear)
