"""`triage init --from-otter`: a course folder from an otter assignment, which is only read."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from autograder.authoring.adopt.adoption import Adoption
from autograder.authoring.adopt.finding import Found, find, is_blank
from autograder.authoring.adopt.from_master import from_master
from autograder.authoring.adopt.from_parts import from_parts
from autograder.authoring.build import Built, build
from autograder.authoring.draft import make_draft, read_sources
from autograder.authoring.master.outline import read_notebook
from autograder.authoring.trial import tried
from autograder.commands.init import create, new_seed
from autograder.config import CONFIG_FILE, load_config
from autograder.errors import InputError
from autograder.model.files import Files

_HEADER = "# Keep this folder from students: it holds the hidden tests.\n"


def adopt(folder: Path, source: Path, notebook: Path | None = None) -> tuple[str, ...]:
    """Write the course folder, and return what its owner should know."""
    source, notebook = source.resolve(), notebook and notebook.resolve()
    if folder.resolve() == (source if source.is_dir() else source.parent) and (
        source.suffix != ".zip"
    ):
        raise InputError(str(folder), "This is the otter assignment's folder.", "Name a new one.")
    with TemporaryDirectory(prefix="triage-init-") as scratch:
        found = find(source, notebook, Path(scratch))
        if isinstance(found, Path):
            adoption = from_master(found)
        else:
            adoption = from_parts(_settled(found, Path(scratch, "trial")))
    create(folder, _course_files(adoption))
    return adoption.notes


def first_build(folder: Path) -> Built:
    built = build(load_config(folder))
    if passed := [question.name for question in built.blank.questions if question.earned]:
        with (folder / CONFIG_FILE).open("a", encoding="utf-8") as config:
            config.write(_as_yaml({"blank_passes": passed}))
    return built


def _settled(found: Found, scratch: Path) -> Found:
    """A notebook with neither stubs nor solution markers is solved if it passes most tests."""
    if found.solved or not found.handout or is_blank(read_notebook(found.handout)):
        return found
    create(scratch, _course_files(from_parts(found)))
    config = load_config(scratch)
    with tried(make_draft(config, read_sources(config))) as trial:
        if 2 * (trial.blank.earned or 0) <= trial.course.autograded_points:
            return found
    note = f"{found.handout.name} passes the tests, so it was taken for the solved notebook."
    return replace(found, handout=None, solved=found.handout, notes=(*found.notes, note))


def _course_files(adoption: Adoption) -> Files:
    settings = adoption.settings | {"seed": new_seed(), "adopted": True}
    return adoption.files | {CONFIG_FILE: (_HEADER + _as_yaml(settings)).encode()}


def _as_yaml(settings: dict[str, object]) -> str:
    return yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
