"""What happened to each statement of a submission, over all the times that it was run."""

from dataclasses import dataclass, field, replace

from autograder.model.result import CodeError
from autograder.notebook.statements import file_name
from autograder.notebook.steps import Run, Steps, runs
from autograder.sandbox.faults import Fault, Stopped, printable


@dataclass(slots=True)
class RunLog:
    faults: dict[Run, Fault] = field(default_factory=dict)
    obstacles: dict[Run, list[str]] = field(default_factory=dict)  # that its own code handled
    stopped: dict[Run, Stopped] = field(default_factory=dict)  # left out from then on
    dropped: dict[Run, None] = field(default_factory=dict)  # never run, as time had run out
    seconds: dict[Run, float] = field(default_factory=dict)  # that its first run took
    total_seconds: float = 0

    def copy(self) -> "RunLog":
        parts = ("faults", "obstacles", "stopped", "dropped", "seconds")
        return replace(self, **{name: getattr(self, name).copy() for name in parts})

    def error_at(self, step: Run, steps: Steps) -> CodeError | None:
        if step in self.stopped:
            return place(f"Stopped: it {self.stopped[step].reason}.", step)
        if step in self.faults:
            return locate(self.faults[step], steps, step)
        is_unread = step.statement.error and step.statement.index is None
        return place(step.statement.error, step) if is_unread else None


def locate(fault: Fault, steps: Steps, running: Run | None = None) -> CodeError:
    """Turn a frame that the sandbox named into a cell and a line of the submission."""
    starts = (step for step in reversed(runs(steps)) if step.is_first)
    for step in [running, *starts] if fault.file else ():
        if step and file_name(step.cell.text) == fault.file:
            return place(str(fault), step, fault.line)
    return place(str(fault), running) if running else CodeError(printable(str(fault)))


def place(message: str, step: Run, line: int | None = None) -> CodeError:
    lines, line = step.cell.text.split("\n"), line or step.statement.line
    line = min(max(line, 1), len(lines))
    return CodeError(printable(message), step.cell.number, line, lines[line - 1].strip()[:200])
