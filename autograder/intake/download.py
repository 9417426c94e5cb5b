"""Open whatever a TA points at: one file, a folder or a bulk download, zipped or not."""

import zipfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from autograder.errors import InputError
from autograder.intake.attempt import Attempt, Download
from autograder.intake.entries import ZIP_ERRORS, Entry, file_entry, folder_entries, zip_entries
from autograder.intake.names import is_checkpoint, is_notebook, is_zip, stem
from autograder.intake.plain import read_plain
from autograder.model.course import PUBLIC_MANIFEST
from autograder.model.submission import Receipt, Student

__all__ = ["Attempt", "Download", "open_download"]

_ONE_STUDENTS = {"__zip_filename__", PUBLIC_MANIFEST}  # otter's export; the handout's folder


@contextmanager
def open_download(path: Path, ignore: Collection[Path] = ()) -> Iterator[Download]:
    """`ignore` names what may lie among the submissions but is none, such as the roster."""
    with ExitStack() as stack:
        if path.is_dir():
            download = read_plain(list(folder_entries(path, ignore)))
        elif not path.is_file():
            raise InputError(str(path), "There is no such file or folder.", "Check the path.")
        elif is_zip(path.name):
            download = _zipped(path, stack.enter_context(_open_zip(path)))
        else:
            download = _single(path)
        if not download.attempts:
            raise InputError(
                str(path),
                "It holds no submissions.",
                "Name a notebook, a folder of notebooks or an LMS's bulk download.",
            )
        yield download


def _open_zip(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except ZIP_ERRORS as error:
        raise InputError(
            str(path), "This zip is damaged or cut short.", "Download it again."
        ) from error


def _single(path: Path) -> Download:
    entry = file_entry(path)
    receipt = Receipt((Student(stem(entry.path)),), entry.path)
    return Download("single file", (Attempt(receipt, (entry,)),))


def _zipped(path: Path, archive: zipfile.ZipFile) -> Download:
    entries, outside = [], []
    for entry in zip_entries(archive):
        if entry.refusal and entry.path.startswith(("/", "..")):
            outside.append((entry.path, f"It {entry.refusal}, so it was not opened."))
        else:
            entries.append(entry)
    wrapper = _wrapper(entries)
    entries = _without(wrapper, entries)
    works = [
        entry.path
        for entry in entries
        if (is_notebook(entry.path) or is_zip(entry.path)) and not is_checkpoint(entry.path)
    ]
    marked = any(wrapper + name in archive.NameToInfo for name in _ONE_STUDENTS)
    if marked or (len(works) == 1 and "/" not in works[0]):
        return _single(path)
    download = read_plain(entries)
    return replace(download, unmatched=(*download.unmatched, *outside))


def _wrapper(entries: list[Entry]) -> str:
    """The folders that everything is in, such as `submissions/`."""
    paths = [entry.path for entry in entries if not entry.is_folder]
    first, last = min(paths, default=""), max(paths, default="")
    wrapper = first[: first.rfind("/") + 1]
    while not last.startswith(wrapper):
        wrapper = wrapper[: wrapper.rfind("/", 0, -1) + 1]
    return wrapper


def _without(wrapper: str, entries: list[Entry]) -> list[Entry]:
    return [
        entry.at(entry.path.removeprefix(wrapper))
        for entry in entries
        if not wrapper.startswith(entry.path)
    ]
