"""Errors that may come from the sandbox or the grader's Python, and not from the student's code.

Each kind of obstacle has a word. The sandbox sends that word and a subject, such as `file a.csv`,
and the judge makes the sentence.
"""

import errno
import re
import socket
import traceback
from collections.abc import Iterator
from itertools import islice

REFUSED = "refused"
NETWORK = "network"  # its subject, where it has one, is an address that could be downloaded

_MOST, _LONGEST, _LONGEST_ADDRESS = 9, 200, 4000

_SENTENCES = {
    "package": "The grader lacks the package {}.",
    "import": "The grader's version of {} lacks something that the notebook imports.",
    "file": "The notebook needs the file {}, which the grader does not have.",
    "program": "The notebook runs the program {}, which the sandbox cannot.",
    "modes": "The notebook sets a file's mode or time, which the sandbox ignores.",
    NETWORK: "The notebook uses the network, which the sandbox refuses.",
    "input": "The notebook waits for typing, and nobody types while it is graded.",
    "memory": "The notebook asks for more memory or threads than the sandbox allows.",
    REFUSED: "The sandbox refused something that the notebook asked of the system ({}).",
}


def obstacle_in(error: BaseException) -> str:
    """The obstacle behind an error or behind what caused it. Empty for an ordinary error."""
    return next(filter(None, map(_obstacle, reversed([*islice(_causes(error), 10)]))), "")


def read_obstacles(sent: object) -> list[str]:
    """As many of those that a sandbox sent as are worth keeping."""
    texts = [each for each in sent[:_MOST] if type(each) is str] if type(sent) is list else []
    return [each[: _LONGEST_ADDRESS if each.startswith(NETWORK) else _LONGEST] for each in texts]


def describe(obstacle: str) -> str:
    kind, _, subject = obstacle.partition(" ")
    return _SENTENCES.get(kind, "").format(subject.encode(errors="replace").decode())


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _obstacle(error: BaseException) -> str:
    if isinstance(error, ImportError):
        name = error.name or ""
        is_absent = isinstance(error, ModuleNotFoundError) and "." not in name
        return f"{'package' if is_absent else 'import'} {name.partition('.')[0] or 'a package'}"
    if isinstance(error, OSError):
        return _system_obstacle(error)
    if isinstance(error, EOFError) and "reading a line" in str(error):
        return "input"
    no_thread = isinstance(error, RuntimeError) and "start new thread" in str(error)
    return "memory" if no_thread or isinstance(error, MemoryError) else ""


def _system_obstacle(error: OSError) -> str:
    frames = traceback.walk_tb(error.__traceback__)
    modules = {frame.f_globals.get("__name__") for frame, _ in frames}
    if isinstance(error, socket.gaierror) or "socket" in modules:
        return NETWORK
    if isinstance(error, FileNotFoundError):
        # Only the last part, since each student keeps the same file in another folder.
        path = str(error.filename or error).removesuffix(" not found.").rstrip("/\\")
        return "file " + re.split(r"[/\\]", path)[-1]
    if error.errno in (None, errno.EEXIST, errno.EISDIR):
        return ""
    return f"{REFUSED} {error.strerror}"
