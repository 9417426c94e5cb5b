"""The only folders that a sandbox can write. Whatever is in them afterwards may be hostile."""

import filecmp
import math
import mmap
import os
import shutil
import stat
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from itertools import count, islice
from pathlib import Path, PurePosixPath

MAX_ENTRIES = 20_000
WORK = "home/notebook"  # where the notebook runs, with its own copy of the course's files

_FOLDERS = ("home", "tmp", "shm")  # a sandbox can fill these, but not remove them
_ROOM_BYTES = 2**20
_LONG_AGO = (10**9, 10**9)  # the time that our files are given, so that any write changes it
_CLOCK_TICK = 0.01  # the coarsest step of a file's time

Stamp = tuple[int, ...]
Snapshot = dict[str, Stamp]


class Scratch:
    def __init__(
        self,
        folder: Path,
        public: Path,
        files: Iterable[str],
        user: int | None,
        mount_points: Iterable[str] = (),
    ) -> None:
        self.folder, self.user = folder, user
        self._work = folder / WORK
        self._given = {str(self._work / name): public / name for name in files}
        sizes = [path.stat().st_size for path in self._given.values()]
        self._given_bytes, self.largest_file = sum(sizes), max(sizes, default=0)
        self._most_entries = MAX_ENTRIES + 2 * len(sizes)
        folder.mkdir(mode=0o711)
        for name in (*_FOLDERS, *(f"tmp/{name}" for name in mount_points)):
            self._make_folder(folder / name)
        self._fixed = self.snapshot()
        self._laid_out: Snapshot = {}
        self._was_full = False
        self._times_tell = _times_show_mapped_writes(folder / "trial")

    def fill(self, helpers: Mapping[str, bytes]) -> None:
        """Only before a sandbox starts. As in otter, a course file wins over a submitted one."""
        if not self._laid_out:
            self._make_folder(self._work)
            for path, source in self._given.items():
                self._make_folder(Path(path).parent)
                shutil.copyfile(source, path)
                self._finish(Path(path))
            self._laid_out = self.snapshot()
        for name, content in helpers.items():
            if _is_safe(name):
                with suppress(FileExistsError, NotADirectoryError):
                    self._make_folder((self._work / name).parent)
                    with open(self._work / name, "xb") as file:
                        file.write(content)
                    self._finish(self._work / name)

    def clear(self) -> None:
        """Only when no sandbox is left. If any course file was touched, all are copied afresh."""
        self._was_full |= shutil.disk_usage(self.folder).free < _ROOM_BYTES
        if self._keep_only(self._laid_out) != len(self._laid_out) or not self._has_our_contents():
            self._laid_out = {}
            self._keep_only({})

    def _keep_only(self, wanted: Snapshot) -> int:
        """Remove all that is not just as `wanted` says, and count what is."""
        kept, folders = 0, [str(self.folder)]
        while folders:
            for entry in list(os.scandir(folders.pop())):
                stamp = _stamp(entry.stat(follow_symlinks=False))
                if entry.path in self._fixed or wanted.get(entry.path) == stamp:
                    kept += entry.path in wanted
                    folders += [entry.path] if stat.S_ISDIR(stamp[0]) else []
                else:
                    _delete(entry.path)
        return kept

    def _has_our_contents(self) -> bool:
        if self._times_tell or not self._laid_out:
            return True
        filecmp.clear_cache()
        return all(filecmp.cmp(path, ours, shallow=False) for path, ours in self._given.items())

    def _make_folder(self, path: Path) -> None:
        if not path.is_dir():
            self._make_folder(path.parent)
            path.mkdir(mode=0o700)
            self._finish(path)

    def _finish(self, path: Path) -> None:
        os.utime(path, _LONG_AGO)
        if self.user is not None:
            os.chown(path, self.user, self.user)

    def snapshot(self) -> Snapshot:
        """Equal to a later snapshot only if no file has changed in between."""
        entries = dict(islice(self._entries(), self._most_entries))
        files = (status for status in entries.values() if not stat.S_ISDIR(status.st_mode))
        if time.time() - max((status.st_mtime for status in files), default=0) < _CLOCK_TICK:
            time.sleep(_CLOCK_TICK)  # or the next write could leave the same time
        return {path: _stamp(status) for path, status in entries.items()}

    def written(self) -> Snapshot:
        """What is new or changed in the notebook's folder, by its path from there."""
        start = f"{self._work}{os.sep}"
        return {
            path.removeprefix(start).replace(os.sep, "/"): stamp
            for path, stamp in self.snapshot().items()
            if path.startswith(start) and self._laid_out.get(path) != stamp
        }

    def read(self, name: str, most: int) -> bytes:
        """A file in the notebook's folder. Raises OSError for a link, a pipe or a larger file."""
        if os.open not in os.supports_dir_fd:  # Windows, which runs only the user's own code
            return (self._work / name).read_bytes()
        with ExitStack() as stack:
            descriptor = None
            for part in [str(self.folder), *PurePosixPath(WORK, name).parts]:
                flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
                descriptor = os.open(part, flags, dir_fd=descriptor)
                stack.callback(os.close, descriptor)
            assert descriptor is not None
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode) or status.st_size > most:
                raise OSError(f"{name} is not a plain file within the limit")
            return os.read(descriptor, status.st_size)

    def bytes_written(self) -> float:
        """Infinite when the contents are too many, too deep or too well hidden to count."""
        try:
            entries = islice(self._entries(strict=True), self._most_entries + 1)
            sizes = [status.st_size for _, status in entries]
        except OSError:
            return math.inf
        return sum(sizes) - self._given_bytes if len(sizes) <= self._most_entries else math.inf

    def _entries(self, *, strict: bool = False) -> Iterator[tuple[str, os.stat_result]]:
        passed_over = (FileNotFoundError, NotADirectoryError) if strict else (OSError,)
        folders = [str(self.folder)]
        while folders:
            with suppress(*passed_over), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    yield entry.path, entry.stat(follow_symlinks=False)
                    folders += [entry.path] if entry.is_dir(follow_symlinks=False) else []

    def ran_out_of_room(self) -> bool:
        """Whether the disk was full at the end of any sandbox since this was last asked."""
        was_full, self._was_full = self._was_full, False
        return was_full


def _stamp(status: os.stat_result) -> Stamp:
    if stat.S_ISDIR(status.st_mode):
        return (status.st_mode,)
    return status.st_mode, status.st_ino, status.st_nlink, status.st_size, status.st_mtime_ns


def _times_show_mapped_writes(path: Path) -> bool:
    """On tmpfs, a file can be changed through a memory map and keep its time."""
    path.write_bytes(b"0")
    os.utime(path, _LONG_AGO)
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
        memory[0] += 1
    changed = path.stat().st_mtime != _LONG_AGO[1]
    path.unlink()
    return changed


def _is_safe(name: str) -> bool:
    parts = PurePosixPath(name).parts
    if not parts or parts[0].startswith("/") or ".." in parts or "\0" in name:
        return False
    return len(os.fsencode(name)) <= 1000 and all(len(os.fsencode(p)) <= 255 for p in parts)


def _delete(path: str) -> None:
    """Unlike shutil.rmtree, this survives any depth and folders made without permissions."""
    beside = os.path.join(os.path.dirname(path), f".{os.urandom(8).hex()}")
    names, pending = (f"{beside}{number}" for number in count()), [path]
    while pending:
        path = pending.pop()
        if not stat.S_ISDIR(os.lstat(path).st_mode):
            os.unlink(path)
            continue
        os.chmod(path, 0o700)
        for entry in list(os.scandir(path)):
            if entry.is_dir(follow_symlinks=False):
                os.chmod(entry, 0o700)
                pending.append(next(names))
                os.rename(entry, pending[-1])
            else:
                os.unlink(entry)
        os.rmdir(path)


def remove(folder: Path) -> None:
    """Whichever of our processes outlives the others does this, so losing the race is fine."""
    with suppress(OSError):
        for entry in list(os.scandir(folder)):
            _delete(entry.path)
        folder.rmdir()
