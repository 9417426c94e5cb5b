"""General edits of a part: to one line, to its indent, or to where a statement stands."""

import builtins
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from keyword import iskeyword
from typing import NamedTuple

from autograder.feedback.search.answer import Part
from autograder.feedback.search.lines import (
    CLAUSES,
    MOVED,
    Line,
    Lines,
    deleted,
    end_of_block,
    parameters,
    renamed,
    tokens,
    variables,
)
from autograder.feedback.search.rewrites import rewrites

MOST_CHANGED = 3  # lines, in all
_FARTHEST_MOVE = 15  # lines


class Edit(NamedTuple):
    """The lines from `start` to `stop` are replaced."""

    cost: float
    start: int
    stop: int
    new: Lines

    def applied(self, lines: Lines, number: int) -> Lines:
        old = lines[self.start : self.stop]
        new = (line if line in old else line._replace(edit=number) for line in self.new)
        return (*lines[: self.start], *new, *lines[self.stop :])


def reworded(cost: float, lines: Lines, index: int, text: str) -> Edit:
    line = lines[index]
    return Edit(cost, index, index + 1, (Line(line.depth, text, line.origin),))


def editable(part: Part, lines: Lines) -> list[int]:
    """A moved line is not, since it counts as changed only at the position that it came from."""
    closed = {*part.fixed, MOVED}
    return [i for i, line in enumerate(lines) if line.text and line.origin not in closed]


def gaps(part: Part, lines: Lines) -> Iterator[tuple[int, int]]:
    """Each position and depth at which a statement could be put in."""
    top = int(bool(part.name))
    for index in range(top, len(lines) + 1):
        if index < len(lines) and lines[index].origin in part.fixed:
            continue
        above = next((line for line in reversed(lines[:index]) if line.text), Line(0, ""))
        below = next((line for line in lines[index:] if line.text), Line(top, ""))
        if above.is_header:
            yield index, above.depth + 1
        else:
            has_left = above.keyword in ("return", "break", "continue", "raise")
            for depth in range(
                below.depth + (below.keyword in CLAUSES), above.depth + 1 - has_left
            ):
                yield index, depth


def placed(block: Sequence[Line], depth: int, origin: int) -> Lines:
    return tuple(Line(line.depth - block[0].depth + depth, line.text, origin) for line in block)


def general_edits(part: Part, lines: Lines, others: Sequence[str]) -> Iterator[Edit]:
    """`others` are the names in the rest of the notebook, any of which a line may have meant."""
    for index in editable(part, lines):
        block = lines[index : end_of_block(lines, index)]
        names = variables(lines[: index + 1])
        for cost, text in rewrites(lines[index].text, names):
            yield reworded(cost, lines, index, text)
        if len(block) <= MOST_CHANGED and all(line.origin >= 0 for line in block):
            yield Edit(0.7 + len(block) / 5, index, index + len(block), deleted(block))
            yield from _moves(part, lines, index, block)
        yield from _indents(lines, index)
    yield from _misspellings(lines, others)
    if part.name:
        yield from _missing_returns(part, lines)


def _indents(lines: Lines, start: int) -> Iterator[Edit]:
    depth = lines[start].depth
    for stop in range(start + 1, min(start + MOST_CHANGED, len(lines)) + 1):
        if lines[stop - 1].depth < depth:
            break
        if stop == len(lines) or lines[stop].depth <= depth:
            for shift in (-1, 1, -2):
                new = (line._replace(depth=line.depth + shift) for line in lines[start:stop])
                if depth + shift >= (lines[0].keyword in ("def", "class")):
                    yield Edit(0.2 * (stop - start), start, stop, tuple(new))
    if lines[start].keyword == "else":  # of an `if` in a loop, and meant to follow the loop
        yield Edit(0.3, start, start + 1, (lines[start]._replace(depth=depth - 1),))


def _moves(part: Part, lines: Lines, start: int, block: Lines) -> Iterator[Edit]:
    stop, gone = start + len(block), deleted(block)
    if block[0].keyword == "else":
        block = block[1:]
    elif block[0].keyword == "elif":
        block = (block[0]._replace(text=block[0].text.removeprefix("el")), *block[1:])
    for index, depth in gaps(part, lines) if block else ():
        if abs(index - start) > _FARTHEST_MOVE:
            continue
        moved, cost = placed(block, depth, MOVED), 1.6 + abs(index - start) / 10
        if index < start:
            yield Edit(cost, index, stop, (*moved, *lines[index:start], *gone))
        elif index > stop:
            yield Edit(cost, start, index, (*gone, *lines[stop:index], *moved))


def _misspellings(lines: Lines, others: Sequence[str]) -> Iterator[Edit]:
    """One name is replaced wherever it stands."""
    names, given = variables(lines), parameters(lines)
    words = dict.fromkeys(word for line in lines for word in tokens(line.text))
    unread = [name for name in given if sum(name in tokens(line.text) for line in lines) == 1]
    for word in words:
        is_defined = word in (*given, *others) or hasattr(builtins, word) or iskeyword(word)
        if is_defined or not word.isidentifier():
            continue
        known = [name for name in (*names, *others, "True", "False", "None") if name != word]
        for name in get_close_matches(word, known, 2, 0.7) + unread * (word not in names):
            new = tuple(line._replace(text=renamed(line.text, {word: name})) for line in lines)
            yield Edit(0.3, 0, len(lines), new)


def _missing_returns(part: Part, lines: Lines) -> Iterator[Edit]:
    names = variables(lines)[::-1]
    values = (*names, "0", "True", "False", "-1", "[]", *(f"len({p})" for p in parameters(lines)))
    for index, depth in gaps(part, lines):
        if index == len(lines):
            for value in values:
                yield Edit(0.4 * depth, index, index, (Line(depth, f"return {value}"),))
