"""A course folder made from an assignment, before any of it is written."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.authoring.adopt.mentions import imported_by, listed, paths_in
from autograder.authoring.adopt.packages import Declared, installed_by, requirements
from autograder.errors import InputError
from autograder.model.files import Files, walk

HOME = "solutions"
MAX_MB = 1024
MAX_FILES = 50_000

_NOT_CARRIED = {
    "pdf": "No PDFs are made: written answers are marked in `triage review`.",
    "token": "Nothing is uploaded to Gradescope, and its token was not copied.",
    "grade_from_log": "`grade_from_log` is not applied: every notebook is run.",
    "show_hidden": "`show_hidden` is not applied: students see a hidden case's title and points.",
}
SOUNDS_SECRET = re.compile(
    r"(?i)hidden|secret|private|answer|expected|reference|\bsol|[_-]sol|key\b"
)
_DATA_FILE = re.compile(r"\.(csv|tsv|json|txt|xlsx?|zip|gz|npy|npz|parquet|pkl|db|sqlite)$")


@dataclass(frozen=True, slots=True)
class Adoption:
    settings: dict[str, Any]  # for grading_config.yaml
    files: Files
    notes: tuple[str, ...]


def listing(folder: Path, text: str | None = None) -> dict[str, Path]:
    """The files that a notebook in this folder could open. Given its `text`, only the subfolders
    that it or a module names are entered, since it may lie among a whole home folder's."""
    children = sorted(folder.iterdir())
    if text is not None:
        modules = (path for path in children if path.suffix == ".py" and path.is_file())
        text += "".join(path.read_text("utf-8", "replace") for path in modules)
        children = [path for path in children if path.name in text or path.is_file()]
    found = {}
    for child in children:
        if child.name[0] != "." and child.name != "__pycache__" and not _is_foreign(child):
            for name, path in walk(child, child.name):
                if path.is_file():
                    found[name] = path
                if len(found) > MAX_FILES:
                    raise too_large(folder)
    return found


def _is_foreign(path: Path) -> bool:
    """A Python environment or a Triage course that is kept beside the assignment."""
    return any(
        (path / mark).exists() for mark in ("pyvenv.cfg", "conda-meta", "grading_config.yaml")
    )


def copies(paths: Mapping[str, Path]) -> Files:
    if sum(path.stat().st_size for path in paths.values()) > MAX_MB * 2**20:
        raise too_large(max(paths.values(), key=lambda path: path.stat().st_size))
    return {f"{HOME}/{name}": path.read_bytes() for name, path in paths.items()}


def too_large(path: Path) -> InputError:
    problem = f"The assignment is over {MAX_MB} MB or {MAX_FILES:,} files."
    return InputError(str(path), problem, "Adopt a copy that holds only what it needs.")


def not_carried(settings: Mapping[str, Any]) -> Iterator[str]:
    """For otter's grading settings, as otter_config.json has them."""
    return (note for key, note in _NOT_CARRIED.items() if settings.get(key))


def out_of_reach(code: Iterable[str]) -> Iterator[str]:
    paths = {path for text in code for path in paths_in(text) if _DATA_FILE.search(path)}
    if outside := sorted(path for path in paths if re.match(r"\.\./|~/|/\w+/", path)):
        yield f"A sandbox sees only the assignment's folder, but it names {listed(outside)}."


def packages_for(
    code: Sequence[str], files: Mapping[str, Path], declared: Iterable[Declared]
) -> tuple[list[str], list[str]]:
    helpers = [path.read_text("utf-8", "replace") for n, path in files.items() if n.endswith(".py")]
    own = {name.partition("/")[0].removesuffix(".py") for name in files}
    return requirements([*declared, *installed_by(code)], imported_by([*code, *helpers]) - own)
