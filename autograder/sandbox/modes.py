"""The kinds of confinement, and which one this machine offers."""

import os
import sys
from enum import StrEnum
from functools import cache


class Mode(StrEnum):
    LANDLOCK = "landlock"
    USER_ID = "user id"
    NONE = "none"


def _requested() -> str:
    """A weaker mode than the machine offers, so that tests can cover it. The probe still rules."""
    return os.environ.get("TRIAGE_CONFINEMENT", "")


def can_fork() -> bool:
    return sys.platform == "linux" and _requested() != "portable"


def best_mode() -> Mode:
    if not can_fork() or _requested() == "none" or not _has_libseccomp():
        return Mode.NONE
    if _requested() != "user-id" and _has_landlock():
        return Mode.LANDLOCK
    return Mode.USER_ID if os.geteuid() == 0 else Mode.NONE


@cache
def _has_libseccomp() -> bool:
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        return False
    return True


@cache
def _has_landlock() -> bool:
    from landlock import LandlockError
    from landlock.plumbing import landlock_abi_version

    try:
        return bool(landlock_abi_version() >= 1)
    except LandlockError:
        return False
