"""A whole notebook as a page for a sandboxed frame.

nbconvert is given a notebook rebuilt from the cells, pictures and text alone, so no metadata or
odd structure can stop it. The template passes all HTML through the cleaner.
"""

import json
from base64 import b64encode
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from autograder.intake.notebook import read_cells
from autograder.intake.text import decode
from autograder.model.course import HandoutCell
from autograder.model.submission import CellKind, Upload
from autograder.publish.html import LOOK
from autograder.web import prose

LONGEST_OUTPUT = 20_000  # characters of text
LONGEST_TABLE = 100_000  # characters of HTML
MOST_OUTPUTS = 50  # of one cell
MOST_FORMATTED = 300_000  # characters of source; cells past that are shown plain

_HERE = Path(__file__).parent
_PICTURES = ("image/png", "image/jpeg", "image/gif")
_EXPORTING = Lock()


def notebook_page(upload: Upload, handout: Sequence[HandoutCell] = ()) -> str:
    """A question's first cell has its name as an anchor. Raises `Unreadable`."""
    from nbformat import from_dict

    cells = read_cells(upload.data, upload.path)
    stored = _stored_cells(upload.data)
    if len(stored) != len(cells):
        stored = [{}] * len(cells)
    given = {each.cell.source for each in handout}
    openings = {each.question: each.cell.source for each in reversed(handout)}
    anchors = {source: question for question, source in openings.items()}
    rebuilt, length = [], 0
    for number, (cell, extra) in enumerate(zip(cells, stored, strict=True), 1):
        length += len(cell.source)
        kind = cell.kind if length <= MOST_FORMATTED else CellKind.RAW
        metadata = {
            "number": number,
            "own": cell.source not in given,
            "question": anchors.pop(cell.source, ""),
            "attachments": dict(_attachments(extra)),
        }
        outputs = list(_outputs(extra))
        rebuilt.append(
            {"cell_type": kind, "source": cell.source, "metadata": metadata, "outputs": outputs}
        )
    notebook = from_dict({"cells": rebuilt, "metadata": {}})  # type: ignore[no-untyped-call]
    with _EXPORTING:
        page: str = _exporter().from_notebook_node(notebook)[0]
    return page


def warm_up() -> None:
    """Importing nbconvert takes a second, which no page should wait for."""
    notebook_page(Upload("empty.py", b"pass"))


@cache
def _exporter() -> Any:
    from nbconvert import TemplateExporter

    exporter: Any = TemplateExporter
    styles = (LOOK, _HERE / "static" / "prose.css", _HERE / "static" / "notebook.css")
    look = "\n".join(path.read_text("utf-8") for path in styles)
    return exporter(
        template_name="base",
        raw_template=(_HERE / "templates" / "notebook.j2").read_text("utf-8"),
        default_preprocessors=[],
        filters={
            "look": lambda _: look,
            "prose": prose.render,
            "clean": prose.clean,
            "python": _python,
        },
    )


@lru_cache(maxsize=256)
def _python(source: str) -> Markup:
    if len(source) > LONGEST_OUTPUT:
        return Markup.escape(source)
    return Markup(highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)))


def _stored_cells(data: bytes) -> list[Any]:
    try:
        notebook = json.loads(decode(data).text, strict=False)
    except (ValueError, RecursionError):
        return []  # a script
    return [cell for cell in _part(notebook, "cells", list) if cell is not None]


def _part(value: Any, key: str, kind: type) -> Any:
    part = value.get(key) if isinstance(value, dict) else None
    return part if isinstance(part, kind) else kind()


def _text(value: Any, key: str, joint: str = "") -> str:
    lines = (line for line in _part(value, key, list) if isinstance(line, str))
    text: str = _part(value, key, str) or joint.join(lines)
    return text.encode(errors="replace").decode()  # JSON allows half an emoji


def _attachments(cell: Any) -> Iterator[tuple[str, str]]:
    for name, bundle in _part(cell, "attachments", dict).items():
        if picture := _picture(bundle):
            yield f"attachment:{name}", picture


def _picture(bundle: Any) -> str:
    for kind in _PICTURES:
        if encoded := _text(bundle, kind):
            return f"data:{kind};base64,{''.join(encoded.split())}"
    if drawing := _text(bundle, "image/svg+xml"):  # as an image, it can run and load nothing
        return f"data:image/svg+xml;base64,{b64encode(drawing.encode()).decode()}"
    return ""


def _outputs(cell: Any) -> Iterator[dict[str, Any]]:
    outputs = _part(cell, "outputs", list)
    shown = [_display(output) for output in outputs[:MOST_OUTPUTS]]
    if more := len(outputs[MOST_OUTPUTS:]):
        shown.append({"text/plain": f"[{more:,} more outputs]"})
    return ({"output_type": "display_data", "data": data, "metadata": {}} for data in shown)


def _display(output: Any) -> dict[str, str]:
    from nbconvert.filters.ansi import strip_ansi

    data = _part(output, "data", dict)
    if picture := _picture(data):
        return {"text/html": Markup('<img src="{}" alt="A plot">').format(picture)}
    if 0 < len(html := _text(data, "text/html")) <= LONGEST_TABLE:
        return {"text/html": html}
    if markdown := _text(data, "text/markdown") or _text(data, "text/latex"):
        return {"text/markdown": markdown[:LONGEST_OUTPUT]}
    text = _text(output, "text") or _text(data, "text/plain") or _text(output, "traceback", "\n")
    cut = "\n[cut short]" if len(text) > LONGEST_OUTPUT else ""
    return {"text/plain": strip_ansi(text[:LONGEST_OUTPUT]) + cut}  # type: ignore[no-untyped-call]
