"""The kinds of confinement, and which one this machine offers."""

import os
import subprocess
import sys
from enum import StrEnum
from functools import cache
from tempfile import TemporaryDirectory


class Mode(StrEnum):
    NAMESPACES = "namespaces"  # and Landlock as well
    LANDLOCK = "landlock"
    USER_ID = "user id"
    NONE = "none"


def _requested() -> str:
    """Tests ask for a weaker mode than the machine offers. The trial sandbox must still hold."""
    return os.environ.get("TRIAGE_CONFINEMENT", "")


def can_fork() -> bool:
    return sys.platform == "linux" and _requested() != "portable"


def best_mode() -> Mode:
    if not can_fork() or _requested() == "none" or not _has_libseccomp():
        return Mode.NONE
    if _requested() == "user-id" or not landlock_version():
        return Mode.USER_ID if os.geteuid() == 0 else Mode.NONE
    return Mode.NAMESPACES if _requested() != "landlock" and _has_namespaces() else Mode.LANDLOCK


@cache
def _has_libseccomp() -> bool:
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        return False
    return True


@cache
def landlock_version() -> int:
    from landlock import LandlockError
    from landlock.plumbing import landlock_abi_version

    try:
        return int(landlock_abi_version())
    except LandlockError:
        return 0


@cache
def _has_namespaces() -> bool:
    """Docker and Ubuntu each refuse at a different step, so all the steps are tried."""
    with TemporaryDirectory(prefix="triage-") as folder:
        trial = [sys.executable, "-P", "-m", "autograder.sandbox.namespaces"]
        done = subprocess.run([*trial, os.path.realpath(folder)], capture_output=True)
    return done.returncode == 0
