"""The files of a folder or a zip, listed without being read. Nothing is ever extracted to disk."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from autograder.intake.names import is_clutter, is_notebook, is_script, is_zip
from autograder.intake.notebook import Unreadable
from autograder.intake.text import decode
from autograder.model.submission import Status, Upload

MAX_HAND_IN_MB = 256
MAX_HAND_IN_FILES = 5_000
MAX_NESTED_ZIPS = 4
MAX_FOLDER_DEPTH = 32
MAX_PATH_LENGTH = 1_000

# All that zipfile raises for a damaged, encrypted or unusual archive.
READ_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    ValueError,
    OverflowError,
    OSError,
)
_MAX_LISTED = 100_000  # files in a hand-in's zips, with the clutter that is never read
_INDEX_RECORD, _INDEX_RECORD_BYTES = b"PK\x01\x02", 46
_UTF8_NAMES = 0x800
_CLIMBS = re.compile(r"^/|^[A-Za-z]:/|(^|/)\.\.(/|$)")
_RESULTS = "gradebook.sqlite"
_TOO_DEEP = f"is more than {MAX_FOLDER_DEPTH} folders deep"
_TOO_LONG = f"has a path of more than {MAX_PATH_LENGTH:,} characters"


@dataclass(frozen=True, slots=True)
class FileEntry:
    path: str  # POSIX; ends with "/" for a folder, which is listed in case it is empty
    size: int = 0
    open: Callable[[], IO[bytes]] = io.BytesIO
    refusal: str = ""  # why the hand-in that holds it is not opened
    dated: tuple[int, ...] = ()  # year to second; only in a zip, as copying changes dates

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")

    @property
    def top(self) -> str:
        """The name of the file, or of the outermost folder that it is in."""
        return self.path.partition("/")[0]

    def at(self, path: str) -> FileEntry:
        return FileEntry(path, self.size, self.open, self.refusal, self.dated)

    def start(self) -> str:
        """Its first lines, or nothing when it cannot be read."""
        try:
            with self.open() as file:
                return file.read(4096).decode("utf-8-sig", "replace")
        except READ_ERRORS:
            return ""


def file_entry(path: Path) -> FileEntry:
    return FileEntry(plain_name(path.name), path.stat().st_size, partial(_open_file, path))


def folder_entries(folder: Path, ignore: Collection[Path] = ()) -> Iterator[FileEntry]:
    return _walk(str(folder.resolve()), "", {str(path.resolve()) for path in ignore})


def _walk(folder: str, prefix: str, ignore: set[str]) -> Iterator[FileEntry]:
    if prefix.count("/") > MAX_FOLDER_DEPTH:
        yield FileEntry(prefix[:-1], refusal=_TOO_DEEP)
        return
    with os.scandir(folder) as listing:
        found = [(prefix + plain_name(item.name), item) for item in listing]
    found = [(path, item) for path, item in found if not is_clutter(path)]
    if prefix and not found:
        yield FileEntry(prefix)
    names = [item.name for _, item in found]
    if prefix and _RESULTS in names and not any(map(is_notebook, names)):
        return
    for path, item in found:
        if item.path in ignore:
            continue
        try:
            if item.is_dir(follow_symlinks=False):
                yield from _walk(item.path, path + "/", ignore)
            elif item.is_file(follow_symlinks=False):
                yield FileEntry(path, item.stat().st_size, partial(_open_file, item.path))
            elif not prefix or is_notebook(path) or is_script(path) or is_zip(path):
                yield FileEntry(path, refusal="is a link or a device, not a file")
        except OSError as error:
            yield FileEntry(path, refusal=f"cannot be read ({error.strerror})")


def open_hand_in(file: IO[bytes]) -> zipfile.ZipFile:
    """A student's zip. Its index is counted first, as zipfile would build one of any length."""
    if file.seek(0, os.SEEK_END) > _MAX_LISTED * _INDEX_RECORD_BYTES:
        file.seek(0)
        blocks = iter(partial(file.read, 2**20), b"")
        if sum(block.count(_INDEX_RECORD) for block in blocks) > _MAX_LISTED:
            raise _too_large()
    return zipfile.ZipFile(file)


def zip_entries(archive: zipfile.ZipFile) -> Iterator[FileEntry]:
    for info in archive.infolist():
        name = info.filename
        if not name.isascii() and not info.flag_bits & _UTF8_NAMES:
            name = decode(name.encode("cp437", "replace")).text  # zipfile assumed that code page
        name = unicodedata.normalize("NFC", name.replace("\\", "/"))
        path = re.sub(r"(?<![^/])\./|(?<=/)/", "", name)
        if len(path) > MAX_PATH_LENGTH:
            yield FileEntry(path[:200].rstrip("/"), refusal=_TOO_LONG)
        elif _CLIMBS.search(path):
            yield FileEntry(path.rstrip("/") or path, refusal="points outside its folder")
        elif not path or is_clutter(path):
            continue
        elif path.count("/") > MAX_FOLDER_DEPTH:
            yield FileEntry(path.rstrip("/"), refusal=_TOO_DEEP)
        elif stat.S_ISLNK(info.external_attr >> 16):
            yield FileEntry(path.rstrip("/"), refusal="is a link, not a file")
        else:
            member = partial(_open_member, archive, info)
            yield FileEntry(path, info.file_size, member, dated=info.date_time)


def plain_name(name: str) -> str:
    """The same on every system: macOS splits accents off, and Linux allows any bytes."""
    return name if name.isascii() else unicodedata.normalize("NFC", decode(os.fsencode(name)).text)


def _open_file(path: str | Path) -> IO[bytes]:
    return open(path, "rb")


def _open_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("unusual compression")  # zipfile would expand it with no limit
    return archive.open(info)


def read_uploads(entries: Iterable[FileEntry]) -> tuple[Upload, ...]:
    """Read one hand-in. The files of `work.zip` get paths such as `work.zip/triage.ipynb`."""
    uploads: dict[str, Upload] = {}
    for upload in _Budget().read(list(entries), depth=0):
        while upload.path in uploads:  # a zip can hold two files of one name
            upload = replace(upload, path=f"copy {len(uploads)}/{upload.path}")
        uploads[upload.path] = upload
    return tuple(uploads[path] for path in sorted(uploads))


@dataclass(slots=True)
class _Budget:
    """Counts a hand-in's files and bytes against the limits before anything is expanded."""

    size: int = 0
    files: int = 0
    listed: int = 0

    def read(self, entries: list[FileEntry], depth: int) -> Iterator[Upload]:
        self._charge(entries, depth)
        for entry in sorted(entries, key=lambda entry: entry.path):
            if entry.is_folder:
                continue
            try:
                with entry.open() as file:
                    data = file.read(entry.size)
            except READ_ERRORS as error:
                raise Unreadable(
                    Status.DAMAGED,
                    f"{entry.path} cannot be read: it is damaged, locked or compressed in an "
                    "unusual way. Hand in the .ipynb file itself.",
                ) from error
            yield from self._opened(Upload(entry.path, data), depth)

    def _opened(self, upload: Upload, depth: int) -> Iterable[Upload]:
        path = upload.path
        if not (upload.data.startswith(b"PK") and (is_zip(path) or is_notebook(path))):
            return [upload]
        try:
            with open_hand_in(io.BytesIO(upload.data)) as archive:
                self.listed += len(archive.infolist())
                inside = [entry.at(f"{path}/{entry.path}") for entry in zip_entries(archive)]
                return list(self.read(inside, depth + 1))
        except READ_ERRORS:
            return [upload]  # a good notebook beside it can still be graded

    def _charge(self, entries: list[FileEntry], depth: int) -> None:
        for entry in entries:
            if entry.refusal:
                past_a_limit = entry.refusal in (_TOO_DEEP, _TOO_LONG)
                raise Unreadable(
                    Status.TOO_LARGE if past_a_limit else Status.UNSAFE_ARCHIVE,
                    f"{entry.path} {entry.refusal}, so the hand-in was not opened. "
                    "Hand in the .ipynb file itself.",
                )
        self.size += sum(entry.size for entry in entries)
        self.files += len(entries)
        if (
            self.size > MAX_HAND_IN_MB * 2**20
            or self.files > MAX_HAND_IN_FILES
            or self.listed > _MAX_LISTED
            or depth > MAX_NESTED_ZIPS
        ):
            raise _too_large()


def _too_large() -> Unreadable:
    return Unreadable(
        Status.TOO_LARGE,
        f"Unpacked, the hand-in is past the limit of {MAX_HAND_IN_MB} MB, "
        f"{MAX_HAND_IN_FILES:,} files or {MAX_NESTED_ZIPS} zips inside each other. "
        "Clear the notebook's outputs and hand it in alone.",
    )
