"""`triage init --from-otter` and `--from-nbgrader`: a course folder from an assignment, which is
only read."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from autograder.authoring.adopt.adoption import Adoption
from autograder.authoring.adopt.finding import Found, find, is_blank
from autograder.authoring.adopt.fitting import fitted, measured
from autograder.authoring.adopt.from_master import from_master
from autograder.authoring.adopt.from_nbgrader import from_nbgrader
from autograder.authoring.adopt.from_parts import from_parts
from autograder.authoring.adopt.installable import installable
from autograder.authoring.build import Built, build
from autograder.authoring.draft import read_sources
from autograder.authoring.master.outline import read_notebook
from autograder.commands.init import create, new_seed
from autograder.config import CONFIG_FILE, load_config
from autograder.errors import CourseError, InputError
from autograder.model.files import Files

_HEADER = "# Keep this folder from students: it holds the hidden tests.\n"


def adopt(
    folder: Path,
    source: Path,
    notebook: Path | None = None,
    *,
    handout: Path | None = None,
    solved: Path | None = None,
) -> tuple[str, ...]:
    """Write the course folder for an otter assignment, and return what its owner should know.

    `notebook` may be the handout or the solved notebook. The other two say which they are.
    """
    source = _apart(folder, source)
    notebook, handout, solved = (path and path.resolve() for path in (notebook, handout, solved))
    with TemporaryDirectory(prefix="triage-init-") as scratch:
        found = find(source, notebook or solved or handout, Path(scratch))
        if isinstance(found, Path):
            return _write(folder, from_master(found))
        found = _settled(found.as_told(handout, solved), Path(scratch, "trial"))
        return _write(folder, from_parts(found))


def adopt_nbgrader(folder: Path, source: Path) -> tuple[str, ...]:
    return _write(folder, from_nbgrader(_apart(folder, source)))


def first_build(folder: Path) -> Built:
    """Fit the settings to the assignment, and build it."""
    settings, notes = fitted(load_config(folder))
    _change_settings(folder, settings)
    built = build(load_config(folder))
    if passed := [question.name for question in built.blank.questions if question.earned]:
        _change_settings(folder, {"blank_passes": passed})
    return replace(built, notes=(*notes, *built.notes))


def _apart(folder: Path, source: Path) -> Path:
    source = source.resolve()
    own = source if source.is_dir() else source.parent
    if folder.resolve() == own and source.suffix != ".zip":
        raise InputError(str(folder), "This is the assignment's own folder.", "Name a new one.")
    return source


def _write(folder: Path, adoption: Adoption) -> tuple[str, ...]:
    lines, notes = installable(adoption.settings["requirements"], Path.cwd())
    settings = adoption.settings | {"requirements": lines, "seed": new_seed(), "adopted": True}
    files: Files = adoption.files | {CONFIG_FILE: _as_yaml(settings).encode()}
    create(folder, files)
    return (*adoption.notes, *notes)


def _settled(found: Found, scratch: Path) -> Found:
    """A notebook with neither stubs nor solution markers is solved if it passes most tests."""
    if found.solved or found.is_vouched_for or not found.handout:
        return found
    if is_blank(read_notebook(found.handout)):
        return found
    _write(scratch, from_parts(found))
    config = load_config(scratch)
    points = [question.points for question in read_sources(config).questions]
    try:
        if 2 * measured(config).earned <= sum(points):
            return found
    except CourseError:  # the first build will say what is wrong
        return found
    note = f"{found.handout.name} passes the tests, so it was taken for the solved notebook."
    return replace(found, handout=None, solved=found.handout, notes=(*found.notes, note))


def _change_settings(folder: Path, changes: dict[str, Any]) -> None:
    path = folder / CONFIG_FILE
    path.write_text(_as_yaml(yaml.safe_load(path.read_bytes()) | changes), "utf-8")


def _as_yaml(settings: dict[str, Any]) -> str:
    return _HEADER + yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
