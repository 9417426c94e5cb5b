"""System calls that Python has no function for. Linux only."""

import ctypes
import os

_LIBC = ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: int | str | bytes | None) -> int:
    """Call the C library, and raise OSError if it fails."""
    status: int = _LIBC[name](*map(_for_c, arguments))
    if status < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}: {os.strerror(number)}")
    return status


def prctl(option: int, first: int, second: bytes | int = 0) -> None:
    call("prctl", option, first, second, 0, 0)


def address_of(data: bytes) -> int:
    return ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value or 0


def _for_c(argument: int | str | bytes | None) -> object:
    if isinstance(argument, int):
        return ctypes.c_ulong(argument)
    return os.fsencode(argument) if isinstance(argument, str) else argument
