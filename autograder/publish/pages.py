"""The feedback folder: one page a student, under a name that every file system accepts."""

import re
import unicodedata
from hashlib import sha256
from pathlib import Path

from autograder import __version__
from autograder.model.course import Course
from autograder.model.files import digest, read_files
from autograder.model.grade import StudentGrade
from autograder.model.storage import dump
from autograder.publish.feedback import feedback_page
from autograder.publish.files import replacing
from autograder.publish.html import SIGNATURE

LONGEST_STEM = 160  # bytes, of the 255 that file systems allow
WRITTEN = ".pages"  # beside the folder: a digest of each page's file and of all that it shows

_UNSAFE = re.compile(r'[<>:"/\\|?*]|^[. ]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)", re.I)


class PageNames:
    """Gives out file names that stay distinct on file systems that ignore case or accent form."""

    def __init__(self) -> None:
        self._taken: dict[str, str] = {}

    def claim(self, key: str) -> str:
        """A file name: the key if that is safe and free, else its safe part and a digest."""
        name = f"{key}.html"
        plain = _is_plain(key)
        salt = key
        while not plain or self.owner(name):
            salt = sha256(salt.encode()).hexdigest()
            readable = re.sub(r"[^\w-]+", "_", key[:30])
            name, plain = f"{readable}~{salt[:10]}.html", True
        self._taken[_folded(name)] = name
        return name

    def owner(self, name: str) -> str | None:
        """The claimed name, if any, that some file system would treat as the same as `name`."""
        return self._taken.get(_folded(name))


class Pages:
    """Makes a page again only if its grade, the course, our code or the file itself has changed."""

    def __init__(self, folder: Path, course: Course) -> None:
        self._folder, self._course = folder, course
        code = read_files(Path(__file__).parent)
        self._edition = digest([(__version__, dump(course)), *code.items()])
        self._list = folder.with_name(WRITTEN)
        self._written = {*self._list.read_bytes().split()} if self._list.exists() else set()
        self._current: dict[str, bytes] = {}

    def write(self, name: str, grade: StudentGrade) -> None:
        path, shown = self._folder / name, dump((self._edition, name, grade))
        if (state := _state(path, shown)) not in self._written:
            page = feedback_page(grade, self._course)
            if not path.exists() or path.read_bytes() != page.encode():
                with replacing(path) as file:
                    file.write(page)
            self._written.add(state := _state(path, shown))
        self._current[name] = state

    def finish(self, names: PageNames) -> None:
        _remove_stale_pages(self._folder, names)
        self._list.write_bytes(b"\n".join(self._current.values()))


def _state(path: Path, shown: bytes) -> bytes:
    try:
        stat = path.stat()
    except FileNotFoundError:
        return b""
    file = f"{stat.st_ino} {stat.st_size} {stat.st_mtime_ns}"
    return sha256(shown + file.encode()).hexdigest().encode()


def _remove_stale_pages(folder: Path, names: PageNames) -> None:
    """Remove our pages for students who are gone. Files that someone else put here stay."""
    for path in folder.glob("*.html"):
        owner = names.owner(path.name)
        if owner and (owner == path.name or path.samefile(folder / owner)):
            continue
        if path.is_file() and SIGNATURE.encode() in path.read_bytes():
            path.unlink()


def _is_plain(key: str) -> bool:
    return (
        0 < len(key.encode()) <= LONGEST_STEM
        and key.isprintable()
        and not _UNSAFE.search(key)
        and not _WINDOWS_DEVICE.match(key)
    )


def _folded(name: str) -> str:
    # Windows compares upper case and macOS folds; a dotless i tells the two apart.
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).upper().casefold())
