"""The `requirements` of an adopted course: what it declared and uses, and what it only imports."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from autograder.authoring.master.outline import read_settings
from autograder.config import for_pip

# What runs otter or Jupyter, and is no part of a course's own code.
_TOOLS = re.compile(r"otter|python$|pip$|jupyter|notebook$|nb|ipykernel$|ipython$|r-|triage")
_MODULES = {
    "beautifulsoup4": "bs4",
    "opencv-python": "cv2",
    "pillow": "pil",
    "pyyaml": "yaml",
    "scikit-image": "skimage",
    "scikit-learn": "sklearn",
}


def declared_in(path: Path) -> list[str]:
    """The lines of a requirements.txt, or the packages of a conda environment."""
    if path.suffix not in (".yml", ".yaml"):
        return path.read_text("utf-8-sig", "replace").splitlines()
    lines: list[str] = []
    for entry in read_settings(path.read_bytes(), path.name).get("dependencies") or ():
        if isinstance(entry, dict):
            lines += map(str, entry.get("pip") or ())
        else:
            lines.append(for_pip(re.sub(r"^.*::", "", str(entry))))
    return lines


def requirements(declared: Iterable[str], imported: Collection[str]) -> tuple[list[str], list[str]]:
    """The lines to keep, and notes. A listed package that is not installed stops all grading."""
    modules = {module.lower() for module in imported}
    providers = metadata.packages_distributions()
    kept: dict[str, str] = {}
    unused, moved = [], []
    for wanted in _parsed(declared):
        name = canonicalize_name(wanted.name)
        version = next((each.version for each in metadata.distributions(name=name)), "")
        if version and not wanted.specifier.contains(version, prereleases=True):
            moved.append(f"{wanted} (here {version})")
            kept[name] = name
        elif not version and name in providers:
            continue  # an old name, such as sklearn; its provider is added if it is imported
        elif version or _MODULES.get(name, name.replace("-", "_")) in modules:
            kept[name] = str(wanted)
        else:
            unused.append(str(wanted))
    for module in sorted({*imported} - sys.stdlib_module_names):
        for name in map(canonicalize_name, providers.get(module, ())[:1]):
            if not _TOOLS.match(name):
                kept.setdefault(name, name)
    notes = []
    if moved:
        notes.append(f"The versions installed here are used in place of {', '.join(moved)}.")
    if unused:
        notes.append(
            f"Left out of `requirements`, as neither imported nor installed: {', '.join(unused)}."
        )
    return sorted(kept.values()), notes


def _parsed(lines: Iterable[str]) -> Iterator[Requirement]:
    for line in dict.fromkeys(line.partition(" #")[0].strip() for line in lines):
        with suppress(InvalidRequirement):  # a comment, or an option for pip
            wanted = Requirement(line)
            if not _TOOLS.match(wanted.name.lower()):
                yield wanted
