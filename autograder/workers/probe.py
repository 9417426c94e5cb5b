"""Before other people's code runs, a trial sandbox tries what they might. This says what worked."""

import os
import socket
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from autograder.model.course import Course, Limits
from autograder.model.submission import Cell, CellKind, Work
from autograder.notebook.log import RunLog
from autograder.notebook.planner import Planner
from autograder.notebook.session import Session
from autograder.sandbox.process import Parent
from autograder.sandbox.readable import PACKAGE, python_folders
from autograder.workers.protocol import CANNOT_RUN

_FILES_PER_PLACE = 100

_PROBE = """
import os, socket, numpy

def works(action, *arguments):
    try:
        action(*arguments)
    except OSError:
        return False
    return True

def read(path):
    open(path, "rb").close()

def write(path):
    open(path, "x").close()

found = ["can read " + path for path in files if works(read, path)]
found += ["can open a socket"] * works(lambda: socket.socket().close())
found += ["can reach a socket outside"] * works(lambda: socket.socket(1).connect(listener))
found += ["can signal a process outside"] * (os.getppid() != 1 and works(os.kill, judge, 0))
for path in markers:
    works(write, path)
is_sound = works(read, os.__file__) and works(read, numpy.__file__) and works(write, "own")
"""


def probe(parent: Parent, private: Iterable[Path], directory: Path) -> list[str]:
    """A sandbox may have its own /tmp, so a write counts only if it shows from outside."""
    places = [*private, PACKAGE / "examples"]
    found = (file for place in places for file in islice(_files(place), _FILES_PER_PLACE))
    files = [*map(os.path.realpath, found)]
    folders = [*map(str, places), "/tmp", "/var/tmp", "/dev/shm"]
    markers = [os.path.join(folder, f"triage-probe-{os.urandom(8).hex()}") for folder in folders]
    address = str(directory / "probe")
    given = f"files, markers, listener, judge = {(files, markers, address, os.getpid())!a}"
    course = Course("probe", "", "", (), (), (), limits=Limits(statement_seconds=60))
    steps = Planner(course).plan(Work((Cell(CellKind.CODE, given + _PROBE),))).whole
    with (
        socket.socket(socket.AF_UNIX) as listener,
        Session(parent, course, {}, RunLog()) as session,
    ):
        with suppress(OSError):  # a socket's path can be only about 100 characters long
            listener.bind(address)
            listener.listen()
        values = session.alone_after(steps).ask("fetch", ["found", "is_sound"])
    Path(address).unlink(missing_ok=True)
    written = [path for path in markers if os.path.exists(path)]
    for path in written:
        os.remove(path)
    if session.log.faults or not values.get("is_sound"):
        return [CANNOT_RUN]
    worked = [*values["found"], *(f"can write in {os.path.dirname(path)}" for path in written)]
    return [ascii(finding)[1:-1] for finding in worked]


def _files(place: Path) -> Iterator[str]:
    if place.is_file():
        yield str(place)
    python = {str(folder.resolve()) for folder in python_folders()}  # a course may hold its venv
    for folder, subfolders, names in os.walk(place):
        subfolders[:] = [
            name
            for name in subfolders
            if not name.startswith(".") and os.path.join(folder, name) not in python
        ]
        paths = (os.path.join(folder, name) for name in names[:10])
        yield from (path for path in paths if path not in python)
