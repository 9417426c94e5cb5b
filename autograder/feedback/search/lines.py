"""Code as a list of lines, one for each statement or header, in the layout of `ast.unparse`.

In that form an edit is a change to a list, however the student laid the code out.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import lru_cache
from typing import NamedTuple

ADDED, MOVED = -1, -2  # the `origin` of a new line, and of a moved line at its new position
INDENT = "    "
CLAUSES = ("elif", "else", "except", "finally")  # they continue the statement above them

_TOKEN = re.compile(
    r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\d[\d.]*(?:e[-+]?\d+)?"""
    r"|\.?\w+(?:=(?!=))?|[-+*/<>=!]=|\*\*|//|\S"
)
_LONGEST_LINE = 500  # characters. A longer one is data, and has too many edits to try
_OPENINGS = ("(", "[", ", ", " = ", " += ", "return ", "if ", "while ")
_BLOCKS = (("handlers", ""), ("orelse", "else:"), ("finalbody", "finally:"))


class Line(NamedTuple):
    depth: int
    text: str  # empty once deleted, so that the other lines keep their positions
    origin: int = ADDED  # its position before any edit
    edit: int = 0  # the number of the last edit that touched it

    @property
    def keyword(self) -> str:
        return self.text.partition(" ")[0].removesuffix(":")

    @property
    def is_header(self) -> bool:
        return self.text.endswith(":")


Lines = tuple[Line, ...]


class Written(NamedTuple):
    """A line as it was read."""

    depth: int
    text: str
    number: int  # where it starts in the cell
    node: ast.AST | None = None  # without the statements under it


def read(nodes: Iterable[ast.AST], depth: int = 0) -> Iterator[Written]:
    for node in nodes:
        if hasattr(node, "body"):
            yield from _compound(node, depth)
            continue
        for text in ast.unparse(node).split("\n"):  # only a `match` has several
            deeper = (len(text) - len(text.lstrip())) // len(INDENT)
            yield Written(depth + deeper, text.strip(), getattr(node, "lineno", 1), node)


def _compound(node: ast.AST, depth: int, prefix: str = "") -> Iterator[Written]:
    fields, header = vars(node), copy(node)
    vars(header).update({name: [] for name, _ in _BLOCKS if name in fields}, body=[ast.Pass()])
    for text in ast.unparse(header).strip().split("\n")[:-1]:  # decorators come first
        yield Written(depth, prefix + text, fields["lineno"], header)
    yield from read(fields["body"], depth + 1)
    above = fields["body"][-1]
    for name, keyword in _BLOCKS:
        if not (block := fields.get(name)):
            continue
        if not keyword:
            yield from read(block, depth)
        elif block[0].col_offset == fields["col_offset"]:  # an `if` that is not indented is `elif`
            yield from _compound(block[0], depth, "el")
        else:
            yield Written(depth, keyword, max(above.end_lineno + 1, block[0].lineno - 1))
            yield from read(block, depth + 1)
        above = block[-1]


def as_lines(written: Iterable[Written]) -> Lines:
    return tuple(Line(each.depth, each.text, origin) for origin, each in enumerate(written))


def source_of(lines: Lines) -> str:
    return "\n".join([INDENT * line.depth + line.text for line in lines])


def end_of_block(lines: Lines, start: int) -> int:
    """The position after this line and those that are indented under it."""
    later = range(start + 1, len(lines))
    return next((i for i in later if lines[i].depth <= lines[start].depth), len(lines))


def deleted(block: Sequence[Line]) -> Lines:
    """A `pass` stands in for the statement, since it may be the only one under its header."""
    first = block[0]._replace(text="" if block[0].keyword in CLAUSES else "pass")
    return (first, *(line._replace(text="") for line in block[1:]))


@lru_cache(maxsize=20_000)
def parse(text: str) -> ast.stmt | None:
    """One line's tree, whose offsets are the line's. None if it cannot stand alone, as `else:`."""
    if text.startswith("elif "):
        text = f"if  {text[4:]}"
    try:
        return ast.parse(f"{text} pass" if text.endswith(":") else text).body[0]
    except (SyntaxError, IndexError, ValueError):
        return None


def is_formatted_text(node: ast.AST) -> bool:
    """An f-string or a t-string. Its pieces of text are no expressions that code could replace, and
    in a course on Python 3.11 the offsets inside it are not reliable."""
    return type(node).__name__ in ("JoinedStr", "TemplateStr")


@lru_cache(maxsize=20_000)
def expressions(text: str) -> tuple[tuple[ast.expr, ast.AST], ...]:
    """Each expression on a line, with the node that holds it."""
    found: list[tuple[ast.expr, ast.AST]] = []
    statement = parse(text) if len(text) <= _LONGEST_LINE else None
    pending: list[ast.AST] = [statement] if statement else []
    for node in pending:
        children = [] if is_formatted_text(node) else [*ast.iter_child_nodes(node)]
        found += [(child, node) for child in children if isinstance(child, ast.expr)]
        pending += children
    return tuple(found)


def split(text: str, node: ast.expr) -> tuple[str, str, str]:
    """A line's text before, of and after one of its expressions. Offsets count bytes."""
    data, start, end = text.encode(), node.col_offset, node.end_col_offset
    return data[:start].decode(), data[start:end].decode(), data[end:].decode()


def spliced(before: str, new: str, after: str) -> str:
    """With brackets only where they may matter, so that equal edits give equal text."""
    stands_alone = before.endswith(_OPENINGS) and after[:1] in ("", ")", "]", ",", ":")
    if new.isidentifier() or (stands_alone and " for " not in new):
        return before + new + after
    return f"{before}({new}){after}"


def is_text(node: ast.AST | None) -> bool:
    """Whether a statement is only a constant, as a docstring or `...` is."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_read(node: ast.expr) -> bool:
    """Whether it stands for a value, unlike the target of an assignment or a slice."""
    is_loaded = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    return is_loaded and not isinstance(node, ast.Slice | ast.Starred)


@lru_cache(maxsize=50_000)
def tokens(text: str) -> tuple[str, ...]:
    """An attribute keeps its dot and a keyword argument its `=`, so neither is taken for a name."""
    return tuple(_TOKEN.findall(text))


def renamed(text: str, names: dict[str, str]) -> str:
    return _TOKEN.sub(lambda token: names.get(token[0], token[0]), text)


@lru_cache(maxsize=50_000)
def _words(text: str) -> frozenset[str]:
    return frozenset(tokens(text)) - {"(", ")", "]", ",", ":"}


def likeness(one: str, other: str) -> float:
    """From 0 to 1: the share of their tokens that two pieces of code have in common."""
    first, second = _words(one), _words(other)
    return len(first & second) / (len(first | second) or 1)


@lru_cache(maxsize=20_000)
def bound_by(text: str) -> tuple[str, ...]:
    """The variables that a line gives a value to. For a `def`, its parameters in order."""
    nodes = ast.walk(statement) if (statement := parse(text)) else ()
    return tuple(
        node.arg if isinstance(node, ast.arg) else node.id
        for node in nodes
        if isinstance(node, ast.arg) or (isinstance(node, ast.Name) and not is_read(node))
    )


def variables(lines: Sequence[Line]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for line in lines for name in bound_by(line.text)))


def parameters(lines: Lines) -> tuple[str, ...]:
    headers = (line.text for line in lines if line.keyword == "def" and not line.depth)
    return bound_by(next(headers, ""))
