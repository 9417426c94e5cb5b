"""What a sandbox's kernel is told, for each step."""

import io
import marshal
from collections.abc import Iterable
from typing import Any

import numpy as np

from autograder.model.course import Course
from autograder.notebook.steps import PutIn, Restart, Run, Seed, Step
from autograder.sandbox.channel import RpcChannel

Command = tuple[Any, ...]  # the name of one of Kernel's methods, and its arguments


def commands_for(step: Step, course: Course, *, skipped: bool = False) -> list[Command]:
    """Only the last is answered."""
    match step:
        case Run():
            return running(step, skipped=skipped)
        case PutIn(question, with_variables):
            values = question.reference_values if with_variables else {}
            return [("put_in", _packed(question.reference, question.reference_names, values))]
        case Restart():
            return [("finish",)]
        case Seed():
            seed = course.cell_seed
            return [] if seed is None else [("seed", seed, course.seed_variable)]


def running(step: Run, *, skipped: bool = False) -> list[Command]:
    """A statement that is `skipped` still starts or ends its cell."""
    cell = step.cell
    start = [("cell", _packed(cell.text, cell.python, cell.count))] if step.is_first else []
    return [*start, ("statement", None if skipped else step.statement.index, step.is_last)]


def recorded(commands: Iterable[Command]) -> bytes:
    """As a kernel would read them from the judge."""
    recording = io.BytesIO()
    channel = RpcChannel(recording)
    for command in commands:
        channel.send(*command)
    return recording.getvalue()


def _packed(*parts: Any) -> Any:
    """As an array, since a notebook's code may be larger than any other value can be."""
    return np.frombuffer(marshal.dumps(parts), np.uint8)
