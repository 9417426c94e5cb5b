"""The warm parent. Its input is a socket, on which the judge asks for one sandbox at a time.

If the judge dies, the parent ends that sandbox and removes its files.
"""

import gc
import os
import resource
import select
import signal
import socket
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from autograder.model.storage import load
from autograder.sandbox import libc, namespaces
from autograder.sandbox.channel import RecordedLink, SocketLink
from autograder.sandbox.confine import Confinement, adopt_orphans
from autograder.sandbox.modes import Mode
from autograder.sandbox.process import Guest
from autograder.sandbox.scratch import WORK, remove
from autograder.sandbox.semaphores import use_unnamed_semaphores
from autograder.sandbox.settings import Settings

_CONNECTION = 3
_REAP_SECONDS = 0.02
_COLLAPSE = 25  # MADV_COLLAPSE


def serve(make_guest: Callable[[Settings], Guest]) -> NoReturn:
    judge, control = os.getppid(), socket.socket(fileno=os.dup(0))
    with control.makefile("rb") as lines:
        settings = load(lines.readline(), Settings)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    inside = namespaces.enter() if settings.mode is Mode.NAMESPACES else None
    try:
        if inside:  # this process stays outside the namespaces, where it can clean up
            control.close()
            os.waitpid(inside, 0)
        else:
            with suppress(ConnectionError):
                _fork_sandboxes(settings, control, *_warm_up(settings, make_guest))
    finally:
        if inside != 0 and os.getppid() != judge:
            remove(Path(settings.directory))
    os._exit(0)


def _warm_up(
    settings: Settings, make_guest: Callable[[Settings], Guest]
) -> tuple[Guest, Confinement]:
    adopt_orphans()
    # A sandbox cannot signal the first process of its namespace, unless that has a handler.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_DATA, resource.getrlimit(resource.RLIMIT_DATA)[1:] * 2)
    gc.disable()  # imports make little garbage, and looking for it slows them
    guest = make_guest(settings)
    guest.practise()
    if settings.mode is not Mode.NONE:
        # These must be loaded while Triage's own files can still be read.
        import landlock  # noqa: F401

        import autograder.sandbox.syscalls  # noqa: F401
    if settings.mode is Mode.NAMESPACES:
        root = Path(settings.directory, "root")
        root.mkdir(exist_ok=True)
        namespaces.change_root(root, Path(settings.scratch), map(Path, settings.private))
        os.environ["TMPDIR"] = os.environ["TEMP"] = tempfile.tempdir = "/tmp"
    elif settings.mode is not Mode.NONE:
        use_unnamed_semaphores()
    gc.freeze()  # a collection would touch, and so copy, every inherited page
    gc.enable()
    if settings.opening:
        _obey_opening(guest, settings)
        gc.freeze()
    _use_large_pages()
    return guest, Confinement(settings)


def _use_large_pages() -> None:
    """A fork and its exit take a step for each page of memory, so fewer pages are quicker."""
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        span, access, _, _, inode, *_ = line.split()
        if (access, inode) == (b"rw-p", b"0"):
            start, end = (int(address, 16) for address in span.split(b"-"))
            with suppress(OSError):  # a small span, or a kernel older than 6.1
                libc.call("madvise", start, end - start, _COLLAPSE)


def _obey_opening(guest: Guest, settings: Settings) -> None:
    os.chdir(Path(settings.scratch, WORK))
    errors = os.dup(2)
    os.dup2(1, 2)  # as in a sandbox, nobody sees what the cells print
    guest.serve(RecordedLink(settings.opening))
    os.dup2(errors, 2)
    os.close(errors)


def _fork_sandboxes(
    settings: Settings, control: socket.socket, guest: Guest, confinement: Confinement
) -> None:
    control.sendall(b".")
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        pid = os.fork()
        if pid == 0:
            _become_sandbox(guest, confinement, descriptors[0], Path(settings.scratch, WORK))
        os.close(descriptors[0])
        try:
            while not select.select([control], [], [], _REAP_SECONDS)[0]:
                _reap_orphans(pid)
            control.recv(1)
        finally:
            _end(pid)
        control.sendall(b".")


def _become_sandbox(guest: Guest, confinement: Confinement, link: int, folder: Path) -> NoReturn:
    try:
        os.chdir(folder.parent)
        confinement.enter()
        with suppress(OSError):  # an earlier notebook may have removed it, or made it a link
            os.chdir(folder)
        os.dup2(link, _CONNECTION, inheritable=False)
        os.dup2(1, 2)
        os.closerange(_CONNECTION + 1, confinement.descriptors_end)
        # Landlock knows /proc/self by an inode, which lasts only while something holds it open.
        os.open("/proc/self", os.O_PATH)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.write(_CONNECTION, b".")  # the judge learns this process's id from the first byte
        guest.serve(SocketLink(socket.socket(fileno=_CONNECTION)))
    except OSError as error:
        os.write(2, f"cannot confine: {error}\n".encode())
    finally:
        os._exit(1)


def _reap_orphans(leader: int) -> None:
    """Dead processes count against the limit until they are reaped.

    The leader is left, so that nothing else can take the id of its group.
    """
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
