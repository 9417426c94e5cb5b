"""Locks for `multiprocessing` where /dev/shm would be shared with other submissions.

Its pools, even the pool of threads, make named semaphores in that folder. An unnamed one in
anonymous memory does the same job for threads and forked children, and nobody else can reach it.
"""

import ctypes
import mmap
from importlib import import_module
from typing import Any

from autograder.sandbox import libc


def use_unnamed_semaphores() -> None:
    native: Any = import_module("_multiprocessing")
    named, pages = native.SemLock, []

    class SemLock:
        SEM_VALUE_MAX = named.SEM_VALUE_MAX

        def __new__(cls, kind: int, value: int, most: int, *_: object) -> Any:
            pages.append(mmap.mmap(-1, mmap.PAGESIZE))
            address = ctypes.addressof(ctypes.c_char.from_buffer(pages[-1]))
            libc.call("sem_init", address, 1, value)
            return named._rebuild(address, kind, most, None)

    native.SemLock = SemLock
