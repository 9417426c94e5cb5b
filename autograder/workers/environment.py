"""What a judge needs on another machine: our code, and packages that grade as this one's do."""

import re
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from autograder.model.files import Files, walk
from autograder.sandbox.readable import PACKAGE

DISTRIBUTION = "triage-autograder"
INSTALLER = PACKAGE / "workers" / "install.sh"
PINNED, WANTED = "pinned.txt", "requirements.txt"

_AFFECT_GRADES = ("ipython", "matplotlib", "msgpack", "msgspec", "numpy", "pandas")
# Only building a course and marking it use these. otter would also limit a course's versions.
_NOT_FOR_JUDGING = re.compile(r"(otter-grader|uv|django-static-mathjax|nbconvert)\b|.*extra ==")
_FOR_NOTEBOOKS = ("ipywidgets", "pandas", "requests")  # which otter's users count on having


def package_files() -> Files:
    """The code alone. An installed copy also carries the example courses, solutions and all."""
    return {
        name: unix_text(path)
        for part in sorted(PACKAGE.iterdir())
        if part.name != "examples"
        for name, path in walk(part, f"{PACKAGE.name}/{part.name}")
        if path.suffix == ".py"
    }


def unix_text(path: Path) -> bytes:
    """Git on Windows checks files out with line ends that a shell cannot read."""
    return path.read_bytes().replace(b"\r\n", b"\n")


def judge_needs() -> list[str]:
    ours = metadata.requires(DISTRIBUTION) or ()
    return [*(line for line in ours if not _NOT_FOR_JUDGING.match(line)), *_FOR_NOTEBOOKS]


def requirement_files(versions: Sequence[str]) -> Files:
    """Two lists to install in turn, so that a version of ours gives way to the course's own."""
    here = [f"{name}=={version}" for name in _AFFECT_GRADES if (version := installed_version(name))]
    lists = {PINNED: [*judge_needs(), *here], WANTED: [*judge_needs(), *versions]}
    return {name: "\n".join([*lines, ""]).encode() for name, lines in lists.items()}


def installed_version(name: str) -> str:
    """Without a label such as +cpu, which a package index does not know."""
    return next((each.version for each in metadata.distributions(name=name)), "").partition("+")[0]
