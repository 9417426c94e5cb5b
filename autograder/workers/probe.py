"""Before other people's code runs, a sandbox tries what they might, and reports what worked."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from autograder.notebook.statements import parse_cell
from autograder.sandbox.process import Budget, Parent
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

def write(folder):
    path = os.path.join(folder, "triage-probe-" + os.urandom(8).hex())
    open(path, "x").close()
    os.remove(path)

found = ["can read " + path for path in files if works(read, path)]
found += ["can write in " + folder for folder in folders if works(write, folder)]
found += ["can open a socket"] * works(lambda: socket.socket().close())
if not (works(read, os.__file__) and works(read, numpy.__file__) and works(write, ".")):
    found = [cannot_run]
"""


def probe(parent: Parent, private: Iterable[Path]) -> list[str]:
    places = [*private, PACKAGE / "examples"]
    files = [file for place in places for file in islice(_files(place), _FILES_PER_PLACE)]
    folders = [*map(str, places), "/tmp", "/var/tmp", "/dev/shm"]
    given = f"files = {files!a}\nfolders = {folders!a}\ncannot_run = {CANNOT_RUN!a}"
    sandbox = parent.start({})
    try:
        sandbox.notebook.budget = Budget(60)
        if any(sandbox.notebook.run([[each.code] for each in parse_cell(given + _PROBE)])):
            return [CANNOT_RUN]
        found: list[str] = sandbox.notebook.ask("fetch", ["found"], False)["found"]
        return [ascii(finding)[1:-1] for finding in found]
    finally:
        sandbox.close()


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
