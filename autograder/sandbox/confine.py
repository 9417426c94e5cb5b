"""The steps that turn a child of the warm parent into a sandbox. Linux only."""

import ctypes
import os
import resource
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from autograder.sandbox import libc
from autograder.sandbox.modes import Mode, landlock_version
from autograder.sandbox.readable import python_folders, readable_paths
from autograder.sandbox.settings import Settings

_SET_DUMPABLE, _SET_SECCOMP, _SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS = 4, 22, 36, 38
_CAPABILITY_VERSION_3 = 0x20080522
_CREATE_RULESET, _SCOPE_SIGNALS, _SCOPES_SINCE = 444, 2, 6
_LATER_DESCRIPTORS = 32
_LIBRARY_BYTES = 8 * 2**30  # address space for shared libraries, which hold no data


class Confinement:
    """Prepared once in the warm parent, and entered by each child."""

    def __init__(self, settings: Settings) -> None:
        self._mode, self._user = settings.mode, settings.user
        self._limits = _resource_limits(settings)
        if self._mode in (Mode.NAMESPACES, Mode.LANDLOCK):
            self._paths = _allowed_paths(settings)
        if self._mode is Mode.NAMESPACES:
            self._rules = _ruleset(self._paths)
        if self._mode is not Mode.NONE:
            from autograder.sandbox.syscalls import compile_filter

            self._filter = compile_filter(
                signals=self._mode is not Mode.LANDLOCK or landlock_version() >= _SCOPES_SINCE,
                private_files=self._mode is Mode.NAMESPACES,
            )
        # A new sandbox closes each descriptor below this. Some builds of Python close a range one
        # by one, so the range is kept short. The few that are opened later take the lowest numbers.
        self.descriptors_end = max(map(int, os.listdir("/proc/self/fd"))) + _LATER_DESCRIPTORS

    def enter(self) -> None:
        os.setsid()  # one process group, which the filter stops anything from leaving
        os.nice(10)  # a crowd of its processes must not keep the judge from counting them
        if self._mode is not Mode.NONE:
            libc.prctl(_SET_NO_NEW_PRIVS, 1)
            self._confine_files()
        for kind, most in self._limits.items():
            resource.setrlimit(kind, (most, most))
        if self._mode is not Mode.NONE:
            libc.call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))
            program = struct.pack("HP", len(self._filter) // 8, libc.address_of(self._filter))
            libc.prctl(_SET_SECCOMP, 2, program)

    def _confine_files(self) -> None:
        if self._mode is Mode.USER_ID:
            os.setgroups([])
            os.setresgid(self._user, self._user, self._user)
            os.setresuid(self._user, self._user, self._user)
            libc.prctl(_SET_DUMPABLE, 1)  # a new user id hides its open files, even from watch.py
            return
        # Of the host's /proc, a sandbox gets its own folder, which does not exist before the fork.
        rules = self._rules if self._mode is Mode.NAMESPACES else _ruleset(self._paths)
        ctypes.set_errno(0)
        rules.apply()


def adopt_orphans() -> None:
    """So that the warm parent can wait until the last process of a sandbox has gone."""
    libc.prctl(_SET_CHILD_SUBREAPER, 1)


@contextmanager
def seeing_as(user: int | None) -> Iterator[None]:
    """Root in a container lacks the capability to look at another user's open files."""
    if user is None:
        yield
        return
    try:
        libc.call("setfsgid", user)
        libc.call("setfsuid", user)
        yield
    finally:
        libc.call("setfsuid", os.geteuid())
        libc.call("setfsgid", os.getegid())


def _resource_limits(settings: Settings) -> dict[int, int]:
    """Limits on each process. watch.py enforces those on time and on the sandbox as a whole."""
    limits, pages = settings.limits, Path("/proc/self/statm").read_bytes().split()
    size, data = (int(pages[field]) * resource.getpagesize() for field in (0, 5))
    wanted = {
        resource.RLIMIT_DATA: data + limits.memory_mb * 2**20,
        resource.RLIMIT_AS: size + limits.memory_mb * 2**20 + _LIBRARY_BYTES,
        resource.RLIMIT_FSIZE: settings.largest_file + limits.disk_mb * 2**20,
        resource.RLIMIT_NOFILE: 256,
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_CPU: int(100 * (limits.notebook_seconds + limits.case_seconds)) + 1,
    }
    if settings.mode is Mode.USER_ID:  # otherwise it would count the TA's other processes too
        wanted[resource.RLIMIT_NPROC] = 8 * limits.processes
    ceilings = {kind: resource.getrlimit(kind)[1] for kind in wanted}
    return {
        kind: most if ceilings[kind] == resource.RLIM_INFINITY else min(most, ceilings[kind])
        for kind, most in wanted.items()
    }


def _allowed_paths(settings: Settings) -> list[tuple[str, Any]]:
    from landlock import FSAccess

    ctypes.set_errno(0)  # the library takes any leftover errno for its own
    read = FSAccess.READ_FILE | FSAccess.EXECUTE
    writable = [os.path.join(settings.scratch, "home")]
    if settings.mode is Mode.NAMESPACES:  # the new root holds nothing that may not be read
        readable = [Path("/")]
        writable += ["/tmp", "/dev/shm"]
    else:
        readable = [*readable_paths([*map(Path, settings.private)]), Path("/proc/self")]
        writable += [os.path.join(settings.scratch, "tmp")]
    return [
        *((str(path), read | FSAccess.READ_DIR if path.is_dir() else read) for path in readable),
        *((str(path), FSAccess.READ_DIR) for path in python_folders() if path.is_dir()),
        (os.devnull, FSAccess.READ_FILE | FSAccess.WRITE_FILE),
        *((path, FSAccess.all()) for path in writable),
    ]


def _ruleset(paths: list[tuple[str, Any]]) -> Any:
    from landlock import Ruleset

    ctypes.set_errno(0)
    rules = Ruleset()
    if landlock_version() >= _SCOPES_SINCE:
        # The library cannot yet ask the kernel to keep signals inside the sandbox.
        wanted = struct.pack("3Q", rules.restrict_rules, 0, _SCOPE_SIGNALS)
        scoped = libc.call("syscall", _CREATE_RULESET, wanted, len(wanted), 0)
        os.dup2(scoped, rules._fd)
        os.close(scoped)
    for path, access in paths:
        rules.allow(path, rules=access)
    return rules
