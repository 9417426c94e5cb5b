"""Cells and their outputs as HTML, for an answer or for a whole notebook."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from autograder.intake.displays import Form, Output, Shown
from autograder.model.submission import Cell, CellKind
from autograder.web import prose
from autograder.web.maths import formulas

LONGEST_TEXT = 20_000  # characters of an output that is text, or of code that is coloured
LONGEST_HTML = 5_000_000  # characters of an output that is a table, with any pictures in it
MOST_OUTPUTS = 50  # of one cell
MOST_FORMATTED = 300_000  # characters of source; cells past that are shown plain
LARGEST_PAGE = 100 * 2**20  # cells past that are shown without pictures and outputs

_DEFINITION = re.compile(r"\\(def|let|(re)?new(command|environment)|DeclareMathOperator)\b")


@dataclass(frozen=True, slots=True)
class Rendered:
    html: Markup
    markdown: str  # the source, if `html` is not that already
    outputs: list[Markup]


def rendered(cells: Iterable[Shown]) -> Iterator[Rendered]:
    length = size = 0
    for cell in cells:
        length += len(cell.source)
        if size > LARGEST_PAGE:
            cell = Shown(CellKind.RAW, cell.source)
        elif length > MOST_FORMATTED:
            cell = replace(cell, kind=CellKind.RAW)
        each = _rendered(cell)
        size += len(each.html) + sum(map(len, each.outputs))
        yield each


def definitions(cells: Sequence[Cell]) -> list[str]:
    """The formulas that define LaTeX commands. In Jupyter they hold for the whole notebook."""
    texts = (c.source[: prose.LONGEST_MARKDOWN] for c in cells if c.kind is CellKind.MARKDOWN)
    found = (formula for text in filter(_DEFINITION.search, texts) for formula in formulas(text))
    return list(filter(_DEFINITION.search, found))


def _rendered(cell: Shown) -> Rendered:
    outputs = list(map(_output, cell.outputs[:MOST_OUTPUTS]))
    if more := len(cell.outputs[MOST_OUTPUTS:]):
        outputs.append(_plain(f"[{more:,} more outputs]"))
    if not cell.source:
        return Rendered(Markup(), "", outputs)
    if cell.kind is CellKind.MARKDOWN:
        return Rendered(prose.render(cell.source, cell.pictures), cell.source, outputs)
    return Rendered((_python if cell.kind is CellKind.CODE else _plain)(cell.source), "", outputs)


def _output(output: Output) -> Markup:
    content = output.content
    if output.form is Form.PICTURE:
        width = Markup(' width="{}"').format(output.width) if output.width else ""
        return prose.clean(Markup('<img src="{}" alt="A plot"{}>').format(content, width))
    if output.form is Form.HTML and len(content) <= LONGEST_HTML:
        return Markup('<div class="maths">{}</div>').format(prose.clean(content))
    if output.form is Form.MARKDOWN and len(content) <= LONGEST_TEXT:
        return prose.render(content)
    if len(content) > LONGEST_TEXT:  # a result is as often at the end as at the start
        half, left_out = LONGEST_TEXT // 2, len(content) - LONGEST_TEXT
        content = f"{content[:half]}\n[{left_out:,} characters are left out]\n{content[-half:]}"
    return _plain(content, "error" if output.form is Form.ERROR else "")


def _plain(text: str, kind: str = "") -> Markup:
    return Markup('<pre class="{}">{}</pre>').format(kind, text)


@lru_cache(maxsize=256)
def _python(source: str) -> Markup:
    if len(source) > LONGEST_TEXT:
        return _plain(source)
    coloured = highlight(source, PythonLexer(), HtmlFormatter(nowrap=True))
    return Markup('<pre class="code">{}</pre>').format(Markup(coloured))
