"""What a sandbox may read: Python and the system's libraries, and none of Triage itself."""

import site
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

# An installed copy carries the example courses, solutions and all.
PACKAGE = Path(__file__).resolve().parents[1]
USER = "student"  # what a sandbox is told that its user is called

_SYSTEM = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/local/lib
    /usr/local/share/fonts /nix/store /etc/ld.so.cache /etc/localtime /etc/fonts /etc/mime.types
    /etc/alternatives /etc/os-release /dev/urandom /dev/random /dev/zero
""".split()
# Scientific libraries read these to learn how many cores and how much memory they have.
_HARDWARE = """
    /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu /sys/devices/system/node
    /sys/fs/cgroup/cpu.max /sys/fs/cgroup/memory.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us
    /sys/fs/cgroup/cpu/cpu.cfs_period_us /sys/fs/cgroup/memory/memory.limit_in_bytes
""".split()


def python_folders() -> list[Path]:
    """Not all of sys.path: an editable install puts a whole checkout there."""
    prefixes = {sys.prefix, sys.base_prefix, sys.exec_prefix, sys.base_exec_prefix}
    parts = ("lib", "lib64", "bin", "share", "pyvenv.cfg")
    packages = [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    return [
        *(Path(prefix, part) for prefix in prefixes for part in parts),
        *map(Path, [*site.getsitepackages(), *packages]),
    ]


def readable_roots() -> list[Path]:
    """Under their usual names, some of which are symbolic links."""
    return [path for path in [*python_folders(), *map(Path, _SYSTEM + _HARDWARE)] if path.exists()]


def readable_paths(private: Sequence[Path]) -> Iterator[Path]:
    """Files and whole folders, with links resolved, that cover the roots and no private path."""
    secrets = [PACKAGE, *(path.resolve() for path in private)]
    for root in {path.resolve() for path in readable_roots()}:
        yield from _without(root, secrets)


def _without(path: Path, secrets: list[Path]) -> Iterator[Path]:
    """Only whole trees can be granted, so grant everything around each secret."""
    inside = [secret for secret in secrets if secret.is_relative_to(path)]
    if not inside:
        yield path
    elif path not in inside:
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _without(child, inside)
