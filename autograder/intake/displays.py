"""What a saved notebook shows besides its text: outputs, and the pictures in its Markdown.

The file is a student's, so any part of it may be missing or of the wrong type.
"""

import json
import posixpath
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from itertools import islice
from mimetypes import guess_type
from typing import Any, Self
from urllib.parse import unquote

import msgspec

from autograder.intake.answers import Part
from autograder.intake.notebook import LEFT_OUT, PASTED_PICTURE, read_cells
from autograder.intake.several import handouts_of
from autograder.intake.text import decode
from autograder.model.course import Course, heading
from autograder.model.submission import Cell, CellKind, Upload

ReadFile = Callable[[str], bytes | None]  # gives a file that lay beside the notebook

MOST_ATTACHMENTS = 1000  # of one cell
PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")

_ADDRESS = re.compile(
    r"""(?:\]\( *<?|\]: *<?|src *= *["']?)([^"'<>\n]{1,300}?\.(?:png|jpe?g|gif|webp|svg))\b""",
    re.IGNORECASE,
)
_LINE_END = re.compile(r"\r\n?|\n")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_TAG = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|<(?!img\b)[^<>]*>", re.DOTALL | re.IGNORECASE)


class Form(StrEnum):
    PICTURE = "picture"  # a `data:` address
    HTML = "html"
    MARKDOWN = "markdown"
    TEXT = "text"
    ERROR = "error"


@dataclass(frozen=True, slots=True)
class Output:
    form: Form
    content: str
    width: int | None = None  # of a picture, where the notebook asks for one


@dataclass(frozen=True, slots=True)
class Shown:
    """A cell, or the lines of it that a student added, with all that Jupyter showed there."""

    kind: CellKind
    source: str
    pictures: tuple[tuple[str, str], ...] = ()  # an address in `source`, and its `data:` address
    outputs: tuple[Output, ...] = ()


@dataclass(frozen=True, slots=True)
class SavedNotebook:
    cells: tuple[Cell, ...]
    _stored: list[Any]  # each cell as it is in the file
    _picture_file: Callable[[str], str]

    @classmethod
    def read(cls, upload: Upload, read_file: ReadFile) -> Self:
        """Raises `Unreadable`."""
        cells, stored = read_cells(upload.data, upload.path), _stored_cells(upload.data)
        if len(stored) != len(cells):
            stored = [{}] * len(cells)
        return cls(cells, stored, _picture_files(read_file))

    @classmethod
    def joined(cls, uploads: Sequence[Upload | None], course: Course, read_file: ReadFile) -> Self:
        """An assignment's several notebooks, as intake joins them. None is one not handed in."""
        cells: list[Cell] = []
        stored: list[Any] = []
        for (name, handout), upload in zip(handouts_of(course).items(), uploads, strict=False):
            own = cls.read(upload, read_file) if upload else None
            cells += [heading(name), *(own.cells if own else (each.cell for each in handout))]
            stored += [{}, *(own._stored if own else [{}] * len(handout))]
        return cls(tuple(cells), stored, _picture_files(read_file))

    def whole(self) -> list[Shown]:
        return [
            self._shown(Part(index, cell.kind, cell.source))
            for index, cell in enumerate(self.cells)
        ]

    def shown(self, parts: Iterable[Part]) -> list[Shown]:
        """A duplicated cell is shown once."""
        found = dict.fromkeys(map(self._shown, parts))
        return [each for each in found if each.source or each.outputs]

    def illustrated(self, markdown: str, cells: Iterable[int]) -> Shown:
        """Text from these cells, with its pictures. Colab embeds them; Jupyter attaches them."""
        pictures: dict[str, str] = {}

        def set_aside(embedded: re.Match[str]) -> str:
            pictures[address := f"{LEFT_OUT}-{len(pictures) + 1}"] = embedded[0]
            return address

        source = PASTED_PICTURE.sub(set_aside, markdown)
        pictures.update(self._files(source))
        for cell in cells:
            pictures.update(_attachments(source, self._stored[cell]))
        return Shown(CellKind.MARKDOWN, source, tuple(pictures.items()))

    def _shown(self, part: Part) -> Shown:
        stored, shown = self._stored[part.cell], Shown(part.kind, part.source)
        if part.kind is CellKind.MARKDOWN:
            shown = self.illustrated(_as_saved(part, stored), [part.cell])
        return replace(shown, outputs=tuple(_outputs(stored)))

    def _files(self, source: str) -> Iterator[tuple[str, str]]:
        for address in map(unquote, _ADDRESS.findall(source)):
            if picture := self._picture_file(posixpath.normpath(address)):
                yield address, picture


def as_picture(name: str, data: bytes | None) -> str:
    """The `data:` address of a file, if it is a picture."""
    kind = guess_type(name)[0]
    return _data_address(kind, data) if data and kind in PICTURE_TYPES else ""


def _picture_files(read_file: ReadFile) -> Callable[[str], str]:
    """Each is read once, however many cells show it."""
    return cache(lambda name: as_picture(name, read_file(name)))


def _as_saved(part: Part, stored: Any) -> str:
    """The part's text, with the embedded pictures that `read_cells` left out."""
    if LEFT_OUT not in part.source:
        return part.source
    lines = _LINE_END.split(_text(stored, "source"))
    own = (line for at, line in enumerate(lines) if part.lines is None or at in part.lines)
    pictures = iter(PASTED_PICTURE.findall("\n".join(own)))
    return re.sub(rf"{LEFT_OUT}(?![\w.-])", lambda _: next(pictures, LEFT_OUT), part.source)


def _attachments(source: str, stored: Any) -> Iterator[tuple[str, str]]:
    """Jupyter keeps an attachment after its link is deleted, and no longer shows it."""
    source = unquote(source)
    for name, bundle in islice(_part(stored, "attachments", dict).items(), MOST_ATTACHMENTS):
        address = unquote(f"attachment:{name}")
        if address in source and (picture := _picture(bundle, {})):
            yield address, picture.content


def _outputs(stored: Any) -> Iterator[Output]:
    """Jupyter joins what is printed in a row, however the kernel happened to send it."""
    printed: list[str] = []
    for output in _part(stored, "outputs", list):
        if text := _text(output, "text"):
            printed.append(text)
            continue
        if printed:
            yield Output(Form.TEXT, _as_on_screen("".join(printed)))
            printed = []
        if found := _display(output):
            yield found
    if printed:
        yield Output(Form.TEXT, _as_on_screen("".join(printed)))


def _display(output: Any) -> Output | None:
    data = _part(output, "data", dict)
    html = _text(data, "text/html")
    if _TAG.sub("", html).strip():  # what is only a script would show nothing here
        return Output(Form.HTML, html)
    if markdown := _text(data, "text/markdown") or _text(data, "text/latex"):
        return Output(Form.MARKDOWN, markdown)
    if picture := _picture(data, _part(output, "metadata", dict)):
        return picture
    if traceback := _text(output, "traceback", "\n"):
        return Output(Form.ERROR, _as_on_screen(traceback))
    if html or any("json" in kind or "javascript" in kind for kind in data):
        words = _text(data, "text/plain")
        return Output(Form.TEXT, f"[An interactive output, which cannot be shown here]\n{words}")
    text = _text(data, "text/plain")
    return Output(Form.TEXT, _as_on_screen(text)) if text else None


def _picture(bundle: Any, metadata: Any) -> Output | None:
    for kind in PICTURE_TYPES:
        if text := _text(bundle, kind):
            width = _part(_part(metadata, kind, dict), "width", int) or None
            if "<svg" in text:  # as an image, it can run and load nothing
                return Output(Form.PICTURE, _data_address(kind, text.encode()), width)
            return Output(Form.PICTURE, f"data:{kind};base64,{''.join(text.split())}", width)
    return None


def _data_address(kind: str | None, data: bytes) -> str:
    return f"data:{kind};base64,{b64encode(data).decode()}"


def _as_on_screen(text: str) -> str:
    """A progress bar rewrites its line many times, and only the last stays."""
    lines = _COLOUR.sub("", text).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


def _stored_cells(data: bytes) -> list[Any]:
    try:
        notebook = _parsed(data)
    except ValueError, RecursionError:
        return []  # a script
    return [cell for cell in _part(notebook, "cells", list) if cell is not None]


def _parsed(data: bytes) -> Any:
    """As in `read_cells`, the strict parser is quicker, but Jupyter opens more than it does."""
    try:
        return msgspec.json.decode(data)
    except ValueError:
        return json.loads(decode(data).text, strict=False)


def _part(value: Any, key: str, kind: type) -> Any:
    part = value.get(key) if isinstance(value, dict) else None
    return part if isinstance(part, kind) else kind()


def _text(value: Any, key: str, joint: str = "") -> str:
    lines = (line for line in _part(value, key, list) if isinstance(line, str))
    text: str = _part(value, key, str) or joint.join(lines)
    return text.encode(errors="replace").decode()  # JSON allows half an emoji
