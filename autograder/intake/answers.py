"""Find a notebook's written answers by content, since cell tags and ids get lost and copied.

A line that occurs in just one handout cell is a landmark. An answer is whatever the student added
between a landmark of its question and the first landmark of the next part. Working on lines makes
the cells' borders irrelevant, so a script export reads the same as a notebook.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from autograder.model.course import Course, HandoutCell, Role, WrittenQuestion
from autograder.model.submission import Cell, CellKind

DECORATION = " \t#*_\"'"  # what emphasis, or an export to a script, puts around a line
SHORTEST_LANDMARK = 8  # characters; anyone may write `else:`
EDGE = 32  # an edited line of a prompt is still known by this many characters at either end
FEWEST_STRAY_WORDS = 5  # away from any prompt, fewer words are only a name or a label

_SEPARATOR = re.compile(r"In ?\[[ \d*]*\]:|%%( .*)?|<!-- (BEGIN|END) QUESTION -->")
_COMMENT = re.compile(r"^\s*#+ ?")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+")  # Chinese and Japanese have no spaces


class Place(StrEnum):
    FOUND = "found"
    UNTOUCHED = "untouched"  # the question is as handed out, and no prose was added elsewhere
    EMPTY = "empty"  # nothing under the prompt, but the answer may be somewhere else
    LOST = "lost"  # the prompt is not in the notebook


DOUBTS = {  # what the marker is told in place of an answer
    Place.UNTOUCHED: "The question is exactly as it was handed out.",
    Place.EMPTY: "Nothing is under the prompt. The answer may be elsewhere in the notebook.",
    Place.LOST: "The prompt was not found. Look for the answer in the whole notebook.",
}


@dataclass(frozen=True, slots=True)
class Answer:
    place: Place
    text: str = ""  # Markdown
    elsewhere: str = ""  # prose that the student added under no prompt


class _Line(NamedTuple):
    text: str
    cell: int
    is_code: bool
    landmark: int | None  # the handout cell that it comes from


@dataclass(frozen=True, slots=True)
class _Part:
    """A written question as handed out."""

    question: WrittenQuestion
    prompt: tuple[str, ...]
    placeholders: frozenset[str]


def find_answers(cells: Sequence[Cell], course: Course) -> dict[str, Answer]:
    if not course.written:
        return {}
    handout = _index(course.handout, course.written)
    under: dict[str, list[_Line]] = {}
    outside: list[_Line] = []
    for part, lines in _stretches(handout.locate(cells), handout):
        end = 0
        if part:
            end = _next_part(lines, part.question)
            under.setdefault(part.question.name, []).extend(lines[:end])
        outside += lines[end:]
    elsewhere = _markdown(handout.stray_prose(outside))
    if len(_WORD.findall(elsewhere)) < FEWEST_STRAY_WORDS:
        elsewhere = ""
    return {
        part.question.name: _answer(part, under.get(part.question.name), elsewhere)
        for part in handout.parts
    }


def _key(line: str) -> str:
    return line.strip(DECORATION)


def _keys(cells: Iterable[HandoutCell]) -> list[str]:
    return [_key(line) for given in cells for line in given.cell.source.split("\n")]


def _edges(key: str) -> tuple[str, ...]:
    return (key[:EDGE], key[-EDGE:]) if len(key) > EDGE else ()


class _Handout:
    def __init__(self, cells: Sequence[HandoutCell], written: Sequence[WrittenQuestion]) -> None:
        self.parts = [_part(cells, question) for question in written]
        self.part_at = {
            position: part
            for part in self.parts
            for position in range(part.question.first_cell, part.question.end_cell)
        }
        self.lines = frozenset(_keys(cells))
        self.exercises = {at for at, given in enumerate(cells) if given.question} - {*self.part_at}
        self.landmarks: dict[str, int] = {}
        self.edges: dict[str, int] = {}
        self.whole: dict[str, int] = {}
        self.repeated_prompts: dict[str, list[int]] = {}
        self._find_landmarks(cells)
        self._find_repeated_prompts(cells)

    def _find_landmarks(self, cells: Sequence[HandoutCell]) -> None:
        keys = [[k for k in _keys([cell]) if k and not _SEPARATOR.fullmatch(k)] for cell in cells]
        counts = Counter(key for own in keys for key in set(own))
        edge_counts = Counter(edge for key in counts for edge in _edges(key))
        for position, own in enumerate(keys):
            given = cells[position]
            for key in own:
                is_title = key == own[0] and given.cell.kind is CellKind.MARKDOWN
                if counts[key] > 1 or (len(key) < SHORTEST_LANDMARK and not is_title):
                    continue
                if position in self.part_at and given.role is Role.ANSWER:
                    continue  # a placeholder says nothing of where the prompt went
                self.landmarks[key] = self.whole[given.cell.source] = position
                if position in self.part_at:
                    self.edges |= {e: position for e in _edges(key) if edge_counts[e] == 1}

    def _find_repeated_prompts(self, cells: Sequence[HandoutCell]) -> None:
        """Several questions may ask only "Explain your result." Their order tells them apart."""
        marked = set(self.landmarks.values())
        for part in self.parts:
            first, end = part.question.first_cell, part.question.end_cell
            if marked.isdisjoint(range(first, end)):
                keys = (k for k in _keys(cells[first:end]) if k and not _SEPARATOR.fullmatch(k))
                if key := next(keys, ""):
                    self.repeated_prompts.setdefault(key, []).append(first)

    def locate(self, cells: Sequence[Cell]) -> Iterator[_Line]:
        latest = -1
        for number, cell in enumerate(cells):
            is_code = cell.kind is CellKind.CODE
            if cell.source in self.whole:
                latest = self.whole[cell.source]
                yield _Line("", number, is_code, latest)
                continue
            for text in cell.source.split("\n"):
                landmark = self._landmark(_key(text), latest)
                latest = latest if landmark is None else landmark
                yield _Line(text, number, is_code, landmark)

    def _landmark(self, key: str, latest: int) -> int | None:
        if key in self.landmarks:
            return self.landmarks[key]
        if positions := self.repeated_prompts.get(key):
            return positions[min(bisect_right(positions, latest), len(positions) - 1)]
        if len(key) < EDGE or key.startswith(">"):  # quoting a prompt does not move the answer
            return None
        return self.edges.get(key[:EDGE], self.edges.get(key[-EDGE:]))

    def stray_prose(self, lines: Iterable[_Line]) -> Iterator[_Line]:
        """The text and comments that the student added, except comments on the autograded code."""
        in_exercise = False
        for line in lines:
            if line.landmark is not None:
                in_exercise = line.landmark in self.exercises
            elif not line.is_code or (not in_exercise and line.text.lstrip().startswith("#")):
                key = _key(line.text)
                if not key or (key not in self.lines and not _SEPARATOR.fullmatch(key)):
                    yield line


_index = lru_cache(maxsize=4)(_Handout)


def _part(cells: Sequence[HandoutCell], question: WrittenQuestion) -> _Part:
    own = cells[question.first_cell : question.end_cell]
    placeholders = _keys(given for given in own if given.role is Role.ANSWER)
    prompt = _keys(given for given in own if given.role is not Role.ANSWER)
    return _Part(question, tuple(filter(None, prompt)), frozenset(placeholders) - {""})


def _stretches(
    lines: Iterable[_Line], handout: _Handout
) -> Iterator[tuple[_Part | None, list[_Line]]]:
    """Cut the notebook at each prompt, and again at each copy of one."""
    current: _Part | None = None
    stretch: list[_Line] = []
    moved_on = False
    for line in lines:
        if line.landmark is not None:
            part = handout.part_at.get(line.landmark)
            if part and (part is not current or moved_on):
                yield current, stretch
                current, stretch = part, []
            moved_on = part is None
        stretch.append(line)
    yield current, stretch


def _next_part(lines: Sequence[_Line], question: WrittenQuestion) -> int:
    """Where the nearest later handout cell starts. Copies of other cells do not end an answer."""
    later = (
        (line.landmark, index)
        for index, line in enumerate(lines)
        if line.landmark is not None and line.landmark >= question.end_cell
    )
    return min(later, default=(0, len(lines)))[1]


def _answer(part: _Part, lines: Sequence[_Line] | None, elsewhere: str) -> Answer:
    if lines is None:
        return Answer(Place.LOST, elsewhere=elsewhere)
    if text := _markdown(_added(part, lines)):
        return Answer(Place.FOUND, text, elsewhere)
    if elsewhere or not part.placeholders <= {_key(line.text) for line in lines}:
        return Answer(Place.EMPTY, elsewhere=elsewhere)
    return Answer(Place.UNTOUCHED)


def _added(part: _Part, lines: Iterable[_Line]) -> Iterator[_Line]:
    for _, group in groupby(lines, key=lambda line: line.cell):
        cell = [(line, _key(line.text)) for line in group]
        # A `$$` or a fence is the prompt's only in a cell that has some of the prompt's words.
        is_prompt = any(key in part.prompt and _WORD.search(key) for _, key in cell)
        given = Counter(part.prompt if is_prompt else ())
        for line, key in cell:
            if given[key]:
                given[key] -= 1
            elif key not in part.placeholders and not _SEPARATOR.fullmatch(key):
                yield _without_prompt(part, line)


def _without_prompt(part: _Part, line: _Line) -> _Line:
    """Keep only what was typed on the end of a line of the prompt or placeholder."""
    key = _key(line.text)
    starts = (own for own in (*part.prompt, *part.placeholders) if key.startswith(own))
    given = max(starts, key=len, default="")
    if len(given) < SHORTEST_LANDMARK or (line.is_code and not _COMMENT.match(line.text)):
        return line
    rest = line.text.partition(given)[2].lstrip("*_").lstrip()
    return line._replace(text=f"# {rest}" if line.is_code else rest)


def _markdown(lines: Iterable[_Line]) -> str:
    blocks = (_block(list(own)) for _, own in groupby(lines, key=lambda line: line.cell))
    return "\n\n".join(dict.fromkeys(block for block in blocks if block))  # drops duplicate cells


def _block(lines: Sequence[_Line]) -> str:
    """One cell's additions. Comments are prose; code is fenced."""
    texts = [line.text.rstrip() for line in lines]
    if not any(map(_key, texts)):
        return ""
    if not lines[0].is_code:
        return "\n".join(texts).strip()
    if all(_COMMENT.match(text) for text in texts if text):
        return "\n".join(_COMMENT.sub("", text) for text in texts).strip()
    code = "\n".join(texts).strip("\n")
    if code.startswith(('"""', "'''")) and code.endswith(code[:3]):
        return code[3:-3].strip()
    fence = "``" + max(re.findall("`+", code), key=len, default="`")
    return f"{fence}\n{code}\n{fence}"
