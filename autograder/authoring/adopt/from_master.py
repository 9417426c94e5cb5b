"""A master stays the course's source. Its settings change only so that it stands alone."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from posixpath import normpath
from typing import Any

import yaml

from autograder import otter_adapter
from autograder.authoring.adopt import adoption
from autograder.authoring.adopt.adoption import HOME, Adoption
from autograder.authoring.adopt.mentions import listed, named_by, shown_by
from autograder.authoring.adopt.packages import Declared, declared_around, declared_in
from autograder.authoring.master.lint_tests import is_hidden
from autograder.authoring.master.outline import Part, outline, read_notebook
from autograder.authoring.master.settings import FILE_LISTS, MasterSettings
from autograder.model.files import notebook_bytes, walk
from autograder.otter_adapter import Node, setting_names

Settings = dict[str, Any]
_PACKAGE_LISTS = ("requirements", "environment")
_OTTERS_OUTPUT = ("dist/", "tests/")


def from_master(master: Path) -> Adoption:
    notebook = read_notebook(master)
    parts = outline(notebook, master.name)
    found = MasterSettings.read(master, parts)
    settings = _merged(found.layers)
    notes = [*adoption.not_carried(_grading_settings(settings))]
    declared = [*_declared(master.parent, settings)]
    if unknown := [*_drop_unknown(settings)]:
        notes.append(f"Settings that otter 7 does not have were dropped: {listed(unknown)}.")
    settings = {key: value for key, value in settings.items() if key not in _PACKAGE_LISTS}
    if isinstance(settings.get("generate"), dict):
        settings["generate"].pop("token", None)
    files = _listed_files(master.parent, settings, notes)
    files |= _unlisted_files(master, parts, settings, files, notes)
    code = [part.source for part in parts if part.kind == "code"]
    requirements, remarks = adoption.packages_for(code, files, declared)
    copy = master.read_bytes()
    if found.config_files or settings != _merged(found.layers):
        copy = notebook_bytes(_with_settings(notebook, settings))
    return Adoption(
        {"name": master.stem, "master": f"{HOME}/{master.name}", "requirements": requirements},
        adoption.copies(files) | {f"{HOME}/{master.name}": copy},
        (*notes, *remarks, *adoption.out_of_reach(code)),
    )


def _merged(layers: Sequence[Settings]) -> Settings:
    merged: Settings = {}
    for key, value in (item for layer in layers for item in layer.items()):
        if isinstance(value, dict):
            value = (merged[key] if isinstance(merged.get(key), dict) else {}) | value
        merged[key] = value
    return merged


def _drop_unknown(settings: Settings, section: str = "") -> Iterator[str]:
    known = setting_names(section)
    for key, value in [*settings.items()]:
        if key not in known:
            del settings[key]
            yield str(key)
        elif not section and isinstance(value, dict) and setting_names(key):
            yield from _drop_unknown(value, key)


def _grading_settings(settings: Settings) -> Settings:
    generate = settings["generate"] if isinstance(settings.get("generate"), dict) else {}
    pdf = settings.get("solutions_pdf") or settings.get("template_pdf") or generate.get("pdf")
    return generate | {"pdf": pdf}


def _declared(folder: Path, settings: Settings) -> Iterator[Declared]:
    yield from declared_around(folder)
    for value in filter(None, map(settings.get, _PACKAGE_LISTS)):
        if isinstance(value, list):
            yield from (Declared(str(line)) for line in value)
        elif (folder / str(value)).is_file():
            yield from declared_in(folder / str(value))


def _listed_files(folder: Path, settings: Settings, notes: list[str]) -> dict[str, Path]:
    """Each list in `settings` is changed to say where its files will be."""
    files: dict[str, Path] = {}
    for key in (key for key in FILE_LISTS if settings.get(key)):
        entries, names = settings[key], []
        for entry in map(str, entries if isinstance(entries, list) else [entries]):
            path, name = folder / entry, normpath(entry)
            if not path.exists():
                notes.append(f"`{key}` lists {entry}, which is not there, so it was taken off.")
                continue
            names.append(path.resolve().name if name.startswith(("..", "/")) else entry)
            files |= walk(path, normpath(names[-1]))
        settings[key] = names
    return files


def _unlisted_files(
    master: Path,
    parts: Sequence[Part],
    settings: Settings,
    known: Mapping[str, Path],
    notes: list[str],
) -> dict[str, Path]:
    """What the notebook uses without saying so is added to the lists in `settings`."""
    text = "".join(part.source for part in parts)
    near = {
        name: path
        for name, path in adoption.listing(master.parent, text).items()
        if not name.startswith(_OTTERS_OUTPUT) and not name.endswith(".ipynb")
    }
    cells = [part for part in parts if not part.marker]
    code = [part for part in cells if part.kind == "code"]
    hidden = [part for part in code if part.block == "tests" and is_hidden(part)]
    prose = [part.source for part in cells if part.kind != "code" and part.block != "solution"]
    seen = named_by((_as_run(part) for part in code if part not in hidden), near)
    public = (seen | shown_by(prose, near)) - known.keys()
    staff = named_by(map(_as_run, hidden), near) - public - known.keys()
    for key, names in (("files", public), ("autograder_files", staff)):
        if names:
            settings[key] = [*(settings.get(key) or ()), *sorted(names)]
            notes.append(f"Added to `{key}`, because the notebook uses them: {listed(names)}.")
    return {name: near[name] for name in public | staff}


def _as_run(part: Part) -> str:
    """Lines marked IGNORE are the author's own, and so is what they open."""
    try:
        return otter_adapter.students_version(part.source, solution=False)
    except ValueError:
        return ""  # the build names the marker


def _with_settings(notebook: Node, settings: Settings) -> Node:
    """One config cell in place of those it had, so that every other cell keeps its number."""
    text = "# ASSIGNMENT CONFIG\n" + yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
    pending = [{"cell_type": "raw", "metadata": {}, "source": text.rstrip()}]
    if notebook.get("nbformat_minor", 0) >= 5:
        pending[0]["id"] = "assignment-config"
    cells: list[Node] = []
    for whole in notebook.cells:
        pieces = otter_adapter.unfence(whole)
        if "config" not in map(otter_adapter.marker_of, pieces):
            pieces = [whole]
        for piece in pieces:
            if otter_adapter.marker_of(piece) == "config":
                cells, pending = [*cells, *pending], []
            else:
                cells.append(piece)
    return json.loads(json.dumps({**notebook, "cells": [*pending, *cells]}))
