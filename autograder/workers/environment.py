"""What a judge needs on another machine: our code, and packages that grade as this one's do."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from autograder.model.files import Files, walk
from autograder.sandbox.readable import PACKAGE

DISTRIBUTION = "triage-autograder"
INSTALLER = PACKAGE / "workers" / "install.sh"
PINNED, WANTED = "pinned.txt", "requirements.txt"

_AFFECT_GRADES = ("ipython", "matplotlib", "msgpack", "msgspec", "numpy", "pandas")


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


def requirement_files(course_needs: Sequence[str]) -> Files:
    """Two lists to install in turn, so that a pin gives way only if the course needs another.

    All that Triage brings is listed, since a notebook graded here could import any of it.
    """
    ours = [line for line in metadata.requires(DISTRIBUTION) or () if "extra ==" not in line]
    lists = {
        PINNED: [*ours, *_pins(_AFFECT_GRADES)],
        WANTED: [*ours, *course_needs, *_pins(course_needs)],
    }
    return {name: "\n".join([*lines, ""]).encode() for name, lines in lists.items()}


def _pins(lines: Iterable[str]) -> Iterator[str]:
    """The versions installed here, for the lines that they meet."""
    from packaging.requirements import InvalidRequirement, Requirement

    for line in lines:
        with suppress(InvalidRequirement):  # such as an option for pip
            wanted = Requirement(line.partition(" #")[0])
            version = "" if wanted.marker or wanted.url else _installed(wanted.name)
            if version and wanted.specifier.contains(version, prereleases=True):
                yield f"{wanted.name}=={version}"


def _installed(name: str) -> str:
    """Without a label such as +cpu, which a package index does not know."""
    return next((each.version for each in metadata.distributions(name=name)), "").partition("+")[0]
