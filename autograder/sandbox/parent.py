"""The warm parent: `python -m autograder.sandbox.parent SETTINGS`, with a socket as its input.

It forks one sandbox at a time. If the judge dies, it ends that sandbox and removes its files.
"""

import gc
import os
import resource
import select
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from autograder.model.storage import load
from autograder.sandbox.confine import Confinement, adopt_orphans
from autograder.sandbox.guest import Guest, SocketLink
from autograder.sandbox.scratch import remove
from autograder.sandbox.settings import Settings

_CONNECTION = 3
_REAP_SECONDS = 0.02


def main() -> None:
    settings = load(sys.argv.pop(), Settings)
    judge, control = os.getppid(), socket.socket(fileno=os.dup(0))
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    try:
        adopt_orphans()
        resource.setrlimit(resource.RLIMIT_DATA, resource.getrlimit(resource.RLIMIT_DATA)[1:] * 2)
        gc.disable()  # imports make little garbage, and looking for it slows them
        guest = Guest([*settings.imports], settings.public)
        confinement = Confinement(
            settings.mode,
            settings.limits,
            settings.user,
            Path(settings.public),
            Path(settings.scratch),
            [*map(Path, settings.private)],
        )
        gc.freeze()  # a collection would touch, and so copy, every inherited page
        gc.enable()
        control.sendall(b".")
        while descriptors := socket.recv_fds(control, 1, 1)[1]:
            pid = os.fork()
            if pid == 0:
                _become_sandbox(guest, confinement, descriptors[0], settings.scratch)
            os.close(descriptors[0])
            try:
                control.sendall(pid.to_bytes(4))
                while not select.select([control], [], [], _REAP_SECONDS)[0]:
                    _reap_orphans(pid)
                control.recv(1)
            finally:
                _end(pid)
            control.sendall(b".")
    except ConnectionError:
        pass
    finally:
        if os.getppid() != judge:
            remove(Path(settings.home))


def _become_sandbox(guest: Guest, confinement: Confinement, link: int, scratch: str) -> NoReturn:
    try:
        os.chdir(scratch)
        confinement.enter()
        os.dup2(link, _CONNECTION, inheritable=False)
        os.dup2(1, 2)
        os.closerange(_CONNECTION + 1, 2**16)
        guest.serve(SocketLink(socket.socket(fileno=_CONNECTION)))
    except OSError as error:
        os.write(2, f"cannot confine: {error}\n".encode())
    finally:
        os._exit(1)


def _reap_orphans(leader: int) -> None:
    """Or they would count against the sandbox for ever. The leader holds the group's id."""
    while dead := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        if dead.si_pid == leader:
            return
        os.waitpid(dead.si_pid, 0)


def _end(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)  # it may not have made its group yet
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    with suppress(ChildProcessError):
        os.waitpid(pid, 0)
        while True:
            os.waitpid(-pid, 0)


if __name__ == "__main__":
    main()
    os._exit(0)
