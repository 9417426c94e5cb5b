"""The cells of a notebook, however it was saved. Cell ids and the kernel are never read."""

import json
import re
from functools import lru_cache
from itertools import islice
from typing import Any

import msgspec

from autograder.intake.script import script_cells
from autograder.intake.text import decode
from autograder.model.submission import Cell, CellKind, Status

MAX_CELLS = 10_000
MAX_VALUES = 10_000_000  # counted before any is built
MAX_SOURCE_MB = 5  # of code and text, without outputs and pasted pictures

_FORMATS = {
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"PK\x03\x04": "an office document or an archive",
    b"\xd0\xcf\x11\xe0": "an office document",
    b"{\\rtf": "an office document",
    b"\x1f\x8b": "an archive other than a zip",
    b"Rar!": "an archive other than a zip",
    b"7z\xbc\xaf": "an archive other than a zip",
}
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE), re.compile(r"^>{7} ", re.MULTILINE)
_PYTHON = re.compile(r"^(def \w+\(|import \w|from [\w.]+ import |# In\[|# ?%%)", re.MULTILINE)
PASTED_PICTURE = re.compile(r"data:image/[\w+.-]+;base64,[A-Za-z0-9+/=]{1000,}")
LEFT_OUT = "pasted-picture"  # stands in a cell's text where one was
_NO_OUTPUTS = msgspec.Raw(b"[]")
_ERROR_OUTPUT = re.compile(rb'"output_type"\s*:\s*"error"')
_PASSED_CHECK = re.compile(  # otter's words, as text and as HTML
    rb'"([^"\\]{1,100}) results: All test cases passed|>([^<>]{1,100})</pre></strong> passed'
)
_KINDS = {"code": CellKind.CODE, "markdown": CellKind.MARKDOWN, "heading": CellKind.MARKDOWN}
_SAVE_AGAIN = "Save the notebook again and hand in the .ipynb file."


class Unreadable(Exception):
    """Why a hand-in has no score: a status, and a sentence for the student."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(status, reason)
        self.status = status
        self.reason = reason

    def __str__(self) -> str:
        return self.reason


# Fields that are not declared are skipped, and outputs are only searched, so neither is built.
class _Cell(msgspec.Struct):
    cell_type: Any = None
    source: Any = None
    input: Any = None  # nbformat 3's name for a code cell's source
    metadata: Any = None
    execution_count: Any = None
    outputs: msgspec.Raw = _NO_OUTPUTS


class _Worksheet(msgspec.Struct):
    cells: list[_Cell | None] = []


class _Notebook(msgspec.Struct):
    cells: list[_Cell | None] | None = None
    worksheets: list[_Worksheet] | None = None  # nbformat 3


_DECODER = msgspec.json.Decoder(_Notebook)


@lru_cache(maxsize=1)  # the file that was chosen is read next for its written answers
def read_cells(data: bytes, name: str) -> tuple[Cell, ...]:
    """Read a notebook or its export as a script. Content decides which, not the file's name."""
    if len(data) > MAX_VALUES and sum(map(data.count, (b",", b"[", b"{"))) > MAX_VALUES:
        raise Unreadable(
            Status.TOO_LARGE,
            f"{name} holds more than {MAX_VALUES:,} lines or values. Clear its outputs.",
        )
    try:
        cells = _cells(_DECODER.decode(data), name)
    except ValueError, RecursionError:
        cells = _read_irregular(data, name)
    if not any(cell.source.strip() for cell in cells):
        raise Unreadable(Status.EMPTY, f"{name} has nothing in it. {_SAVE_AGAIN}")
    _check_size(len(cells), sum(len(cell.source) for cell in cells), name)
    return cells


def _read_irregular(data: bytes, name: str) -> tuple[Cell, ...]:
    if data.startswith(b"PK") and name.lower().endswith(".zip"):
        raise Unreadable(
            Status.DAMAGED,
            f"{name} cannot be opened: it is damaged, has a password or is compressed in an "
            "unusual way. Hand in the .ipynb file itself.",
        )
    for magic, what in _FORMATS.items():
        if data.startswith(magic):
            raise _not_a_notebook(name, what)
    text = decode(data).text.lstrip("\ufeff")
    start = text.lstrip(" \t\r\n\0")[:1]
    if not start:
        return ()
    _check_conflict(text, name)
    if start == "{":
        return _read_json(text, name)
    if start == "<":
        raise _not_a_notebook(name, "a web page")
    if "\0" in text or not (name.lower().endswith(".py") or _PYTHON.search(text)):
        raise _not_a_notebook(name, "some other kind of file")
    _check_size(0, len(text), name)
    return tuple(islice(script_cells(_clean(text)), MAX_CELLS + 1))


def _read_json(text: str, name: str) -> tuple[Cell, ...]:
    """Jupyter also opens what strict JSON forbids, such as NaN and half of an emoji."""
    try:
        notebook = json.loads(text, strict=False, object_hook=_with_raw_outputs)
        return _cells(msgspec.convert(notebook, _Notebook), name)
    except (ValueError, RecursionError) as error:
        raise _damaged(name) from error


def _with_raw_outputs(fields: dict[str, Any]) -> dict[str, Any]:
    if "outputs" in fields and ("source" in fields or "input" in fields or "cell_type" in fields):
        fields["outputs"] = msgspec.Raw(json.dumps(fields["outputs"], default=str).encode())
    return fields


def _cells(notebook: _Notebook, name: str) -> tuple[Cell, ...]:
    if notebook.cells is not None:
        cells = notebook.cells
    elif notebook.worksheets is not None:
        cells = [cell for sheet in notebook.worksheets for cell in sheet.cells]
    else:
        raise _not_a_notebook(name, "JSON with no cells")
    _check_size(len(cells), 0, name)
    return tuple(_cell(cell, name) for cell in cells if cell is not None)


def _cell(cell: _Cell, name: str) -> Cell:
    source = cell.source or cell.input or ""
    try:
        text = _clean(source if isinstance(source, str) else "".join(source))
    except TypeError as error:
        raise _damaged(name) from error
    kind = _KINDS.get(str(cell.cell_type or "code").lower(), CellKind.RAW)
    if kind is CellKind.CODE:
        _check_conflict(text, name)  # notebook-aware merge tools put the markers inside cells
    elif ";base64," in text:
        text = PASTED_PICTURE.sub(LEFT_OUT, text)
    ignored, checks, grade_id = _settings(cell.metadata) if cell.metadata else (False, (), "")
    if not isinstance(cell.execution_count, int):
        return Cell(kind, text, ignored, checks, grade_id=grade_id)
    outputs = bytes(cell.outputs)
    passed = _PASSED_CHECK.findall(outputs) if "check" in text and b" passed" in outputs else []
    passes = dict.fromkeys((plain or html).decode(errors="replace") for plain, html in passed)
    ran_cleanly = not _ERROR_OUTPUT.search(outputs)
    return Cell(kind, text, ignored, checks, ran_cleanly, tuple(passes), grade_id=grade_id)


def _settings(metadata: Any) -> tuple[bool, tuple[str, ...], str]:
    """Whether otter ignores the cell, the tests that it runs after it, and nbgrader's id."""
    otter = _field(metadata, "otter", dict)
    ignored = "otter_ignore" in _field(metadata, "tags", list) or otter.get("ignore") is True
    checks = tuple(_clean(str(test)) for test in _field(otter, "tests", list))
    return ignored, checks, _clean(_field(_field(metadata, "nbgrader", dict), "grade_id", str))


def _field(metadata: Any, key: str, kind: type) -> Any:
    value = metadata.get(key) if isinstance(metadata, dict) else None
    return value if isinstance(value, kind) else kind()


def _clean(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else text.encode("utf-8", "replace").decode("utf-8")


def _check_conflict(text: str, name: str) -> None:
    if "<<<<<<< " in text and all(marker.search(text) for marker in _CONFLICT):
        raise Unreadable(
            Status.CONFLICTED,
            f"{name} holds two versions between git conflict markers (<<<<<<< and >>>>>>>). "
            "Resolve the conflict and hand it in again.",
        )


def _check_size(cells: int, characters: int, name: str) -> None:
    if cells > MAX_CELLS or characters > MAX_SOURCE_MB * 2**20:
        raise Unreadable(
            Status.TOO_LARGE,
            f"{name} has more than {MAX_CELLS:,} cells or {MAX_SOURCE_MB} MB of code and text. "
            "Remove what the assignment does not need.",
        )


def _damaged(name: str) -> Unreadable:
    return Unreadable(Status.DAMAGED, f"{name} is cut short or damaged. {_SAVE_AGAIN}")


def _not_a_notebook(name: str, what: str) -> Unreadable:
    return Unreadable(
        Status.NOT_A_NOTEBOOK, f"{name} is {what}, not a notebook. Hand in the .ipynb file."
    )
