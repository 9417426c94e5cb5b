"""Edits that borrow a statement or an expression from right answers, in the student's own names."""

import ast
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from autograder.feedback.search.answer import Part
from autograder.feedback.search.edits import Edit, editable, gaps, placed, reworded
from autograder.feedback.search.lines import (
    ADDED,
    Line,
    Lines,
    as_lines,
    bound_by,
    end_of_block,
    expressions,
    is_read,
    is_text,
    likeness,
    parameters,
    parse,
    read,
    renamed,
    spliced,
    split,
    tokens,
    variables,
)
from autograder.feedback.search.rewrites import Rewrite
from autograder.model.task import Solution

_NEAREST = 24  # classmates who are borrowed from
_LONGEST_EXPRESSION = 80  # characters
_MOST_ADDED = 20  # tokens on a line. With more, a line could hold a whole answer
_UNKNOWN = "_unknown_"  # before the name of a variable that the student has nothing like
_HOLE = "\0"
_JOINS = ("({new}) or ({old})", "({new}) and ({old})", "({old}) or ({new})", "({old}) and ({new})")


@dataclass(frozen=True, slots=True)
class _Code:
    """A function or a cell, with the contexts in which each of its variables appears."""

    lines: Lines
    name: str
    roles: dict[str, frozenset[str]]  # parameters are left out, since they match by position
    shape: frozenset[str]

    @classmethod
    def of(cls, lines: Lines, name: str) -> "_Code":
        given = {name: f"<{position}>" for position, name in enumerate(parameters(lines))}
        plain = dict.fromkeys(variables(lines), "<>") | given
        roles: dict[str, set[str]] = {name: set() for name in plain if name not in given}
        for line in lines:
            words = tokens(line.text)
            shape = ["", *(plain.get(word, word) for word in words), ""]
            for index, word in enumerate(words):
                if word in roles:
                    before, after = shape[: index + 1], shape[index + 2 :]
                    whole = " ".join([*before, "@", *after])
                    roles[word] |= {whole, f"{before[-1]} @", f"@ {after[0]}"}
        shapes = frozenset(renamed(line.text, plain) for line in lines)
        return cls(lines, name, {name: frozenset(role) for name, role in roles.items()}, shapes)


@lru_cache(maxsize=2000)
def _read(source: str) -> _Code | None:
    try:
        body = ast.parse(source).body
    except SyntaxError:  # it was written out by a newer Python than the course's
        return None
    nodes = (line for line in read(body) if not is_text(line.node))
    return _Code.of(as_lines(nodes), "" if body[1:] else getattr(body[0], "name", ""))


def _like(part: Part, solutions: Sequence[Solution]) -> list[_Code]:
    """The parts of the same name. A helper that nobody else has may be like any of theirs."""
    codes = [*filter(None, (_read(source) for each in solutions for source in each.parts))]
    return [code for code in codes if code.name == part.name] or codes


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def _translated(theirs: _Code, ours: _Code) -> Lines:
    """Their lines, with each variable named as the student's that plays the most similar role."""
    names = dict(zip(parameters(theirs.lines), parameters(ours.lines), strict=False))
    pairs = [
        (_overlap(role, own) + (name == mine) / 2, name, mine)
        for name, role in theirs.roles.items()
        for mine, own in ours.roles.items()
    ]
    for score, name, mine in sorted(pairs, reverse=True):
        if score > 0.15 and name not in names and mine not in names.values():
            names[name] = mine
    assignments = Counter(name for line in theirs.lines for name in bound_by(line.text))
    for line in theirs.lines:
        target, _, value = line.text.partition(" = ")
        if target not in names and assignments[target] == 1 and theirs.roles.get(target):
            is_constant = not set(tokens(value)) & assignments.keys()
            if not is_constant:  # which may be an empty list that is filled later
                names[target] = f"({renamed(value, names)})"
        for name in bound_by(line.text):
            names.setdefault(name, _UNKNOWN + name)
    return tuple(line._replace(text=renamed(line.text, names)) for line in theirs.lines)


class Borrower:
    """What right answers have to lend to one part. A piece that many of them have costs less."""

    def __init__(
        self, part: Part, solutions: Sequence[Solution], classmates: Sequence[Solution] = ()
    ) -> None:
        self._part, ours = part, _Code.of(part.lines, part.name)
        self._names = variables(part.lines)
        self._blocks: Counter[Lines] = Counter()
        self._positions: dict[Lines, set[tuple[int, str]]] = defaultdict(set)
        self._conditions: Counter[str] = Counter()
        self._expressions: Counter[str] = Counter()
        self._frames: Counter[tuple[str, str]] = Counter()  # around a hole, and what was in it
        self._texts: Counter[str] = Counter()
        self._whole_answers: set[str] = set()  # one line each, which only lend their pieces
        nearest = sorted(
            _like(part, classmates), key=lambda code: -_overlap(code.shape, ours.shape)
        )
        for code in (*_like(part, solutions), *nearest[:_NEAREST]):
            lines = _translated(code, ours)
            self._take_blocks(lines)
            if len(lines) == 1 + bool(code.name):
                self._whole_answers.add(lines[-1].text)
        for text, count in self._texts.items():
            self._take_expressions(text, count)
        self._rewrites = cache(self._rewrite)

    def _take_blocks(self, lines: Lines) -> None:
        for index, line in enumerate(lines):
            block = lines[index : end_of_block(lines, index)]
            if line.keyword in ("def", "class", "pass") or not parse(line.text):
                continue
            self._texts[line.text] += 1
            is_short = len(block) <= 2 and all(len(tokens(b.text)) <= _MOST_ADDED for b in block)
            if is_short and all(self._is_usable(each.text) for each in block):
                first = line._replace(text=line.text.replace("elif ", "if ", 1))
                piece = placed((first, *block[1:]), 0, ADDED)
                self._blocks[piece] += 1
                self._positions[piece].add((line.depth, _side(lines, index, index + len(block))))

    def _take_expressions(self, text: str, count: int) -> None:
        for node, parent in expressions(text):
            own = split(text, node)[1]
            is_whole_answer = isinstance(parent, ast.stmt) and text in self._whole_answers
            if is_whole_answer or not is_read(node) or getattr(parent, "func", None) is node:
                continue
            if self._is_usable(own) and len(own) <= _LONGEST_EXPRESSION:
                is_test = getattr(parent, "test", None) is node or isinstance(parent, ast.BoolOp)
                (self._conditions if is_test else self._expressions)[own] += count
            if isinstance(parent, ast.Call | ast.BinOp | ast.Compare | ast.Subscript | ast.Tuple):
                before, _, after = split(text, node)
                start, _, end = split(text, parent)
                frame = before[len(start) :] + _HOLE + after[: len(after) - len(end)]
                if self._is_usable(frame) and len(frame) <= _LONGEST_EXPRESSION / 2:
                    self._frames[frame, own] += count

    def _is_usable(self, text: str) -> bool:
        """A variable that the student lacks is of no use, unless a comprehension here sets it."""
        if _UNKNOWN not in text:
            return True
        unknown = {word for word in tokens(text) if word.startswith(_UNKNOWN)}
        return " for " in text and unknown <= set(bound_by(text))

    def edits(self, lines: Lines) -> Iterator[Edit]:
        for index in editable(self._part, lines):
            for cost, text in self._rewrites(lines[index].text):
                yield reworded(cost, lines, index, text)
            if lines[index].is_header and end_of_block(lines, index) == index + 2:
                yield from self._replacements(lines, index)
            elif not lines[index].is_header:
                yield from self._guards(lines[index], index)
        for index, depth in gaps(self._part, lines):
            known, side = variables(lines[:index]), _side(lines, index, index)
            unset = {name for name in self._names if name not in known}
            for block, count in self._blocks.items():
                used = {word for line in block for word in tokens(line.text)}
                if not (used & unset) - {*variables(block)}:
                    is_usual = (depth, side) in self._positions[block]
                    cost = (4 if is_usual else 5.4) - _discount(count) - (side == "start") / 2
                    yield Edit(cost, index, index, placed(block, depth, ADDED))

    def _replacements(self, lines: Lines, index: int) -> Iterator[Edit]:
        """Of a header and its one statement together."""
        header, body = lines[index : index + 2]
        for block, count in self._blocks.items():
            if len(block) == 2 and _kind(block[0].text) == _kind(header.text):
                text = header.keyword + block[0].text.removeprefix(block[0].keyword)
                alike = likeness(text + block[1].text, header.text + body.text)
                new = header._replace(text=text), body._replace(text=block[1].text)
                yield Edit(4.8 - 3 * alike - _discount(count), index, index + 2, new)
            elif len(block) == 1 and header.keyword in ("if", "for", "while"):
                alike = likeness(block[0].text, f"{header.text} {body.text}")
                new = header._replace(text=block[0].text), body._replace(text="")
                yield Edit(6 - 3 * alike - _discount(count), index, index + 2, new)

    def _guards(self, line: Line, index: int) -> Iterator[Edit]:
        """A condition that right answers put above a statement like this one."""
        for block, count in self._blocks.items():
            if block[0].keyword == "if" and (alike := likeness(block[-1].text, line.text)) >= 0.5:
                new = Line(line.depth, block[0].text), line._replace(depth=line.depth + 1)
                yield Edit(5 - 2 * alike - _discount(count), index, index + 1, new)

    def _rewrite(self, text: str) -> list[Rewrite]:
        found = [*self._whole_lines(text)]
        for node, parent in expressions(text):
            if is_read(node) and getattr(parent, "func", None) is not node:
                before, own, after = split(text, node)
                is_test = getattr(parent, "test", None) is node or isinstance(parent, ast.BoolOp)
                options = self._tests(own) if is_test else self._values(own, node, parent)
                found += [(cost, spliced(before, new, after)) for cost, new in options]
        longest = len(tokens(text)) + _MOST_ADDED
        return [(cost, new) for cost, new in found if len(tokens(new)) <= longest]

    def _whole_lines(self, text: str) -> Iterator[Rewrite]:
        for other, count in self._texts.items():
            if other in self._whole_answers:
                continue
            cost = 4.4 - 3 * likeness(text, other) - _discount(count)
            if _kind(other) == _kind(text) == "if":
                other = f"{text.partition(' ')[0]} {other.partition(' ')[2]}"
            elif _kind(other) != _kind(text):
                if text.endswith(":") or other.endswith(":"):
                    continue
                cost += 1
            unknown = dict.fromkeys(word for word in tokens(other) if word.startswith(_UNKNOWN))
            if self._is_usable(other):
                yield cost, other
            elif len(unknown) == 1:
                for name in self._names:
                    yield cost + 1.5, renamed(other, dict.fromkeys(unknown, name))

    def _tests(self, own: str) -> Iterator[Rewrite]:
        for other, count in self._conditions.items():
            yield 4.2 - 3 * likeness(own, other) - _discount(count), other
            for rank, join in enumerate(_JOINS):
                yield 3.8 + rank / 2 - _discount(count), join.format(old=own, new=other)

    def _values(self, own: str, node: ast.expr, parent: ast.AST) -> Iterator[Rewrite]:
        is_whole = isinstance(parent, ast.stmt)
        for other, count in self._expressions.items():
            if isinstance(node, ast.Constant):
                if _is_constant_like(other, node):
                    yield 2.4 - _discount(count), other
            elif (alike := likeness(own, other)) >= 0.3 or is_whole:
                yield 5.2 - 3 * alike - _discount(count), other
        for (frame, held), count in self._frames.items():
            alike = likeness(own, held)
            if (alike >= 0.5 or is_whole) and not isinstance(node, ast.Constant):
                cost = 5.4 - 1.5 * alike - _discount(count) - is_whole / 2
                yield cost, frame.replace(_HOLE, f"({own})")


def _is_constant_like(text: str, constant: ast.Constant) -> bool:
    is_text = isinstance(constant.value, str)
    return len(tokens(text)) == 1 and (text[0] in "'\"" if is_text else text[0].isdigit())


def _kind(text: str) -> str:
    keyword = Line(0, text).keyword.removeprefix("el")
    return keyword if keyword in ("if", "for", "while", "return") or text.endswith(":") else ""


def _side(lines: Lines, start: int, stop: int) -> str:
    if all(line.keyword == "def" or is_text(parse(line.text)) for line in lines[:start]):
        return "start"
    return "end" if stop == len(lines) else "middle"


def _discount(count: int) -> float:
    return 0.35 * math.log2(count)
