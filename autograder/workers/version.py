"""Which code this is, for telling whether two builds or two machines grade alike."""

from functools import cache
from pathlib import Path

import autograder
from autograder.model.files import digest, walk

GRADING_CODE = ("workers", "feedback", "judge", "notebook", "sandbox", "model")


@cache
def code_version(parts: tuple[str, ...]) -> str:
    """The code itself counts, since two installs from git can share a version number."""
    package = Path(autograder.__file__).parent
    files = (found for part in parts for found in walk(package / part, part))
    return autograder.__version__ + digest(
        (name, path.read_bytes().replace(b"\r\n", b"\n"))
        for name, path in files
        if path.suffix == ".py"
    )
