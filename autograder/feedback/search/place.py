"""A change as a place: whether it is small enough, and how it is told to students and staff."""

import ast
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from autograder.feedback.search.answer import Part
from autograder.feedback.search.edits import MOST_CHANGED
from autograder.feedback.search.lines import (
    ADDED,
    INDENT,
    MOVED,
    Line,
    Lines,
    is_formatted_text,
    is_text,
    parse,
    tokens,
    variables,
)
from autograder.model.finding import Findings, Spot

Program = tuple[Lines, ...]  # one for each part

_COUNTS = {1: "One change", 2: "Two changes", 3: "Three changes"}
_LONGEST_QUOTE = 200


class _Where(NamedTuple):
    spot: Spot
    relation: str  # to that line
    within: str = ""  # the piece of that line, where the whole line would say too little


def changed_lines(lines: Lines) -> int:
    return sum(1 for line in lines if line.edit and line.origin != MOVED)


def is_minority(part: Part, lines: Lines) -> bool:
    return 2 * changed_lines(lines) < part.size + sum(line.origin == ADDED for line in lines)


def could_be_place(parts: Sequence[Part], program: Program) -> bool:
    counts = [*map(changed_lines, program)]
    return sum(counts) <= MOST_CHANGED and all(
        count <= 1 or is_minority(part, lines)
        for count, part, lines in zip(counts, parts, program, strict=True)
    )


def as_place(parts: Sequence[Part], program: Program, findings: Findings) -> Findings | None:
    """The findings with this place added. None if the change is too large to be called a place."""
    found: list[_Where] = []
    for part, lines in zip(parts, program, strict=True):
        own = [*_locate(part, lines)]
        if own and not is_minority(part, lines) and not own[0].within:
            return None
        found += own
    found = [*dict.fromkeys(found)]
    if not 0 < len(found) <= MOST_CHANGED:
        return None
    edits = len({line.edit for lines in program for line in lines if line.edit})
    count = min(edits, len(found))
    verb = "makes" if count == 1 else "make"
    pairs = [*zip(parts, program, strict=True)]
    return replace(
        findings,
        place=f"{_COUNTS[count]} {_describe(found)} {verb} every case pass.",
        spots=tuple(dict.fromkeys(where.spot for where in found)),
        staff_change="\n".join(row for pair in pairs for row in _diff(*pair)),
        staff_summary="; ".join(dict.fromkeys(s for pair in pairs for s in _summary(*pair))),
    )


def _locate(part: Part, lines: Lines) -> Iterator[_Where]:
    text = part.cell.text.split("\n")

    def spot(number: int) -> Spot:
        number = min(number, len(text))
        return Spot(part.cell.number or 0, number, text[number - 1].strip()[:_LONGEST_QUOTE])

    for index, line in enumerate(lines):
        if line.origin == ADDED:
            below = next((each for each in lines[index:] if each.origin >= 0), None)
            start = max(i for i in range(index + 1) if not i or lines[i - 1].origin != ADDED)
            if below and below.depth == lines[start].depth:
                yield _Where(spot(part.written[below.origin].number), "just before")
            else:
                above = part.written[max(each.origin for each in lines[:index])]
                yield _Where(spot(_last_line(above.node) or above.number), "just after")
        elif line.edit and line.origin != MOVED:
            written = part.written[line.origin]
            nodes = _difference(written.node, parse(line.text))
            if not nodes or line.depth != written.depth:
                yield _Where(spot(written.number), "on")
                continue
            within = "" if is_minority(part, lines) else _small_piece(part, nodes)
            for number in range(nodes[0].lineno, (nodes[0].end_lineno or 0) + 1):
                yield _Where(spot(number), "on", within)


def _last_line(node: ast.AST | None) -> int | None:
    return None if hasattr(node, "body") else getattr(node, "end_lineno", None)


def _difference(old: ast.AST | None, new: ast.AST | None) -> list[ast.expr]:
    """The student's expressions that hold all that differs, from the smallest outwards."""
    if old is None or new is None:
        return []
    own = [old] if isinstance(old, ast.expr) else []
    if type(old) is not type(new) or is_formatted_text(old):
        return own
    ours, theirs = [*ast.iter_child_nodes(old)], [*ast.iter_child_nodes(new)]
    differing = [(a, b) for a, b in zip(ours, theirs, strict=False) if ast.dump(a) != ast.dump(b)]
    is_one = len(differing) == 1 and len(ours) == len(theirs)
    return (_difference(*differing[0]) if is_one else []) + (_last_link(old, new) or own)


def _last_link(old: ast.AST, new: ast.AST) -> list[ast.expr]:
    """In a chain such as `table.sort().head(3)`, the last call alone, if the rest is the same."""
    ours, theirs = (getattr(node, "func", node) for node in (old, new))
    if not (isinstance(ours, ast.Attribute) and isinstance(theirs, ast.Attribute)):
        return []
    if not isinstance(old, ast.expr) or ast.dump(ours.value) != ast.dump(theirs.value):
        return []
    link = copy(old)
    link.lineno = ours.end_lineno or ours.lineno
    link.col_offset = (ours.end_col_offset or 0) - len(ours.attr.encode())
    return [link]


def _small_piece(part: Part, nodes: list[ast.expr]) -> str:
    """A piece that is a minority of the part's code. One word alone would often give the change."""
    body = (line.text for line in part.lines if line.origin not in part.fixed)
    size = sum(len(tokens(text)) for text in body)
    pieces = (ast.get_source_segment(part.cell.python, node) or "" for node in nodes)
    piece = next((piece for piece in pieces if 1 < len(tokens(piece)) < size / 2), "")
    return " ".join(piece.split())[:_LONGEST_QUOTE]


def _describe(found: list[_Where]) -> str:
    """Such as "on lines 3 and 5 of cell 7"."""
    cells = []
    for cell, in_cell in groupby(found, lambda where: where.spot.cell):
        phrases = []
        for relation, alike in groupby(in_cell, lambda where: where.relation):
            numbers = [f"{w.spot.line}{w.within and f' (in `{w.within}`)'}" for w in alike]
            phrases.append(f"{relation} line{'s' * (len(numbers) > 1)} {_listed(numbers)}")
        cells.append(f"{_listed(phrases)} of cell {cell}")
    return _listed(cells)


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _tidy(line: Line) -> str:
    """Without the brackets that an edit puts around whatever it inserts."""
    if not (node := parse(line.text)) or line.text == "pass":
        return "" if line.text == "pass" else line.text
    return "el" * (line.keyword == "elif") + ast.unparse(node).split("\n")[0]


def _diff(part: Part, lines: Lines) -> Iterator[str]:
    for line in lines if changed_lines(lines) else ():
        old = part.lines[line.origin] if line.origin >= 0 else None
        if old and not is_text(part.written[old.origin].node):
            yield f"{'-' if line.edit else ' '} {INDENT * old.depth}{old.text}"
        if line.edit and (text := _tidy(line)):
            yield f"+ {INDENT * line.depth}{text}"


def _summary(part: Part, lines: Lines) -> Iterator[str]:
    names = variables(lines)
    moves = {line.edit for line in lines if line.origin == MOVED}
    for line in filter(lambda line: line.edit, lines):
        if line.edit in moves:
            yield "a statement moved"
        elif line.origin == ADDED:
            yield "code added"
        elif not _tidy(line):
            yield "code removed"
        elif line.depth != part.lines[line.origin].depth:
            yield "an indent changed"
        else:
            old, new = tokens(part.lines[line.origin].text), tokens(_tidy(line))
            blocks = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
            changes = [block[1:] for block in blocks if block[0] != "equal"]
            if len(changes) != 1:
                yield "a line rewritten"
                continue
            ((a, b, c, d),) = changes
            before, after = (
                " ".join("…" if word in names else word for word in words)
                for words in (old[a:b], new[c:d])
            )
            if before == after:
                yield "another variable used"
            elif before and after:
                yield f"`{before}` replaced by `{after}`"
            else:
                yield f"`{before}` removed" if before else f"`{after}` added"
