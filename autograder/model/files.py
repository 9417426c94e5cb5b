"""Folders as values: relative POSIX paths with their bytes."""

import hashlib
import io
import json
import os
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

Files = dict[str, bytes]
Notebook = dict[str, Any]  # its JSON, with each source as one string

# What Jupyter, Python, otter and file managers leave behind. Checkpoints can hold solutions.
LITTER = {".ipynb_checkpoints", "__pycache__", ".OTTER_LOG", ".DS_Store", "Thumbs.db", ".git"}


def walk(path: Path, name: str) -> Iterator[tuple[str, Path]]:
    """The file, or every file in the folder, as if `path` were called `name`."""
    if path.is_file():
        yield name, path
    for folder, folders, files in os.walk(path, followlinks=True):
        folders[:] = sorted(set(folders) - LITTER)
        for file in sorted(set(files) - LITTER):
            found = Path(folder, file)
            yield (name / found.relative_to(path)).as_posix(), found


def read_files(path: Path, name: str = "") -> Files:
    return {relative: found.read_bytes() for relative, found in walk(path, name)}


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def zip_files(files: Mapping[str, bytes]) -> bytes:
    """The same bytes for the same files, whenever it is made."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)
            mode = 0o100755 if files[name].startswith(b"#!") else 0o100644  # a plain Unix file
            entry.create_system, entry.external_attr = 3, mode << 16
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def digest(parts: Iterable[tuple[str, bytes]]) -> str:
    total = hashlib.sha256()
    for name, data in parts:
        total.update(f"{name!a} {len(data)}\n".encode())
        total.update(data)
    return total.hexdigest()


def notebook_bytes(notebook: Notebook) -> bytes:
    """Laid out as Jupyter saves it, so that a committed notebook changes line by line."""
    cells = [
        {**cell, "source": cell["source"].splitlines(keepends=True)} for cell in notebook["cells"]
    ]
    text = json.dumps({**notebook, "cells": cells}, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode()
