"""For macOS and Windows: no fork and no confinement, so only ever for the user's own code.

A copy of a process is a new interpreter that is sent the same statements.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import IO, Any

from autograder.model.storage import dump, load
from autograder.sandbox.faults import Stopped
from autograder.sandbox.process import Budget, Process, died
from autograder.sandbox.scratch import Scratch
from autograder.sandbox.settings import Settings

_LENIENCE = 3  # only the wall clock is portable, and it runs on while the machine is busy
_START_SECONDS = 120


class SpawnedProcess(Process):
    def __init__(self, settings: Settings, history: list[tuple[Any, ...]]) -> None:
        super().__init__()
        self._settings, self.history = settings, history

    @cached_property
    def _child(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, dump(self._settings).decode()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self._settings.scratch,
            env=self._settings.environment(),
        )

    def ask(self, command: str, *arguments: Any) -> Any:
        if "_child" not in vars(self):
            self._catch_up()
        answer = super().ask(command, *arguments)
        if command in ("begin", "run"):
            self.history.append((command, *arguments))
        return answer

    def _catch_up(self) -> None:
        budget = self.budget
        self.budget = Budget(_START_SECONDS + self._settings.limits.notebook_seconds)
        for message in [("fetch", [], False), *self.history]:
            super().ask(*message)
        self.budget = budget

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
        if "_child" in vars(self):
            self._child.kill()
            self._child.wait()


def _pipe(pipe: IO[bytes] | None) -> IO[bytes]:
    assert pipe is not None
    return pipe


class SpawnedSandbox:
    def __init__(self, settings: Settings, scratch: Scratch) -> None:
        self._settings, self._scratch = settings, scratch
        self.notebook = SpawnedProcess(settings, [])
        self._processes = [self.notebook]

    def fork(self) -> Process:
        self._processes.append(SpawnedProcess(self._settings, [*self.notebook.history]))
        return self._processes[-1]

    def close(self) -> None:
        for process in self._processes:
            process.stop(died())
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


def main() -> None:
    from autograder.sandbox.guest import Guest

    settings, pipes = load(sys.argv.pop(), Settings), _Pipes()
    Guest([*settings.imports], settings.public).serve(pipes)


if __name__ == "__main__":
    main()
