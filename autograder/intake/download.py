"""Open whatever a TA points at: one file, a folder or a bulk download, zipped or not."""

import zipfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from autograder.errors import InputError
from autograder.intake.attempt import Attempt, Download, loose_files
from autograder.intake.entries import (
    READ_ERRORS,
    FileEntry,
    file_entry,
    folder_entries,
    open_hand_in,
    zip_entries,
)
from autograder.intake.layouts import read_lms
from autograder.intake.layouts.nbgrader import read_submitted
from autograder.intake.names import is_checkpoint, is_notebook, is_zip, stem
from autograder.intake.notebook import Unreadable
from autograder.intake.plain import read_plain, whole_download
from autograder.model.course import PUBLIC_MANIFEST
from autograder.model.submission import Receipt, Student

__all__ = ["Attempt", "Download", "open_download"]

_MAX_PEEK = 32 * 2**20
_ONE_STUDENTS = ("__zip_filename__", PUBLIC_MANIFEST)  # in otter's export; in the handout's folder


@contextmanager
def open_download(
    path: Path, ignore: Collection[Path] = (), assignment: str = ""
) -> Iterator[Download]:
    """Open a download.

    `ignore` lists paths in it that are not submissions, such as the roster. `assignment` picks one
    out of nbgrader's folder of them all.
    """
    with ExitStack() as stack:
        if path.is_dir():
            download = _folder(path, ignore, assignment, stack)
        elif not path.is_file():
            raise InputError(str(path), "There is no such file or folder.", "Check the path.")
        elif is_zip(path.name):
            download = _zipped(path, assignment, stack)
        else:
            download = read_lms([file_entry(path)]) or _single(path)
        if not download.attempts:
            raise InputError(
                str(path),
                "It holds no submissions.",
                "Name a notebook, a folder of notebooks or an LMS's bulk download.",
            )
        yield download


def _single(path: Path) -> Download:
    entry = file_entry(path)
    receipt = Receipt((Student(stem(entry.path)),), entry.path)
    return Download("single file", (Attempt(receipt, (entry,)),))


def _folder(path: Path, ignore: Collection[Path], assignment: str, stack: ExitStack) -> Download:
    entries = list(folder_entries(path, ignore))
    if download := _lms_within(entries, assignment):
        return download
    download = read_plain(entries)
    downloads = {
        origin: reason
        for attempt in download.attempts
        if is_zip(origin := attempt.receipt.origin)
        if (reason := _holds_a_download(attempt.entries[0]))
    }
    attempts = tuple(a for a in download.attempts if a.receipt.origin not in downloads)
    if len(downloads) == 1 and not attempts:
        inner = _zipped(path / next(iter(downloads)), assignment, stack)
        return replace(inner, unmatched=inner.unmatched + download.unmatched)
    return replace(download, attempts=attempts, unmatched=(*download.unmatched, *downloads.items()))


def _holds_a_download(entry: FileEntry) -> str:
    try:
        with entry.open() as file, open_hand_in(file) as archive:
            # A student may have made this zip, and its sizes are not checked yet.
            entries = [
                e for e in zip_entries(archive) if e.size <= _MAX_PEEK or is_notebook(e.path)
            ]
            return whole_download(_lms_within(entries, ""))
    except (*READ_ERRORS, InputError, Unreadable):
        return ""  # reading the hand-in will name the cause


def _zipped(path: Path, assignment: str, stack: ExitStack) -> Download:
    try:
        archive = stack.enter_context(zipfile.ZipFile(path))
    except READ_ERRORS as error:
        problem = "This zip is damaged or cut short."
        raise InputError(str(path), problem, "Download it again.") from error
    entries, outside = [], []
    for entry in zip_entries(archive):
        if entry.refusal and entry.top in ("", ".."):
            outside.append((entry.path, f"It {entry.refusal}, so it was not opened."))
        else:
            entries.append(entry)
    download = _lms_within(entries, assignment)
    if download is None:
        wrapper = _wrappers(entries)[-1]
        entries = _inside(wrapper, entries)
        if _is_one_hand_in(entries) or {wrapper + n for n in _ONE_STUDENTS} & {*archive.namelist()}:
            return read_lms([file_entry(path)]) or _single(path)
        download = read_plain(entries)
    return replace(download, unmatched=(*download.unmatched, *outside))


def _is_one_hand_in(entries: list[FileEntry]) -> bool:
    works = [
        entry.path
        for entry in entries
        if (is_notebook(entry.path) or is_zip(entry.path)) and not is_checkpoint(entry.path)
    ]
    return len(works) == 1 and "/" not in works[0]


def _lms_within(entries: list[FileEntry], assignment: str) -> Download | None:
    """Find an LMS's download, even when it is wrapped in one or more folders."""
    for wrapper in _wrappers(entries):
        inside = _inside(wrapper, entries)
        if download := read_lms(inside) or read_submitted(inside, assignment):
            return replace(download, loose=loose_files(inside, download.unmatched))
    return None


def _wrappers(entries: list[FileEntry]) -> list[str]:
    """The folders that everything is in, outermost first: "", then such as `submissions/`."""
    paths = [entry.path for entry in entries if not entry.is_folder]
    first, last = min(paths, default=""), max(paths, default="")
    folders = [first[: end + 1] for end, letter in enumerate(first) if letter == "/"]
    return ["", *filter(last.startswith, folders[:8])]


def _inside(folder: str, entries: list[FileEntry]) -> list[FileEntry]:
    if not folder:
        return entries
    return [e.at(e.path.removeprefix(folder)) for e in entries if not folder.startswith(e.path)]
