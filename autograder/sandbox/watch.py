"""Limits on a sandbox as a whole, read from /proc so that nothing inside can misreport them.

Time is CPU time plus time asleep. Waiting for a core is neither, so load changes no grade.
"""

import math
import os
import signal
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autograder.model.course import Limits
from autograder.model.result import Verdict
from autograder.sandbox.confine import seeing_as
from autograder.sandbox.faults import GraderError, Stopped
from autograder.sandbox.process import Budget, died
from autograder.sandbox.scratch import MAX_ENTRIES, Scratch

TICK = 0.05
_MAX_CULLS = 3
_THREADS_PER_PROCESS = 8
_STARVED_SECONDS = 120


@dataclass(frozen=True, slots=True)
class _Reading:
    state: str
    threads: int
    cpu: float
    memory: int


def _read(pid: int, task: str = "") -> _Reading | None:
    try:
        with open(f"/proc/{pid}{task}/stat", "rb", buffering=0) as file:
            fields = file.read(2048).rpartition(b")")[2].split()
        cpu = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        memory = int(fields[21]) * os.sysconf("SC_PAGE_SIZE")
    except (OSError, IndexError):
        return None
    return _Reading(fields[0].decode(), int(fields[17]), cpu, memory)


def _share_of_memory(pid: int, resident: int) -> int:
    try:
        summary = Path(f"/proc/{pid}/smaps_rollup").read_bytes()
        return int(summary.partition(b"\nPss:")[2].split()[0]) * 1024
    except (OSError, IndexError):
        return resident


def _children(pid: int) -> set[int]:
    with open(f"/proc/{pid}/task/{pid}/children", "rb", buffering=0) as file:
        return set(map(int, file.read().split()))


def _resident_bytes(pid: int) -> int:
    reading = _read(pid)
    return reading.memory if reading else 0


class Watch:
    def __init__(self, group: int, limits: Limits, scratch: Scratch, parent: int) -> None:
        self._group, self._limits, self._scratch = group, limits, scratch
        self._parent, self._warm_bytes = parent, _resident_bytes(parent)
        # The processes that we asked for, and the memory that each inherited.
        self._ours = {group: self._warm_bytes}
        self._cpu: dict[int, float] = {}
        self._culled: set[int] = set()
        self._judge_parent = os.getppid()
        self._checked = self._progressed = time.monotonic()

    def owns(self, pid: int) -> bool:
        try:
            return pid > 0 and os.getpgid(pid) == self._group
        except (OSError, OverflowError):
            return False

    def adopt(self, pid: int) -> None:
        self._ours[pid] = _resident_bytes(self._group)

    def has_threads(self) -> bool:
        reading = _read(self._group)
        return reading is None or reading.threads > 1

    def has_other_processes(self) -> bool:
        """Whether the student's code has started any that are still there."""
        try:
            # Orphans become the warm parent's children. This is quicker than looking at every id.
            children = [*map(_children, {self._parent, *filter(self.owns, self._ours)})]
        except OSError:
            children = [self._members()]
        return not set().union(*children) <= self._ours.keys()

    def has_shared_memory(self) -> bool:
        with seeing_as(self._scratch.user), suppress(OSError):
            maps = Path(f"/proc/{self._group}/maps").read_bytes()
            return b" rw-s " in maps or not maps
        return True

    def kill(self, pid: int) -> None:
        if self.owns(pid):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def check(self, active: int, budget: Budget, *, waiting: bool) -> None:
        """Charge `budget` for the time since the last check, and raise Stopped past any limit."""
        now = time.monotonic()
        if not waiting:
            self._progressed = now
            if now - self._checked < TICK:
                return
        self._checked = now
        if os.getppid() != self._judge_parent:
            raise SystemExit  # nobody is left to take the result
        pids = self._members()
        self._culled &= pids
        pids -= self._culled  # on a busy machine they take a while to go
        # First and quickly, since a fork bomb grows while everything else is measured.
        if len(strays := pids - self._ours.keys()) > self._limits.processes:
            return self._over(
                f"started more than {self._limits.processes} processes", budget, strays
            )
        members = {pid: reading for pid in pids if (reading := _read(pid))}
        if waiting and (active not in members or members[active].state == "Z"):
            raise died()
        working = {pid: m for pid, m in members.items() if pid == active or pid not in self._ours}
        used = sum(max(0, reading.cpu - self._cpu.get(pid, 0)) for pid, reading in working.items())
        self._cpu = {pid: reading.cpu for pid, reading in members.items()}
        if waiting and not any(map(_is_runnable, working.items())):
            used = max(used, TICK)
        if used:
            self._progressed = now
        elif now - self._progressed > _STARVED_SECONDS:
            raise GraderError("The machine was too busy to run the submission.")
        self._check_room(members, budget)
        self._checked = time.monotonic()  # among many files, that look itself outlasts a tick
        budget.spend(used)

    def _members(self) -> set[int]:
        return set(filter(self.owns, (int(name) for name in os.listdir("/proc") if name.isdigit())))

    def _check_room(self, members: dict[int, _Reading], budget: Budget) -> None:
        limits = self._limits
        with seeing_as(self._scratch.user):
            deleted = _deleted_bytes(members)
        written = self._scratch.bytes_written() + deleted
        if written > limits.disk_mb * 2**20:
            most = f"{MAX_ENTRIES:,}" if written == math.inf else f"{limits.disk_mb} MB of"
            raise SandboxStopped(Verdict.OVER_LIMIT, f"wrote more than {most} files")
        strays = members.keys() - self._ours.keys()
        threads = sum(reading.threads - 1 for reading in members.values())
        memory = sum(
            max(0, reading.memory - self._ours.get(pid, self._warm_bytes))
            for pid, reading in members.items()
        )
        most_memory = limits.memory_mb * 2**20
        if threads > _THREADS_PER_PROCESS * limits.processes:
            self._over("started too many threads", budget, strays)
        elif memory > most_memory and self._memory_counted_once(members) > most_memory:
            self._over(f"used more than {limits.memory_mb} MB of memory", budget, strays)

    def _memory_counted_once(self, members: dict[int, _Reading]) -> float:
        """A pool's processes share most of their pages. This counts each once, but is slow."""
        with seeing_as(self._scratch.user):
            return sum(_share_of_memory(pid, each.memory) for pid, each in members.items())

    def _over(self, reason: str, budget: Budget, strays: set[int]) -> None:
        # Strays may be left from earlier code, so the code now running gets a chance without them.
        budget.culls.append(reason)
        self.cull()
        if not strays or len(budget.culls) >= _MAX_CULLS:
            raise (SandboxStopped if strays else Stopped)(Verdict.OVER_LIMIT, reason)

    def cull(self) -> None:
        """End each process that the student's code started. Stopped first, they cannot multiply."""
        with suppress(ProcessLookupError):
            os.killpg(self._group, signal.SIGSTOP)
            for pid in self._members() - self._ours.keys():
                self.kill(pid)
                self._culled.add(pid)
            os.killpg(self._group, signal.SIGCONT)


class SandboxStopped(Stopped):
    """Files or processes that would keep a limit broken until the whole sandbox is replaced."""


def _is_runnable(member: tuple[int, _Reading]) -> bool:
    pid, reading = member
    states = [reading.state]
    if reading.threads > 1:
        with suppress(OSError):
            tasks = (_read(pid, f"/task/{task}") for task in os.listdir(f"/proc/{pid}/task"))
            states = [task.state for task in tasks if task]
    return any(state in "RD" for state in states)


def _deleted_bytes(members: dict[int, _Reading]) -> int:
    """Files that are open but have no name still fill the disk."""
    sizes = {}
    for pid in members:
        with suppress(OSError):
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                status = descriptor.stat()
                if status.st_nlink == 0:
                    sizes[status.st_ino] = status.st_size
    return sum(sizes.values())
