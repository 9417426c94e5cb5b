"""The grader container's first process. When it ends, so does everything in the container."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from autograder.sandbox.modes import Mode, best_mode
from autograder.workers.server import serve

_SHARED = ("/tmp", "/var/tmp", "/var/crash", "/run/lock", "/dev/shm", "/dev/mqueue")


@contextmanager
def shared_folders_closed() -> Iterator[None]:
    """Only for a machine that is all ours. With no Landlock, a sandbox could write in these."""
    with ExitStack() as stack:
        for folder in _SHARED if best_mode() is Mode.USER_ID else ():
            with suppress(OSError):  # it is absent or read-only, and the probe has the last word
                mode = stat.S_IMODE(os.stat(folder).st_mode)
                os.chmod(folder, 0o755)
                stack.callback(os.chmod, folder, mode)
        yield


def main() -> int:
    """Orphans fall to the first process, and would use up the container's ids unless reaped."""
    server = os.fork()
    if not server:
        with shared_folders_closed():
            serve()
        return 0
    while True:
        pid, status = os.wait()
        if pid == server:
            return int(status != 0)


if __name__ == "__main__":
    raise SystemExit(main())
