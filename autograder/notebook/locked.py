"""Finding nbgrader's cells in a submission, and putting back those that must not change.

A cell is known by its grade_id. Some editors lose that, so an unchanged text serves as well.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from autograder.model.course import HEADING_ID, HandoutCell, Role
from autograder.model.submission import Cell


@dataclass(frozen=True, slots=True)
class Matched:
    cells: tuple[Cell, ...]  # one for each of the submission's
    tests: dict[int, HandoutCell] = field(default_factory=dict)  # by cell number
    # Test cells that are gone, by the number of the cell before which they are put back.
    missing: dict[int, list[HandoutCell]] = field(default_factory=dict)


class Matcher:
    def __init__(self, handout: Sequence[HandoutCell]) -> None:
        self._named = [
            [handout[index] for index in span if handout[index].cell.grade_id]
            for span in notebook_spans([each.cell for each in handout])
        ]

    def match(self, cells: tuple[Cell, ...]) -> Matched:
        if not any(self._named):
            return Matched(cells)
        restored, result = [*cells], Matched(cells)
        spans = [*notebook_spans(cells)] if self._named[1:] else [range(len(cells))]
        # Notebooks come joined under their headings, unless one file holds them all.
        named = self._named
        if len(spans) != len(named):
            spans, named = [range(len(cells))], [[each for own in named for each in own]]
        for span, own in zip(spans, named, strict=True):
            found = _find(own, cells, span)
            following = span.stop
            for position, given in reversed([*enumerate(own)]):
                if (index := found.get(position)) is None:
                    if given.role is Role.TEST:
                        result.missing.setdefault(following + 1, []).insert(0, given)
                    continue
                restored[index] = _as_handed_out(cells[index], given)
                if given.role is Role.TEST:
                    result.tests[index + 1] = given
                following = index
        return replace(result, cells=tuple(restored))


def notebook_spans(cells: Sequence[Cell]) -> Iterator[range]:
    """The cells of each of the notebooks that these were joined from, without the headings."""
    headings = [index for index, cell in enumerate(cells) if cell.grade_id == HEADING_ID] or [-1]
    for start, end in zip(headings, [*headings[1:], len(cells)], strict=True):
        yield range(start + 1, end)


def _find(own: Sequence[HandoutCell], cells: Sequence[Cell], span: range) -> dict[int, int]:
    """The index in `cells` of each of `own` that is there."""
    by_id: dict[str, list[int]] = {}
    by_text: dict[str, list[int]] = {}
    for index in span:
        by_id.setdefault(cells[index].grade_id, []).append(index)
        by_text.setdefault(cells[index].source.strip(), []).append(index)
    found = {}
    for position, given in enumerate(own):
        if copies := by_id.get(given.cell.grade_id):
            # Copying a cell copies its id. A changed copy may hold the student's own work.
            alike = [index for index in copies if _is_alike(cells[index], given)]
            found[position] = (alike or copies)[-1]
    taken = {*found.values()}
    lost = {p: given.cell.source.strip() for p, given in enumerate(own) if p not in found}
    counts = Counter(lost.values())
    for position, text in lost.items():
        free = [index for index in by_text.get(text, ()) if index not in taken]
        # Cells with the same text are told apart by their order, which needs all of them.
        if text and free and (len(free) == counts[text] or counts[text] == 1):
            found[position] = free[0] if counts[text] > 1 else free[-1]
            taken.add(found[position])
            counts[text] -= 1
    return found


def _is_alike(cell: Cell, given: HandoutCell) -> bool:
    is_unchanged = cell.source.strip() == given.cell.source.strip()
    return cell.kind is given.cell.kind and (is_unchanged or not given.locked)


def _as_handed_out(cell: Cell, given: HandoutCell) -> Cell:
    if given.locked and cell.source != given.cell.source:
        return given.cell
    return replace(cell, kind=given.cell.kind)
