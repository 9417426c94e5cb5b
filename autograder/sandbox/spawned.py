"""For macOS and Windows: no fork and no confinement, so only ever for the user's own code.

Each sandbox is a new interpreter, and each question needs one of its own.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from typing import IO, Any

from autograder.model.storage import dump, load
from autograder.sandbox.faults import Stopped
from autograder.sandbox.process import Guest, Process, died
from autograder.sandbox.scratch import WORK, Scratch
from autograder.sandbox.settings import Settings

_LENIENCE = 3  # only the wall clock is portable, and it runs on while the machine is busy


class SpawnedProcess(Process):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", settings.program, dump(settings).decode()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=os.path.join(settings.scratch, WORK),
            env=settings.environment(),
        )

    def read(self, size: int) -> bytes:
        data: bytes = self._timed(lambda: _pipe(self._child.stdout).read(size))
        if len(data) < size:
            self.stop(died())
            raise died()
        return data

    def write(self, data: bytes) -> None:
        pipe = _pipe(self._child.stdin)
        self._timed(lambda: (pipe.write(data), pipe.flush()))

    def _timed(self, transfer: Callable[[], Any]) -> Any:
        if self.stopped:
            raise self.stopped
        left = self.budget.seconds - self.budget.spent
        timer = threading.Timer(_LENIENCE * left + 0.1, self._child.kill)
        started = time.monotonic()
        timer.start()
        try:
            outcome = transfer()
            self.budget.spend((time.monotonic() - started) / _LENIENCE)
        except (OSError, Stopped) as error:
            why = error if isinstance(error, Stopped) else died()
            self.stop(why)
            raise why from None
        finally:
            timer.cancel()
        return outcome

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()


def _pipe(pipe: IO[bytes] | None) -> IO[bytes]:
    assert pipe is not None
    return pipe


class SpawnedSandbox:
    def __init__(self, settings: Settings, scratch: Scratch) -> None:
        self.notebook, self._scratch = SpawnedProcess(settings), scratch

    def fork(self) -> None:
        """These systems cannot."""

    def forks_are_exact(self, *, thorough: bool = False) -> bool:
        return False

    def close(self, *, keep_files: bool = False) -> None:
        self.notebook.stop(died())
        if not keep_files:
            self._scratch.clear()


class ColdParent:
    def __init__(self, settings: Settings, scratch: Scratch) -> None:
        self._settings, self.scratch = settings, scratch

    def start(self, helpers: Mapping[str, bytes]) -> SpawnedSandbox:
        self.scratch.fill(helpers)
        return SpawnedSandbox(self._settings, self.scratch)

    def close(self) -> None:
        """Nothing runs between sandboxes."""


class _Pipes:
    """Standard input and output, moved to where the notebook's own printing cannot reach."""

    def __init__(self) -> None:
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        os.dup2(nothing, 1)

    def read(self, size: int) -> bytes:
        return self._input.read(size)

    def write(self, data: bytes) -> None:
        self._output.write(data)
        self._output.flush()


def serve(make_guest: Callable[[Settings], Guest]) -> None:
    pipes = _Pipes()
    make_guest(load(sys.argv.pop(), Settings)).serve(pipes)
