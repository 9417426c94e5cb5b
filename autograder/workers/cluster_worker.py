"""What runs on a Dask worker. Its judges are in a process of their own, which outlives a killed
worker for just long enough to end the sandboxes and remove the course."""

import sys
import weakref
from importlib import metadata

from autograder.model.lock import OWN_PYTHON
from autograder.model.storage import dump, load
from autograder.sandbox.modes import Mode, best_mode
from autograder.workers.connection import Connection
from autograder.workers.protocol import CourseBundle, Request
from autograder.workers.version import GRADING_CODE, code_version


def versions(*, is_locked: bool = False) -> dict[str, str]:
    """What must be the same on every machine for the grades to be. A locked course brings NumPy."""
    return {
        "Triage": code_version(GRADING_CODE),
        "Python": OWN_PYTHON,
        **({} if is_locked else {"NumPy": metadata.version("numpy")}),
    }


def unfitness(wanted: dict[str, str]) -> str:
    """Why this worker cannot grade, if it cannot. It is asked before it is sent the course."""
    for name, version in versions().items():
        if version != wanted.get(name, version):
            return f"It has another version of {name}: {version:.16}, not {wanted[name]:.16}."
    if best_mode() is Mode.NONE:
        return "It cannot confine other people's code, which takes libseccomp and Landlock."
    return ""


class Judges:
    """Dask keeps this for as long as the run holds its future, and the judges end with it."""

    def __init__(self, bundle: CourseBundle) -> None:
        self.server = Connection([sys.executable, "-P", "-m", "autograder.workers.server"], bundle)
        self.server.require_ready()
        weakref.finalize(self, self.server.close)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A copy that Dask spills or moves is empty. Using it fails, and the run opens another."""
        return object, ()


def exchange(judges: Judges, request: bytes) -> bytes:
    """One request in and one reply out, which may be to another request."""
    return dump(judges.server.ask(load(request, Request)))
