"""Outputs for the model answers of a solved notebook that was saved without any."""

import json
import re
from dataclasses import replace
from typing import Any

from autograder.authoring.draft import Draft
from autograder.authoring.master.markers import without_markers
from autograder.model.rehearsal import RECORD
from autograder.model.submission import Cell, CellKind
from autograder.model.task import Task
from autograder.workers.pool import Pool
from autograder.workers.protocol import Request

# The sandbox's shell drops what is displayed. This first cell keeps it, as a notebook stores it.
_RECORDER = f"""
def _record_outputs(shell):
    import base64, json, os, sys

    path, outputs, write = os.path.abspath({RECORD!r}), [], sys.stdout.write

    def show(data, metadata=None, **_):
        outputs.append(dict(output_type="display_data", data=data, metadata=metadata or {{}}))

    def printed(text):
        outputs.append(dict(output_type="stream", name="stdout", text=text))
        return write(text)

    def as_text(value):
        return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)

    def save(result):
        with open(path, "a", encoding="utf-8") as file:
            file.write(json.dumps([result.info.raw_cell, outputs], default=as_text) + "\\n")
        outputs.clear()

    shell.display_pub.publish = shell.displayhook.write_format_data = show
    sys.stdout.write = printed
    shell.events.register("post_run_cell", save)

_record_outputs(get_ipython())
"""


def with_model_outputs(draft: Draft, pool: Pool) -> Draft:
    """Run the solution, if a marker would otherwise see a model answer's code and not its plot."""
    solution, solved = draft.sources.solution, draft.key.solved
    models = _essence(
        "\n".join(q.model_answer for q in draft.course.written if "```" in q.model_answer)
    )
    if not (solution and solved and models):
        return draft
    cells = [dict(cell) for cell in solution["cells"]]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    wanted = [cell for cell in code if (own := _essence(cell["source"])) and own in models]
    if not wanted or any(cell.get("outputs") for cell in wanted):
        return draft
    work = solved.work()
    work = replace(work, cells=(Cell(CellKind.CODE, _RECORDER), *work.cells))
    record = pool.ask(Request(rehearse=Task(work))).rehearsal.record
    outputs: dict[str, Any] = {}
    for line in record.split("\n")[:-1]:  # a record that was cut short ends in half a line
        source, shown = json.loads(line)
        outputs[_essence(source)] = shown
    for cell in wanted:
        cell["outputs"] = outputs.get(_essence(cell["source"]), [])
    return replace(draft, sources=replace(draft.sources, solution={**solution, "cells": cells}))


def _essence(source: str) -> str:
    """What is the same in the master, the solved notebook and the model answer."""
    return "".join(re.sub("#.*", "", without_markers(source)).split())
