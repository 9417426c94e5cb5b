"""The steps that turn a child of the warm parent into a sandbox. Linux only."""

import ctypes
import os
import resource
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from autograder.model.course import Limits
from autograder.sandbox.modes import Mode
from autograder.sandbox.readable import python_folders, readable_paths

_LIBC = ctypes.CDLL(None, use_errno=True)
_SET_DUMPABLE, _SET_SECCOMP, _SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS = 4, 22, 36, 38
_CAPABILITY_VERSION_3 = 0x20080522


class Confinement:
    """Prepared once in the warm parent, and entered by each child."""

    def __init__(
        self,
        mode: Mode,
        limits: Limits,
        user: int,
        public: Path,
        scratch: Path,
        private: Sequence[Path],
    ) -> None:
        self._mode, self._user = mode, user
        self._limits = _resource_limits(limits, mode)
        if mode is not Mode.NONE:
            from autograder.sandbox.syscalls import compile_filter

            self._filter = compile_filter()
        if mode is Mode.LANDLOCK:
            self._files = _file_rules(public, scratch, private)

    def enter(self) -> None:
        os.setsid()  # one process group, which the filter stops anything from leaving
        os.nice(10)  # a crowd of its processes must not keep the judge from counting them
        for kind, most in self._limits.items():
            resource.setrlimit(kind, (most, most))
        if self._mode is Mode.NONE:
            return
        _prctl(_SET_NO_NEW_PRIVS, 1)
        if self._mode is Mode.LANDLOCK:
            ctypes.set_errno(0)  # the library takes any leftover errno for its own
            self._files.apply()
        else:
            os.setgroups([])
            os.setresgid(self._user, self._user, self._user)
            os.setresuid(self._user, self._user, self._user)
            _prctl(_SET_DUMPABLE, 1)  # a new user id hides its open files, even from watch.py
        _drop_capabilities()
        program = struct.pack("HP", len(self._filter) // 8, _address(self._filter))
        _prctl(_SET_SECCOMP, 2, _address(program))


def adopt_orphans() -> None:
    """So that the warm parent can wait until the last process of a sandbox has gone."""
    _prctl(_SET_CHILD_SUBREAPER, 1)


@contextmanager
def seeing_as(user: int | None) -> Iterator[None]:
    """Root in a container lacks the capability to look at another user's open files."""
    if user is None:
        yield
        return
    try:
        _LIBC.setfsgid(user)
        _LIBC.setfsuid(user)
        yield
    finally:
        _LIBC.setfsuid(os.geteuid())
        _LIBC.setfsgid(os.getegid())


def _resource_limits(limits: Limits, mode: Mode) -> dict[int, int]:
    """Limits on each process. watch.py enforces those on time and on the sandbox as a whole."""
    size = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
    wanted = {
        resource.RLIMIT_AS: size + limits.memory_mb * 2**20,
        resource.RLIMIT_FSIZE: limits.disk_mb * 2**20,
        resource.RLIMIT_NOFILE: 256,
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_CPU: int(100 * (limits.notebook_seconds + limits.case_seconds)) + 1,
    }
    if mode is Mode.USER_ID:  # otherwise it would count the TA's other processes too
        wanted[resource.RLIMIT_NPROC] = 8 * limits.processes
    ceilings = {kind: resource.getrlimit(kind)[1] for kind in wanted}
    return {
        kind: most if ceilings[kind] == resource.RLIM_INFINITY else min(most, ceilings[kind])
        for kind, most in wanted.items()
    }


def _file_rules(public: Path, scratch: Path, private: Sequence[Path]) -> Any:
    from landlock import FSAccess, Ruleset

    ctypes.set_errno(0)
    rules = Ruleset()
    read = FSAccess.READ_FILE | FSAccess.EXECUTE
    for path in [*readable_paths(private), public]:
        rules.allow(path, rules=read | FSAccess.READ_DIR if path.is_dir() else read)
    rules.allow(*filter(Path.is_dir, python_folders()), rules=FSAccess.READ_DIR)
    rules.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
    rules.allow(scratch)
    return rules


def _drop_capabilities() -> None:
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION_3, 0))
    _checked(_LIBC.capset(header, bytes(24)))


def _prctl(option: int, *arguments: int) -> None:
    _checked(_LIBC.prctl(option, *map(ctypes.c_ulong, (*arguments, 0, 0, 0)[:4])))


def _address(data: bytes) -> int:
    return ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value or 0


def _checked(status: int) -> None:
    if status:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
