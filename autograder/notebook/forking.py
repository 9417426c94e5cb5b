"""A fork of the notebook's process, made as nearly its own as a fork can be. Linux only."""

import asyncio
import fcntl
import os
import random
import select
import socket
import stat
from collections.abc import Set
from contextlib import suppress

_MOST_FILES = 256


def open_descriptors() -> set[int]:
    poll = select.poll()
    for descriptor in range(_MOST_FILES):
        poll.register(descriptor)
    closed = {descriptor for descriptor, event in poll.poll(0) if event & select.POLLNVAL}
    return set(range(_MOST_FILES)) - closed


def fork(connection: socket.socket, ours: Set[int]) -> tuple[int, bool]:
    """Fork onto the connection that the judge sends next. `ours` are the kernel's descriptors.

    Returns what os.fork does, and whether the two processes share no open file.
    """
    theirs = open_descriptors() - ours
    reopened = {descriptor: _reopen(descriptor) for descriptor in theirs}
    _, (link,), _, _ = socket.recv_fds(connection, 1, 1)
    loop, state = asyncio.get_running_loop(), random.getstate()
    pid = os.fork()
    if pid == 0:
        # Python drops both of these in a child.
        random.setstate(state)
        asyncio._set_running_loop(loop)
        os.dup2(link, connection.fileno(), inheritable=False)
        connection.sendall(b".")  # the judge learns this process's id from the first byte
    os.close(link)
    for descriptor, copy in reopened.items():
        if copy is not None:
            if pid == 0:
                with suppress(OSError):
                    os.fstat(descriptor)  # a library may have closed it at the fork
                    os.dup2(copy, descriptor, inheritable=False)
            os.close(copy)
    return pid, None not in reopened.values()


def _reopen(descriptor: int) -> int | None:
    """A file that is being read, opened again at the same place. Forks share one position."""
    with suppress(OSError):
        status = os.fstat(descriptor)
        reading = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY
        path = os.readlink(f"/proc/self/fd/{descriptor}")
        if reading and stat.S_ISREG(status.st_mode) and os.path.samestat(status, os.stat(path)):
            copy = os.open(path, os.O_RDONLY)
            os.lseek(copy, os.lseek(descriptor, 0, os.SEEK_CUR), os.SEEK_SET)
            return copy
    return None
