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
from autograder.sandbox.faults import GraderError, Stopped
from autograder.sandbox.process import Budget, Process, died
from autograder.sandbox.scratch import Scratch
from autograder.sandbox.settings import Settings
from autograder.sandbox.watch import TICK, SandboxStopped, Watch

_CREDENTIALS = struct.Struct("3i")  # the process, user and group ids
_START_SECONDS = 10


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
            if isinstance(why, SandboxStopped):
                self._sandbox.stop(why)
            raise
        raise self.stopped

    def kill(self) -> None:
        has_others = self._sandbox.watch.has_other_processes()
        self._sandbox.watch.kill(self.pid)
        if has_others:
            self._sandbox.cull()


class ForkedSandbox:
    def __init__(self, parent: "WarmParent", pid: int, connection: socket.socket) -> None:
        self._parent = parent
        self.watch = Watch(pid, parent.settings.limits, parent.scratch, parent.pid)
        self.notebook = ForkedProcess(self, pid, connection)
        self._processes = [self.notebook]
        self._exact = True

    def fork(self) -> Process | None:
        self._exact &= not (self.watch.has_threads() or self.watch.has_other_processes())
        ours, theirs = _connect()
        try:
            with theirs:
                self.notebook.budget = Budget(self._parent.settings.limits.case_seconds)
                self.notebook.channel.send("fork")
                self.notebook.pass_socket(theirs)
            self._exact &= self.notebook.answer() is True
            ours.settimeout(_START_SECONDS)
            pid = _sender(ours)
            ours.settimeout(None)
        except (Stopped, OSError):
            pid = 0
        if not self.watch.owns(pid):
            ours.close()
            self.notebook.stop(died())
            return None
        self.watch.adopt(pid)
        self._processes.append(ForkedProcess(self, pid, ours))
        return self._processes[-1]

    def forks_are_exact(self, *, thorough: bool = False) -> bool:
        if thorough and self._exact:
            self._exact = not (self.watch.has_other_processes() or self.watch.has_shared_memory())
        return self._exact

    def cull(self) -> None:
        """End the processes that the student's code started, although other code may need them."""
        self._exact = False
        self.watch.cull()

    def stop(self, why: Stopped) -> None:
        for process in self._processes:
            process.stop(why)

    def close(self, *, keep_files: bool = False) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.notebook.pid, signal.SIGKILL)  # even if the warm parent has died
        for process in self._processes:
            process.stopped = process.stopped or died()
            process.connection.close()
        self._parent.reap()
        if not keep_files:
            self._parent.scratch.clear()


class WarmParent:
    def __init__(self, settings: Settings, scratch: Scratch) -> None:
        """Returns at once; the parent warms up while the judge does."""
        self.settings, self.scratch = settings, scratch
        self._control, theirs = _connect()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", settings.program],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                cwd=settings.directory,
                env=settings.environment(),
                start_new_session=True,
            )
        self._control.sendall(dump(settings) + b"\n")
        self.pid = 0  # until it is warm

    def start(self, helpers: Mapping[str, bytes]) -> ForkedSandbox:
        if not self.pid:
            self.pid = self._hear()
            self.scratch.clear()  # of whatever the imports left in their home
        self.scratch.fill(helpers)
        ours, theirs = _connect()
        with theirs:
            socket.send_fds(self._control, [b"."], [theirs.fileno()])
        if not (pid := _sender(ours)):
            raise GraderError("A new sandbox could not confine itself.")
        return ForkedSandbox(self, pid, ours)

    def reap(self) -> None:
        self._control.sendall(b".")
        self._hear()

    def _hear(self) -> int:
        if not (pid := _sender(self._control)):
            raise GraderError("The warm parent process ended.")
        return pid

    def close(self) -> None:
        self._control.close()
        if not self.pid:
            self._process.kill()
        self._process.wait()


def _connect() -> tuple[socket.socket, socket.socket]:
    ours, theirs = socket.socketpair()
    ours.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
    return ours, theirs


def _sender(connection: socket.socket) -> int:
    """Read one byte. Returns the id that its sender has outside any namespace, or 0 at the end."""
    data, credentials, _, _ = connection.recvmsg(1, socket.CMSG_LEN(_CREDENTIALS.size))
    return int(_CREDENTIALS.unpack(credentials[0][2])[0]) if data else 0
