"""The one folder that a sandbox can write. Whatever is in it afterwards may be hostile."""

import os
import shutil
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath

MAX_ENTRIES = 20_000
COPIED_BYTES = 256 * 1024  # larger course files are read-only links, to keep a start cheap
_ROOM_BYTES = 2**20


class Scratch:
    def __init__(self, folder: Path, public: Path, files: Iterable[str], user: int | None) -> None:
        self.folder, self._public, self.user = folder, public, user
        self._given = {name: _content(public / name) for name in files}
        self._laid_out: list[tuple[str, tuple[int, ...], object]] = []
        folder.mkdir(mode=0o700)
        self._own(str(folder))

    def fill(self, helpers: Mapping[str, bytes]) -> None:
        """As in otter, the course's file wins over a submitted one of the same name."""
        if not self._laid_out:
            for name, content in self._given.items():
                self._add(name, content)
            paths = map(str, [self.folder, *sorted(self.folder.rglob("*"))])
            self._laid_out = [(path, _status(path), _contents(path)) for path in paths]
        for name, content in helpers.items():
            with suppress(FileExistsError, NotADirectoryError, ValueError):
                self._add(name, content)

    def clear(self) -> None:
        """When no sandbox is left. The course's files stay only if nothing at all was touched."""
        with suppress(OSError):
            # Folders come before what is in them, so no link that a sandbox made is followed.
            if self._laid_out and all(
                _status(path) == status and _contents(path) == contents
                for path, status, contents in self._laid_out
            ):
                return
        self._laid_out = []
        empty(self.folder)

    def _add(self, name: str, content: bytes | None) -> None:
        """Only before a sandbox starts: afterwards any part of a path could be its link."""
        parts = PurePosixPath(name).parts
        if not parts or parts[0].startswith("/") or ".." in parts:
            raise ValueError(name)
        if len(os.fsencode(name)) > 1000 or any(len(os.fsencode(part)) > 255 for part in parts):
            raise ValueError(name)
        path = str(self.folder)
        for part in parts[:-1]:
            path = os.path.join(path, part)
            with suppress(FileExistsError):
                os.mkdir(path)
                self._own(path)
        path = os.path.join(path, parts[-1])
        if content is None:
            os.symlink(self._public / name, path)
            return
        with open(path, "xb") as file:
            file.write(content)
        self._own(path)

    def _own(self, path: str) -> None:
        if self.user is not None:
            os.chown(path, self.user, self.user)

    def bytes_used(self) -> float:
        """Infinite when the contents are too many, too deep or too well hidden to count."""
        total, entries, folders = 0, 0, [str(self.folder)]
        while folders:
            try:
                for entry in os.scandir(folders.pop()):
                    entries += 1
                    if entries > MAX_ENTRIES + len(self._given):
                        return float("inf")
                    total += entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                return float("inf")
        return total

    def has_room(self) -> bool:
        return shutil.disk_usage(self.folder).free > _ROOM_BYTES


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if os.name == "nt" or path.stat().st_size <= COPIED_BYTES else None


def _status(path: str) -> tuple[int, ...]:
    status = os.lstat(path)
    return status.st_mode, status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns


def _contents(path: str) -> object:
    """Times alone would miss a change within one tick of the clock, or through a memory map."""
    mode = os.lstat(path).st_mode
    if stat.S_ISDIR(mode):
        return set(os.listdir(path))
    if stat.S_ISLNK(mode):
        return os.readlink(path)
    with open(path, "rb", buffering=0) as file:
        return file.read()


def empty(folder: Path) -> None:
    """Unlike shutil.rmtree, this survives any depth and folders made without permissions."""
    names = (os.path.join(folder, f".{os.urandom(8).hex()}{number}") for number in count())
    pending = [entry.path for entry in os.scandir(folder)]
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
        empty(folder)
        folder.rmdir()
