"""A private view of the machine, in which it is safe to let a notebook do more. Linux only.

The warm parent takes its own process ids, network and root folder, once. It runs one sandbox at a
time, so /proc, /tmp, /dev/shm, signals and local sockets then reach that sandbox alone.

Run as a program, this file tries the steps and says by its status whether the kernel allows them.
"""

import os
import signal
import struct
import sys
from collections.abc import Iterable
from pathlib import Path

from autograder.sandbox import libc
from autograder.sandbox.readable import USER, python_folders, readable_paths, readable_roots

# For users, mounts, process ids, the network and message queues.
_NEW_NAMESPACES = 0x10000000 | 0x20000 | 0x20000000 | 0x40000000 | 0x8000000
_BIND, _RECURSIVE, _PRIVATE, _DETACH = 0x1000, 0x4000, 0x40000, 2
_NO_PROGRAMS = 2 | 4 | 8  # nosuid, nodev and noexec, without which /proc cannot be mounted
_MOUNT_SETATTR, _AT_RECURSIVE, _READ_ONLY = 442, 0x8000, 1
_PIVOT_ROOT = {"x86_64": 155}.get(os.uname().machine, 41)
_SET_DEATH_SIGNAL = 1
_USER_ID = 1000

# Even a private /proc has files that describe the host.
_KEPT_IN_PROC = {"cpuinfo", "meminfo", "stat", "uptime", "loadavg", "vmstat", "filesystems"}
_LINKS = {"fd": "fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2"}


def enter() -> int:
    """Fork into new namespaces. Returns 0 inside them, and the id of that process outside."""
    user, group = os.geteuid(), os.getegid()
    libc.call("unshare", _NEW_NAMESPACES)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{_USER_ID} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{_USER_ID} {group} 1")
    pid = os.fork()
    if pid == 0:
        libc.prctl(_SET_DEATH_SIGNAL, signal.SIGKILL)
    return pid


def mount_points(scratch: Path) -> set[str]:
    """The folders that the private /tmp needs, because Python or the scratch folder is in /tmp."""
    paths = [path for each in [*python_folders(), scratch] for path in (each, each.resolve())]
    return {path.parts[2] for path in paths if path.is_relative_to("/tmp") and path.parts[2:]}


def change_root(root: Path, scratch: Path, private: Iterable[Path]) -> None:
    """Make the empty folder `root` the root, with only what a sandbox may use in it."""
    _mount("none", Path("/"), None, _RECURSIVE | _PRIVATE)
    _mount("tmpfs", root, "tmpfs")
    _bind(scratch / "tmp", root / "tmp")
    _bind(scratch / "shm", root / "dev/shm")
    for name in mount_points(scratch):
        _mount("tmpfs", root / "tmp" / name, "tmpfs")
    readable = [*readable_paths([*private]), Path(os.devnull), scratch / "home"]
    for path in sorted(readable):
        if not (path.is_relative_to("/proc") or _inside(root, path).exists()):
            _bind(path, _inside(root, path))
    for path in [*readable_roots(), Path(sys.executable)]:
        _copy_links(path, root)
    _add_system_files(root, scratch / "home")
    os.chdir(root)
    libc.call("syscall", _PIVOT_ROOT, ".", ".")
    libc.call("umount2", ".", _DETACH)
    os.chdir("/")
    _set_attributes("/", _AT_RECURSIVE, struct.pack("4Q", _READ_ONLY, 0, 0, 0))
    for folder in ("/tmp", "/dev/shm", str(scratch / "home")):
        _set_attributes(folder, 0, struct.pack("4Q", 0, _READ_ONLY, 0, 0))


def _add_system_files(root: Path, home: Path) -> None:
    (root / "proc").mkdir()
    _mount("proc", root / "proc", "proc", _NO_PROGRAMS)
    for path in (root / "proc").iterdir():
        if not (path.is_symlink() or path.name.isdigit() or path.name in _KEPT_IN_PROC):
            if path.is_dir():
                _mount("tmpfs", path, "tmpfs")
            else:
                _mount(os.devnull, path, None, _BIND)
    for name, target in _LINKS.items():
        (root / "dev" / name).symlink_to(f"/proc/self/{target}")
    (root / "etc").mkdir(exist_ok=True)
    (root / "etc/passwd").write_text(f"{USER}:x:{_USER_ID}:{_USER_ID}::{home}:/bin/sh\n")
    (root / "etc/group").write_text(f"{USER}:x:{_USER_ID}:\n")


def _copy_links(path: Path, root: Path) -> None:
    """Each symbolic link on the way to `path`, so that it has the same names inside."""
    for part in [*reversed(path.parents), path]:
        link = part.parent.resolve() / part.name
        if part.is_symlink() and part.exists():
            if not os.path.lexists(_inside(root, link)):
                _inside(root, link).parent.mkdir(parents=True, exist_ok=True)
                _inside(root, link).symlink_to(link.readlink())
            _copy_links(link.parent / link.readlink(), root)


def _inside(root: Path, path: Path) -> Path:
    return root / path.relative_to("/")


def _bind(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        target.mkdir()
    else:
        target.touch()
    _mount(str(source), target, None, _BIND | _RECURSIVE)


def _mount(source: str, target: Path, kind: str | None, flags: int = 0) -> None:
    libc.call("mount", source, str(target), kind, flags, None)


def _set_attributes(path: str, flags: int, attributes: bytes) -> None:
    libc.call("syscall", _MOUNT_SETATTR, 0, path, flags, attributes, len(attributes))


def _try(folder: Path) -> int:
    for name in ("root", "home", "shm", "tmp", *(f"tmp/{each}" for each in mount_points(folder))):
        (folder / name).mkdir()
    if pid := enter():
        return int(os.waitpid(pid, 0)[1] != 0)
    change_root(folder / "root", folder, ())
    return int(not os.path.exists(sys.executable))


if __name__ == "__main__":
    os._exit(_try(Path(sys.argv[1])))
