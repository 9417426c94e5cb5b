"""What a sandbox may read: Python and the system's libraries, and none of Triage itself."""

import site
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

# An installed copy carries the example courses, solutions and all.
PACKAGE = Path(__file__).resolve().parents[1]

_SYSTEM = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/local/lib
    /usr/local/share/fonts /nix/store /etc/ld.so.cache /etc/localtime /etc/fonts /etc/mime.types
    /sys/devices/system/cpu /dev/urandom /dev/random /dev/zero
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


def readable_paths(private: Sequence[Path]) -> Iterator[Path]:
    secrets = [PACKAGE, *(path.resolve() for path in private)]
    for root in {path.resolve() for path in [*python_folders(), *map(Path, _SYSTEM)]}:
        if root.exists():
            yield from _without(root, secrets)


def _without(path: Path, secrets: list[Path]) -> Iterator[Path]:
    """Landlock can only grant whole trees, so grant everything around each secret."""
    inside = [secret for secret in secrets if secret.is_relative_to(path)]
    if not inside:
        yield path
    elif path not in inside:
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _without(child, inside)
