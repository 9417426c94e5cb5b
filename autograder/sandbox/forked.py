"""Sandboxes forked from a warm parent: the fast way, and the only confined one."""

import os
import signal
import socket
import struct
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from autograder.model.storage import dump
from autograder.sandbox.faults import GraderError, Stopped, garbled
from autograder.sandbox.process import Budget, Process, died
from autograder.sandbox.scratch import Scratch
from autograder.sandbox.settings import Settings
from autograder.sandbox.watch import TICK, Spoilt, Watch, resident_bytes


class ForkedProcess(Process):
    def __init__(self, sandbox: "ForkedSandbox", pid: int, connection: socket.socket) -> None:
        super().__init__()
        self._sandbox, self.pid, self.connection = sandbox, pid, connection
        self._unread = bytearray()
        # In the kernel, where Python's own timeout would add a poll to every transfer.
        for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
            connection.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", 0, int(TICK * 1e6)))

    def read(self, size: int) -> bytes:
        while len(self._unread) < size:
            self._unread += self._patiently(self.connection.recv, 2**16)
        data = bytes(self._unread[:size])
        del self._unread[:size]
        return data

    def write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[self._patiently(self.connection.send, rest) :]

    def pass_socket(self, other: socket.socket) -> None:
        self._patiently(lambda fd: socket.send_fds(self.connection, [b"."], [fd]), other.fileno())

    def _patiently(self, transfer: Callable[[Any], Any], argument: Any) -> Any:
        watch = self._sandbox.watch
        try:
            while self.stopped is None:
                try:
                    moved = transfer(argument)
                except BlockingIOError:
                    watch.check(self.pid, self.budget, waiting=True)
                    continue
                except ConnectionError:
                    moved = None
                if not moved:
                    raise died()
                watch.check(self.pid, self.budget, waiting=False)
                return moved
        except Stopped as why:
            self.stop(why)
            if isinstance(why, Spoilt):
                self._sandbox.stop(why)
            raise
        raise self.stopped

    def kill(self) -> None:
        self._sandbox.watch.kill(self.pid)
        self._sandbox.watch.cull()


class ForkedSandbox:
    def __init__(self, parent: "WarmParent", pid: int, connection: socket.socket) -> None:
        self._parent = parent
        self.watch = Watch(pid, parent.settings.limits, parent.scratch, resident_bytes(parent.pid))
        self.notebook = ForkedProcess(self, pid, connection)
        self._processes = [self.notebook]

    def fork(self) -> Process:
        ours, theirs = socket.socketpair()
        try:
            self.notebook.budget = Budget(self._parent.settings.limits.case_seconds)
            self.notebook.peer.send("fork")
            self.notebook.pass_socket(theirs)
            pid = self.notebook.answer()
            if pid == -1:
                raise GraderError("The machine could not start another process.")
            if not isinstance(pid, int) or not self.watch.owns(pid):
                raise garbled()
        except BaseException:
            ours.close()
            raise
        finally:
            theirs.close()
        self.watch.adopt(pid)
        self._processes.append(ForkedProcess(self, pid, ours))
        return self._processes[-1]

    def stop(self, why: Stopped) -> None:
        for process in self._processes:
            process.stop(why)

    def close(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.notebook.pid, signal.SIGKILL)  # even if the warm parent has died
        for process in self._processes:
            process.stopped = process.stopped or died()
            process.connection.close()
        self._parent.reap()


class WarmParent:
    def __init__(self, settings: Settings, scratch: Scratch) -> None:
        """Returns at once; the parent warms up while the judge does."""
        self.settings, self.scratch = settings, scratch
        self._control, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "autograder.sandbox.parent", dump(settings)],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                cwd=settings.public,
                env=settings.environment(),
                start_new_session=True,
            )
        self.pid = self._process.pid
        self._warm = False

    def start(self, helpers: Mapping[str, bytes]) -> ForkedSandbox:
        if not self._warm:
            self._hear(1)
            self.scratch.clear()  # of whatever the imports left in their home
            self._warm = True
        self.scratch.fill(helpers)
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._control, [b"."], [theirs.fileno()])
        return ForkedSandbox(self, int.from_bytes(self._hear(4)), ours)

    def reap(self) -> None:
        self._control.sendall(b".")
        self._hear(1)
        self.scratch.clear()

    def _hear(self, size: int) -> bytes:
        data = self._control.recv(size, socket.MSG_WAITALL)
        if len(data) < size:
            raise GraderError("The warm parent process ended.")
        return data

    def close(self) -> None:
        self._control.close()
        if not self._warm:
            self._process.kill()
        self._process.wait()
