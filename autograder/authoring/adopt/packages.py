"""The `requirements` of an adopted course: what it declares, and what it only imports."""

import re
import shlex
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from autograder.authoring.adopt.known_packages import BY_MODULE, FOR_PIP, REPLACED, USED_INDIRECTLY
from autograder.authoring.adopt.mentions import listed
from autograder.authoring.master.outline import read_settings
from autograder.config import for_pip

_LISTS = ("requirements.txt", "environment.yml", "environment.yaml")
_LEVELS_UP = 3  # from source/ps1 to the course's own folder, and one more
# What runs otter, nbgrader or Jupyter, and is no part of a course's own code.
_TOOLS = re.compile(
    r"otter|python$|pip$|jupyter|notebook$|nb|ipykernel$|ipython$|r-|triage|setuptools$|wheel$"
)
_INSTALL = re.compile(r"(?m)^[ \t]*[%!].*\bpip3? +install +([^#;&|>\n]*(?:>=[^#;&|>\n]*)*)")
_INCLUDE = re.compile(r"(?:-r|--requirement)[ =]*(\S+)")


@dataclass(frozen=True, slots=True)
class Declared:
    line: str
    # A list for a whole course, or one for conda, names much that an assignment never needs.
    only_if_used: bool = False


def declared_in(path: Path) -> Iterator[Declared]:
    """The lines of a requirements.txt, or the packages of a conda environment."""
    if path.suffix not in (".yml", ".yaml"):
        yield from map(Declared, _pip_lines(path, {path.resolve()}))
        return
    for entry in read_settings(path.read_bytes(), path.name).get("dependencies") or ():
        if isinstance(entry, dict):
            yield from (Declared(str(line)) for line in entry.get("pip") or ())
        else:
            line = re.sub(r"^([\w.-]+) +(?=\d)", r"\1=", re.sub(r"^.*::", "", str(entry)))
            yield Declared(for_pip(line), only_if_used=True)


def _pip_lines(path: Path, seen: set[Path]) -> Iterator[str]:
    data = path.read_bytes()
    # `pip freeze >` in PowerShell writes UTF-16, which pip reads.
    for line in data.decode("utf-16" if b"\0" in data else "utf-8-sig", "replace").splitlines():
        included = _INCLUDE.match(line.strip())
        if not included:
            yield line.partition(" --hash")[0].rstrip("\\ ")
        elif (other := (path.parent / included[1]).resolve()).is_file() and other not in seen:
            yield from _pip_lines(other, seen | {other})


def folders_around(folder: Path) -> list[Path]:
    """Where an assignment's settings may be kept, the nearest first."""
    return [folder, *folder.parents][: _LEVELS_UP + 1]


def declared_around(folder: Path) -> Iterator[Declared]:
    """By the lists in this folder, or else in the nearest one above that has any."""
    for place in folders_around(folder):
        found = [*declared_in_folder(place)]
        yield from (each if place == folder else replace(each, only_if_used=True) for each in found)
        if found or (place / ".git").exists():
            return


def declared_in_folder(folder: Path) -> Iterator[Declared]:
    return (
        each for name in _LISTS if (folder / name).is_file() for each in declared_in(folder / name)
    )


def installed_by(code: Iterable[str]) -> Iterator[Declared]:
    """What a notebook's own `%pip install` lines name."""
    for arguments in (found for text in code for found in _INSTALL.findall(text)):
        with suppress(ValueError):
            words = shlex.split(arguments)
            pairs = zip(["", *words], words, strict=False)
            takes_value = re.compile(r"-[rcefit]|--(.*url|.*links|target|requirement)")
            yield from (
                Declared(word) for before, word in pairs if not takes_value.fullmatch(before)
            )


def requirements(
    declared: Iterable[Declared], imported: Collection[str]
) -> tuple[list[str], list[str]]:
    """The lines to keep, and notes.

    A package is never guessed from an unknown module's name: that could install a stranger's code.
    """
    providers = metadata.packages_distributions()
    needed: set[str] = set()
    for module in {*imported} - sys.stdlib_module_names:
        names = [BY_MODULE[module]] if module in BY_MODULE else providers.get(module, [])[:1]
        needed |= {*map(canonicalize_name, names)}
    guessed = {canonicalize_name(module) for module in imported}
    kept: dict[str, str] = {}
    unused = []
    for wanted, only_if_used in _parsed(declared):
        name: str = canonicalize_name(wanted.name)
        if name in FOR_PIP:
            wanted.name = name = FOR_PIP[name]
        elif name in REPLACED:
            wanted = Requirement(name := REPLACED[name])
        if only_if_used and name not in needed | guessed | USED_INDIRECTLY:
            unused.append(name)
        elif name not in kept or wanted.specifier:
            kept[name] = str(wanted)
    kept = {name: name for name in needed if not _TOOLS.match(name)} | kept
    note = f"Left out of `requirements`, as nothing here imports them: {listed(unused)}."
    return sorted(kept.values()), [note] if unused else []


def _parsed(declared: Iterable[Declared]) -> Iterator[tuple[Requirement, bool]]:
    for each in declared:
        with suppress(InvalidRequirement):  # a comment, or an option for pip
            wanted = Requirement(each.line.partition(" #")[0].strip())
            if wanted.url and wanted.url.startswith("file:") and "conda" in wanted.url:
                wanted.url = None  # `pip freeze` names the folder in which conda built it
            if not _TOOLS.match(wanted.name.lower()):
                yield wanted, each.only_if_used
