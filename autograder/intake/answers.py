"""Find a notebook's written answers by content, since cell tags and ids get lost and copied.

A line that occurs in just one handout cell is a landmark. An answer is whatever the student added
between a landmark of its question and the first landmark of the next part. Working on lines makes
the cells' borders irrelevant, so a script export reads the same as a notebook. A cell that still
has nbgrader's id for it is a landmark as a whole.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from autograder.model.course import Course, HandoutCell, Role, WrittenQuestion
from autograder.model.submission import Cell, CellKind
from autograder.notebook.locked import notebook_spans

DECORATION = " \t#*_\"'"  # what emphasis, or an export to a script, puts around a line
SHORTEST_LANDMARK = 8  # characters; anyone may write `else:`
EDGE = 32  # an edited line of a prompt is still known by this many characters at either end
FEWEST_STRAY_WORDS = 5  # away from any prompt, fewer words are only a name or a label

_SEPARATOR = re.compile(r"In ?\[[ \d*]*\]:|%%( .*)?|<!-- (BEGIN|END) QUESTION -->")
PICTURE = re.compile(r"!\[[^\[\]]*\]\([^()]*\)|<img\b[^<>]*>")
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
class Part:
    """What one cell adds to an answer. With no source, it adds only its outputs."""

    cell: int
    kind: CellKind  # comments that stand alone in a code cell are Markdown
    source: str
    lines: frozenset[int] | None = None  # of the cell, if it is not shown whole


@dataclass(frozen=True, slots=True)
class Answer:
    place: Place
    text: str = ""  # Markdown
    elsewhere: str = ""  # prose that the student added under no prompt
    # Where those two are in the notebook. They are not stored.
    parts: tuple[Part, ...] = field(default=(), compare=False)
    other_parts: tuple[Part, ...] = field(default=(), compare=False)


class _Line(NamedTuple):
    text: str
    cell: int
    number: int  # within the cell
    is_code: bool
    landmark: int | None  # the handout cell that it comes from


@dataclass(frozen=True, slots=True)
class _Asked:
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
    for asked, lines in _stretches(handout.locate(cells), handout):
        end = 0
        if asked:
            end = _next_part(lines, asked.question)
            under.setdefault(asked.question.name, []).extend(lines[:end])
        outside += lines[end:]
    stray = _parts(handout.stray_prose(outside))
    elsewhere = _markdown(stray)
    if len(_WORD.findall(elsewhere)) < FEWEST_STRAY_WORDS and not PICTURE.search(elsewhere):
        elsewhere, stray = "", ()
    lost = Answer(Place.LOST, elsewhere=elsewhere, other_parts=stray)
    return {
        name: _answer(asked, under[name], cells, lost) if name in under else lost
        for name, asked in handout.asked.items()
    }


def _key(line: str) -> str:
    return line.strip(DECORATION)


def _keys(cells: Iterable[HandoutCell]) -> list[str]:
    return [_key(line) for given in cells for line in given.cell.source.split("\n")]


def _edges(key: str) -> tuple[str, ...]:
    return (key[:EDGE], key[-EDGE:]) if len(key) > EDGE else ()


class _Handout:
    def __init__(self, cells: Sequence[HandoutCell], written: Sequence[WrittenQuestion]) -> None:
        self.asked = {question.name: _asked(cells, question) for question in written}
        self.asked_at = {
            position: self.asked[question.name]
            for question in written
            for position in range(question.first_cell, question.end_cell)
        }
        self.lines = frozenset(_keys(cells))
        self.exercises = {at for at, given in enumerate(cells) if given.question} - {*self.asked_at}
        self.named = {name: at for at, name in _ids([given.cell for given in cells]).items()}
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
                if position in self.asked_at and given.role is Role.ANSWER:
                    continue  # a placeholder says nothing of where the prompt went
                self.landmarks[key] = self.whole[given.cell.source] = position
                if position in self.asked_at:
                    self.edges |= {e: position for e in _edges(key) if edge_counts[e] == 1}

    def _find_repeated_prompts(self, cells: Sequence[HandoutCell]) -> None:
        """Several questions may ask only "Explain your result." Their order tells them apart."""
        marked = set(self.landmarks.values())
        for asked in self.asked.values():
            first, end = asked.question.first_cell, asked.question.end_cell
            if marked.isdisjoint(range(first, end)):
                keys = (k for k in _keys(cells[first:end]) if k and not _SEPARATOR.fullmatch(k))
                if key := next(keys, ""):
                    self.repeated_prompts.setdefault(key, []).append(first)

    def locate(self, cells: Sequence[Cell]) -> Iterator[_Line]:
        latest, ids = -1, _ids(cells)
        for number, cell in enumerate(cells):
            is_code = cell.kind is CellKind.CODE
            whole = self.whole.get(cell.source)
            if whole is not None and _can_be(_key(cell.source), whole, latest):
                latest = whole
                yield _Line("", number, 0, is_code, latest)
                continue
            named = self.named.get(ids[number]) if number in ids else None
            for at, text in enumerate(cell.source.split("\n")):
                landmark = self._landmark(_key(text), latest) if named is None else named
                latest = latest if landmark is None else landmark
                yield _Line(text, number, at, is_code, landmark)

    def _landmark(self, key: str, latest: int) -> int | None:
        if key in self.landmarks:
            return self.landmarks[key] if _can_be(key, self.landmarks[key], latest) else None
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


def _ids(cells: Sequence[Cell]) -> dict[int, tuple[int, str]]:
    """nbgrader's id of each cell that has one. It is unique only within its own notebook."""
    return {
        at: (notebook, cells[at].grade_id)
        for notebook, span in enumerate(notebook_spans(cells))
        for at in span
        if cells[at].grade_id
    }


def _can_be(text: str, position: int, latest: int) -> bool:
    """Jupyter names every pasted picture alike, so one is the handout's only in its very place."""
    return position == latest + 1 or not PICTURE.fullmatch(text)


def _asked(cells: Sequence[HandoutCell], question: WrittenQuestion) -> _Asked:
    own = cells[question.first_cell : question.end_cell]
    placeholders = _keys(given for given in own if given.role is Role.ANSWER)
    prompt = _keys(given for given in own if given.role is not Role.ANSWER)
    return _Asked(question, tuple(filter(None, prompt)), frozenset(placeholders) - {""})


def _stretches(
    lines: Iterable[_Line], handout: _Handout
) -> Iterator[tuple[_Asked | None, list[_Line]]]:
    """Cut the notebook at each prompt, and again at each copy of one."""
    current: _Asked | None = None
    stretch: list[_Line] = []
    moved_on = False
    for line in lines:
        if line.landmark is not None:
            asked = handout.asked_at.get(line.landmark)
            if asked and (asked is not current or moved_on):
                yield current, stretch
                current, stretch = asked, []
            moved_on = asked is None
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


def _answer(asked: _Asked, lines: Sequence[_Line], cells: Sequence[Cell], base: Answer) -> Answer:
    """`base` holds what was written elsewhere."""
    added = _parts(_added(asked, lines))
    if added:
        parts = tuple(_as_seen(asked, lines, added, cells))
        return replace(base, place=Place.FOUND, text=_markdown(added), parts=parts)
    if base.elsewhere or not asked.placeholders <= {_key(line.text) for line in lines}:
        return replace(base, place=Place.EMPTY)
    return Answer(Place.UNTOUCHED)


def _as_seen(
    asked: _Asked, lines: Sequence[_Line], added: Sequence[Part], cells: Sequence[Cell]
) -> Iterator[Part]:
    """The additions in their setting: the stub or table that was filled in, and every output."""
    by_cell = {part.cell: part for part in added}
    for number, group in groupby(lines, key=lambda line: line.cell):
        own, cell, part = list(group), cells[number], by_cell.get(number)
        if part is None:
            yield Part(number, cell.kind, "")
            continue
        has_no_prompt = cell.grade_id or all(line.landmark is None for line in own)
        is_alone = has_no_prompt and len(own) > cell.source.count("\n")
        has_setting = cell.kind is CellKind.CODE or len(asked.placeholders) > 1
        is_whole = is_alone and has_setting and part.kind is cell.kind
        yield Part(number, cell.kind, cell.source) if is_whole else part


def _added(asked: _Asked, lines: Iterable[_Line]) -> Iterator[_Line]:
    for _, group in groupby(lines, key=lambda line: line.cell):
        cell = [(line, _key(line.text)) for line in group]
        # A `$$` or a fence is the prompt's only in a cell that has some of the prompt's words.
        words = (PICTURE.sub("", key) for _, key in cell if key in asked.prompt)
        given = Counter(asked.prompt if any(map(_WORD.search, words)) else ())
        for line, key in cell:
            if given[key]:
                given[key] -= 1
            elif key not in asked.placeholders and not _SEPARATOR.fullmatch(key):
                yield _without_prompt(asked, line)


def _without_prompt(asked: _Asked, line: _Line) -> _Line:
    """Keep only what was typed on the end of a line of the prompt or placeholder."""
    key = _key(line.text)
    starts = (own for own in (*asked.prompt, *asked.placeholders) if key.startswith(own))
    given = max(starts, key=len, default="")
    is_statement = line.is_code and not _COMMENT.match(line.text)
    if len(given) < SHORTEST_LANDMARK or is_statement or PICTURE.fullmatch(given):
        return line
    rest = line.text.partition(given)[2].lstrip("*_").lstrip()
    return line._replace(text=f"# {rest}" if line.is_code else rest)


def _parts(lines: Iterable[_Line]) -> tuple[Part, ...]:
    parts = (_part(list(own)) for _, own in groupby(lines, key=lambda line: line.cell))
    return tuple(part for part in parts if part.source)


def _part(lines: Sequence[_Line]) -> Part:
    """One cell's additions. Comments that stand alone are prose."""
    part = Part(lines[0].cell, CellKind.MARKDOWN, "", frozenset(line.number for line in lines))
    texts = [line.text for line in lines]
    if not any(map(_key, texts)):
        return part
    if not lines[0].is_code:
        return replace(part, source="\n".join(texts).strip())
    if all(_COMMENT.match(text) for text in texts if text.strip()):
        return replace(part, source="\n".join(_COMMENT.sub("", text) for text in texts).strip())
    code = "\n".join(map(str.rstrip, texts)).strip("\n")
    if code.startswith(('"""', "'''")) and code.endswith(code[:3]):
        return replace(part, source=code[3:-3].strip())
    return replace(part, kind=CellKind.CODE, source=code)


def _markdown(parts: Iterable[Part]) -> str:
    """A duplicated cell counts once."""
    blocks = (_fenced(p.source) if p.kind is CellKind.CODE else p.source for p in parts)
    return "\n\n".join(dict.fromkeys(blocks))


def _fenced(code: str) -> str:
    fence = "``" + max(re.findall("`+", code), key=len, default="`")
    return f"{fence}\n{code}\n{fence}"
