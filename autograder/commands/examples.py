"""The courses that come with Triage."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from autograder.config import CONFIG_FILE
from autograder.errors import InputError

TRIAGE = "triage"

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has every course under autograder/examples. In a checkout, the root is the Triage course.
_TRIAGE_PARTS = (CONFIG_FILE, "solutions", "data")
_GENERATED = ("assignment", "dist", "results", "data/prepared")


def example_folders() -> dict[str, Path]:
    packaged = _PACKAGE / "examples"
    if packaged.is_dir():
        return _courses_in(packaged)
    return {TRIAGE: _PACKAGE.parent, **_courses_in(_PACKAGE.parent / "examples")}


def copy_example(name: str, destination: Path) -> None:
    """Copy a course's sources. A file that is already there is left as it is."""
    folders = example_folders()
    if name not in folders:
        raise InputError(name, "There is no such example.", f"Use {', '.join(sorted(folders))}.")
    source = folders[name]
    parts = [source / part for part in _TRIAGE_PARTS] if name == TRIAGE else [source]
    generated = {source / path for path in _GENERATED}
    for file in [file for part in parts for file in _files(part, generated)]:
        copy = destination / file.relative_to(source)
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)  # without its mode: an installed file may be read-only


def _courses_in(folder: Path) -> dict[str, Path]:
    return {path.parent.name: path.parent for path in folder.glob(f"*/{CONFIG_FILE}")}


def _files(path: Path, generated: set[Path]) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for child in path.iterdir():
        if child not in generated and not child.name.startswith((".", "__pycache__")):
            yield from _files(child, generated)
