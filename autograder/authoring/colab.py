"""The handout's word on Colab, where a notebook starts with no files beside it."""

from dataclasses import replace

from autograder.authoring.sources import Sources
from autograder.model.course import HEADING_ID, HandoutCell, Role
from autograder.model.submission import Cell, CellKind

NOTE = (
    "*In Colab, upload `student.zip` in the Files pane, run "
    "`!unzip -n student.zip && pip install -q -r requirements.txt` in a new cell, and restart the "
    "session. To hand in, use File > Download > Download .ipynb.*"
)


def with_colab_note(sources: Sources) -> Sources:
    """It ends the first text that is no question's, or else the notebook, so no cell moves."""
    cells, nodes = [*sources.cells], [*sources.handout["cells"]]
    if not sources.for_students or any("Colab" in each.cell.source for each in cells):
        return sources
    index = next((index for index, each in enumerate(cells) if _is_free_text(each)), len(cells))
    if index == len(cells):
        cells.append(HandoutCell(Cell(CellKind.MARKDOWN, "")))
        nodes.append({"cell_type": "markdown", "id": "colab", "metadata": {}, "source": ""})
    cell = cells[index].cell
    cells[index] = replace(cells[index], cell=replace(cell, source=_noted(cell.source)))
    nodes[index] = nodes[index] | {"source": _noted(nodes[index]["source"])}
    return replace(sources, cells=tuple(cells), handout=sources.handout | {"cells": nodes})


def _is_free_text(given: HandoutCell) -> bool:
    is_text = given.cell.kind is CellKind.MARKDOWN and given.cell.grade_id != HEADING_ID
    return is_text and given.role is not Role.ANSWER and not given.question


def _noted(text: str) -> str:
    return f"{text.rstrip()}\n\n{NOTE}".lstrip("\n")
