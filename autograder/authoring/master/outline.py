"""The master's cells, each with the question and the block that it lies in."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import yaml

from autograder import otter_adapter
from autograder.authoring.lint_errors import Leak
from autograder.authoring.master.markers import BLOCK_MARKERS, resembles
from autograder.errors import CourseError
from autograder.otter_adapter import Node

MAX_MASTER_MB = 100
QUESTION_NAME = re.compile(r"\w[\w .()+-]{0,99}")  # it must be able to name a file too


@dataclass(frozen=True, slots=True)
class Part:
    """A cell of the master, or one ```otter block in a cell."""

    where: str
    cell: Node
    marker: str = ""  # such as "begin question"
    question: str = ""
    block: str = ""  # the innermost: "question", "prompt", "solution" or "tests"

    @property
    def source(self) -> str:
        return str(self.cell.source)

    @property
    def kind(self) -> str:
        return str(self.cell.cell_type)

    def error(self, problem: str, remedy: str) -> CourseError:
        return CourseError(self.where, problem, remedy)

    def leak(self, problem: str, remedy: str) -> Leak:
        return Leak.of(self.error(problem, remedy), self.question)

    def settings(self) -> dict[str, Any]:
        return read_settings(self.source, self.where)


def read_settings(text: str | bytes, where: str) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(text) or {}
    except yaml.YAMLError, ValueError, RecursionError:
        settings = None
    if not isinstance(settings, dict):
        raise CourseError(
            where,
            "These settings are not YAML.",
            "Write `key: value` lines, with quotes around text that holds a colon.",
        )
    return {str(key): value for key, value in settings.items()}


def read_notebook(master: Path) -> Node:
    remedy = "Give a Python notebook in Otter Assign's format as `master`."
    if master.stat().st_size > MAX_MASTER_MB * 2**20:
        raise CourseError(master.name, f"It is over {MAX_MASTER_MB} MB.", "Clear its outputs.")
    try:
        notebook = nbformat.v4.to_notebook_json(json.loads(master.read_bytes()))  # type: ignore[no-untyped-call]
        for cell in notebook.cells:
            cell.source = cell.source.replace("\r\n", "\n")
            if cell.cell_type == "code":
                cell.setdefault("outputs", [])
        language = notebook.metadata.get("kernelspec", {}).get("language", "python").lower()
    except (ValueError, AttributeError, KeyError, TypeError, RecursionError) as error:
        raise CourseError(master.name, f"This is not a notebook ({error}).", remedy) from None
    if language != "python":
        raise CourseError(master.name, f"Its language is {language}.", remedy)
    return notebook


def outline(notebook: Node, name: str) -> list[Part]:
    """Stops unless every block is opened and closed as otter requires."""
    parts: list[Part] = []
    opened: list[Part] = []
    for part in _parts(notebook, name):
        edge, _, block = part.marker.partition(" ")
        if edge == "begin":
            opened.append(_begin(part, block, opened))
        inside = (opened[-1].question, opened[-1].block) if opened else ()
        if edge == "end":
            _end(part, block, opened)
        if part.marker != "ignore":
            parts.append(Part(part.where, part.cell, part.marker, *inside))
    if opened:
        raise _unclosed(opened[-1])
    return parts


def _parts(notebook: Node, name: str) -> Iterator[Part]:
    for number, whole in enumerate(notebook.cells, 1):
        where = f"{name}, cell {number}"
        try:
            cells = otter_adapter.unfence(whole)
        except ValueError as error:
            raise CourseError(where, str(error), "End it with a line of ```.") from None
        yield from (Part(where, cell, otter_adapter.marker_of(cell)) for cell in cells)


def false_markers(notebook: Node, name: str) -> Iterator[CourseError]:
    return (lint_error for part in _parts(notebook, name) for lint_error in _false_markers(part))


def _false_markers(part: Part) -> Iterator[CourseError]:
    lines = [line.strip() for line in part.source.split("\n") if line.strip(" `")] or [""]
    if part.marker == "ignore":
        if not re.fullmatch(r"(?i)#+\s*ignore(\s+this)?(\s+cell)?\W*", lines[0]):
            yield part.error(
                f"otter drops this cell, because it starts `{lines[0]}`.",
                "Reword that line, or make it just `# IGNORE` to drop the cell on purpose.",
            )
    elif not part.marker and (meant := resembles(lines[0], BLOCK_MARKERS)):
        # These two also mark lines inside a code cell, and a heading may use any of the words.
        marks_lines = part.kind == "code" and meant.endswith(("SOLUTION", "PROMPT"))
        heading = part.kind != "raw" and not lines[0].isupper()
        if not heading and not (marks_lines and len(lines) > 1):
            yield (part.error if part.kind == "code" else part.leak)(
                f"otter does not take `{lines[0]}` here for a marker.",
                f"Make this a raw cell whose first line is `# {meant}`.",
            )


def _begin(part: Part, block: str, opened: list[Part]) -> Part:
    depth = 0 if block == "question" else 1
    if len(opened) > depth:
        raise _unclosed(opened[-1])
    if len(opened) < depth:
        raise part.error(
            f"This {block} block is outside any question.",
            "Move it between `# BEGIN QUESTION` and `# END QUESTION`.",
        )
    name = opened[0].question if opened else part.settings().get("name")
    if not isinstance(name, str) or not QUESTION_NAME.fullmatch(name):
        raise part.error(
            "This question needs a name that can also name a file.", "Add a line like `name: q1`."
        )
    return Part(part.where, part.cell, part.marker, name, block)


def _end(part: Part, block: str, opened: list[Part]) -> None:
    if block not in (begun.block for begun in opened):
        raise part.error(
            f"This ends a {block} block that never began.",
            f"Add a raw cell `# BEGIN {block.upper()}` where it starts.",
        )
    if opened[-1].block != block:
        raise _unclosed(opened[-1])
    opened.pop()


def _unclosed(begun: Part) -> CourseError:
    return begun.error(
        f"This {begun.block} block is never closed.",
        f"Add a raw cell `# END {begun.block.upper()}` where it ends.",
    )
