"""Trying edits, cheapest first. An edit that mends some cases is built on with further edits."""

import ast
import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from autograder.feedback.inside.messages import Failures
from autograder.feedback.search.answer import Answer, Part
from autograder.feedback.search.borrowing import Borrower
from autograder.feedback.search.edits import MOST_CHANGED, Edit, editable, general_edits
from autograder.feedback.search.lines import (
    ADDED,
    MOVED,
    Line,
    Lines,
    deleted,
    end_of_block,
    likeness,
    parse,
    source_of,
)
from autograder.feedback.search.place import Program, changed_lines, could_be_place
from autograder.feedback.search.trials import Trials
from autograder.model.task import Search

_BATCH = 40  # candidates in one message to the sandbox
_MOST_EDITS = 4000  # of one program
_STEPS_TO_MAKE = 10  # about what making an edit costs, in the steps of the budget
_MOST_BUILT_ON = 30
_ALIKE_BUILT_ON = 2  # of those, how many may fail in just the same way
_GONE = ("", "pass")  # the text of a deleted line


@dataclass(slots=True)
class _Start:
    """A program that edits are applied to: the student's, or one that fails less."""

    program: Program
    failures: Failures
    cost: float = 0
    edits: int = 0
    waiting: list[tuple[float, int, Edit]] | None = None  # with each one's part; cheapest last
    mendable: list[list[int]] = field(default_factory=list)  # the failed cases that run each part


class Explorer:
    def __init__(self, answer: Answer, trials: Trials, right: Search) -> None:
        self._parts = parts = answer.parts
        self._names, self._trials = answer.names, trials
        self._helpful: set[tuple[int, Lines]] = set()  # edits that have mended something
        self._borrowers = [Borrower(part, right.solutions, right.classmates) for part in parts]
        self._original = tuple(part.lines for part in parts)
        self._tried: set[tuple[str, ...]] = set()

    def mended(self, failures: Failures) -> Iterator[Program]:
        """Programs that pass everything and still rest on the student's code, within the budget."""
        order, built_on = count(), list[Failures]()
        queue = [(0.0, next(order), _Start(self._original, failures))]
        while queue and self._trials.has_budget:
            start = heapq.heappop(queue)[2]
            if start.waiting is None:
                is_repeat = built_on.count(start.failures) >= _ALIKE_BUILT_ON
                if is_repeat or len(built_on) >= _MOST_BUILT_ON:
                    continue
                built_on.append(start.failures)
                start.waiting = self._edits_of(start)
            for cost, program, left in self._try_batch(start, start.waiting):
                if not left:
                    program = self._without_needless_edits(program)
                    if self._rests_on_own_code(program):
                        yield program
                elif start.edits + 1 < MOST_CHANGED:
                    # The more that an edit mends, the sooner it is built on.
                    cost = start.cost + cost / 4 + 0.1 + 2.6 * left.share_of(start.failures)
                    following = _Start(program, left, cost, start.edits + 1)
                    heapq.heappush(queue, (cost, next(order), following))
            if start.waiting:
                heapq.heappush(queue, (start.cost + start.waiting[-1][0], next(order), start))

    def _edits_of(self, start: _Start) -> list[tuple[float, int, Edit]]:
        """Only code that a failed case runs can be at fault."""
        runs = self._trials.look(_sources(start.program))[1]
        is_full = sum(map(changed_lines, start.program)) >= MOST_CHANGED
        found = []
        for index, (part, lines) in enumerate(zip(self._parts, start.program, strict=True)):
            ran = {case: run[index] for case, run in runs.items() if run[index]}
            start.mendable.append([*ran])
            if runs and not ran:
                continue
            for edit in (
                *general_edits(part, lines, self._names),
                *self._borrowers[index].edits(lines),
            ):
                if is_full and not all(line.edit for line in lines[edit.start : edit.start + 1]):
                    continue
                # What helped by itself is the likeliest other half of a pair.
                if start.edits and (index, edit.new) in self._helpful:
                    found.append((edit.cost / 4 - 1, index, edit))
                elif share := _share_run(edit, lines, [*ran.values()]):
                    found.append((edit.cost + (1 - share) / 2, index, edit))
        self._trials.spend(_STEPS_TO_MAKE * len(found))
        found.sort(key=lambda each: each[0])
        return found[:_MOST_EDITS][::-1]

    def _try_batch(
        self, start: _Start, waiting: list[tuple[float, int, Edit]]
    ) -> Iterator[tuple[float, Program, Failures]]:
        """Those of the next candidates that fail less than their start."""
        batch: list[tuple[Edit, Program, tuple[str, ...], int]] = []
        sources = _sources(start.program)
        while waiting and len(batch) < _BATCH:
            _, index, edit = waiting.pop()
            lines = edit.applied(start.program[index], start.edits + 1)
            changed = (*sources[:index], source_of(lines), *sources[index + 1 :])
            if changed not in self._tried:
                self._tried.add(changed)
                program = _with(start.program, index, lines)
                if could_be_place(self._parts, program):
                    batch.append((edit, program, changed, index))
        candidates = [(changed, start.mendable[index]) for _, _, changed, index in batch]
        verdicts = self._trials.attempt(candidates, start.failures)
        for (edit, program, _, index), left in zip(batch, verdicts, strict=True):
            if left is not None:
                self._helpful.add((index, edit.new))
                yield edit.cost, program, left

    def _passes(self, program: Program) -> bool:
        return self._trials.passes(_sources(program))

    def _without_needless_edits(self, program: Program) -> Program:
        """A later edit may do the work of an earlier one, whose line would then mislead."""
        numbers = sorted({line.edit for lines in program for line in lines if line.edit})
        for number in numbers[:-1]:
            undone = tuple(
                tuple(
                    old[line.origin] if line.edit == number else line
                    for line in lines
                    if line.edit != number or line.origin >= 0
                )
                for old, lines in zip(self._original, program, strict=True)
            )
            program = undone if self._passes(undone) else program
        # A borrowed block may also reword a line that was right.
        for index, old in enumerate(self._original):
            for position, line in enumerate(program[index]):
                is_reworded = line.edit and line.origin >= 0 and line.text not in _GONE
                if is_reworded and sum(map(changed_lines, program)) > 1:
                    lines = [*program[index]]
                    lines[position] = old[line.origin]
                    undone = _with(program, index, tuple(lines))
                    program = undone if self._passes(undone) else program
        return program

    def _rests_on_own_code(self, program: Program) -> bool:
        """New code that answers the question by itself shows nothing about the student's.

        So no new line may pass alone, and enough of the student's lines must remain when each
        statement that is not needed has been deleted.
        """
        for index, (part, old) in enumerate(zip(self._parts, self._original, strict=True)):
            lines = program[index]
            changed = (x for x in lines if x.edit and x.origin != MOVED and x.text not in _GONE)
            new = [
                line
                for line in changed
                if line.origin == ADDED or likeness(line.text, old[line.origin].text) < 0.5
            ]
            if not new:
                continue
            if any(self._passes(_with(program, index, each)) for each in _alone(part, new)):
                return False
            for start in reversed(editable(part, lines)):
                stop = end_of_block(lines, start)
                fewer = (*lines[:start], *deleted(lines[start:stop]), *lines[stop:])
                lines = fewer if self._passes(_with(program, index, fewer)) else lines
            kept = sum(
                not lines[i].edit and lines[i].text not in _GONE for i in editable(part, lines)
            )
            if kept <= len(new) or 4 * kept < part.size:
                return False
        return True


def _alone(part: Part, lines: Sequence[Line]) -> Iterator[Lines]:
    """For each of these lines that works out a value, a function that only returns it."""
    header = [line for line in part.lines if not line.depth]
    for line in lines if header[-1].keyword == "def" else ():
        if value := getattr(parse(line.text), "value", None):
            yield (*header, Line(1, f"return {ast.unparse(value)}"))


def _share_run(edit: Edit, lines: Lines, runs: Sequence[set[int]]) -> float:
    """The share of the failed cases that an edit could mend. Within a line, they must run it."""
    if not (runs and edit.stop - edit.start == len(edit.new) == 1):
        return 1
    old = lines[edit.start]
    if old.depth != edit.new[0].depth or old.keyword == "else":
        return 1
    return sum(edit.start in run for run in runs) / len(runs)


def _sources(program: Program) -> tuple[str, ...]:
    return tuple(map(source_of, program))


def _with(program: Program, index: int, lines: Lines) -> Program:
    return (*program[:index], lines, *program[index + 1 :])
