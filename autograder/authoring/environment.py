"""What a judge needs on another machine: our code, and packages that grade as this one's do."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from autograder.authoring.files import Files, walk
from autograder.sandbox.readable import PACKAGE

DISTRIBUTION = "triage-autograder"
SCRIPTS = PACKAGE / "authoring" / "scripts"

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


def requirements_file(course_needs: Iterable[str]) -> bytes:
    """All that Triage brings is listed, since a notebook graded here could import any of it."""
    lines = [*course_needs]
    ours = [line for line in metadata.requires(DISTRIBUTION) or () if "extra ==" not in line]
    return "\n".join([*ours, *lines, *_pins(lines), ""]).encode()


def _pins(lines: Iterable[str]) -> Iterator[str]:
    """The versions installed here, unless the course needs others that they might not go with."""
    from packaging.requirements import InvalidRequirement, Requirement

    names = {*_AFFECT_GRADES}
    for line in lines:
        with suppress(InvalidRequirement):  # such as an option for pip
            wanted = Requirement(line.partition(" #")[0])
            if wanted.marker or wanted.url:
                continue
            version = _installed(wanted.name)
            if not (version and wanted.specifier.contains(version, prereleases=True)):
                return
            names.add(wanted.name)
    yield from (f"{name}=={version}" for name in sorted(names) if (version := _installed(name)))


def _installed(name: str) -> str:
    """Without a label such as +cpu, which a package index does not know."""
    return next((each.version for each in metadata.distributions(name=name)), "").partition("+")[0]
