"""The feedback folder: one page a student, under a name that every file system accepts."""

import re
import unicodedata
from hashlib import sha256
from pathlib import Path

from autograder.publish.files import replacing
from autograder.publish.html import SIGNATURE

LONGEST_STEM = 160  # bytes, of the 255 that file systems allow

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
        digest = key
        while not plain or self.owner(name):
            digest = sha256(digest.encode()).hexdigest()
            readable = re.sub(r"[^\w-]+", "_", key[:30])
            name, plain = f"{readable}~{digest[:10]}.html", True
        self._taken[_folded(name)] = name
        return name

    def owner(self, name: str) -> str | None:
        """The claimed name, if any, that some file system would treat as the same as `name`."""
        return self._taken.get(_folded(name))


def write_page(path: Path, page: str) -> None:
    if not path.exists() or path.read_bytes() != page.encode():
        with replacing(path) as file:
            file.write(page)


def remove_stale_pages(folder: Path, names: PageNames) -> None:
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
