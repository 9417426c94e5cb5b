"""The steps that a run of a notebook is made of. Each is equal only to itself."""

from dataclasses import dataclass

from autograder.model.course import Question
from autograder.notebook.statements import Statement


@dataclass(frozen=True, slots=True, eq=False)
class CodeCell:
    number: int | None  # among all the submission's cells; None for code from elsewhere
    text: str
    python: str
    count: int = 0  # its In[] number in Jupyter
    ran_cleanly: bool = False  # as far as its saved outputs show
    is_test: bool = False  # one of nbgrader's test cells


@dataclass(frozen=True, slots=True, eq=False)
class Run:
    """One statement."""

    cell: CodeCell
    statement: Statement
    is_first: bool  # in its cell
    is_last: bool
    after_reference: bool = False

    @property
    def is_assertion(self) -> bool:
        """It runs only for its effect on later cells. If it fails, its own question says so."""
        return self.cell.is_test and not self.statement.binds


@dataclass(frozen=True, slots=True, eq=False)
class Seed:
    """otter's seed is set."""


@dataclass(frozen=True, slots=True, eq=False)
class Restart:
    """The next of an assignment's notebooks starts, in a new interpreter."""


@dataclass(frozen=True, slots=True, eq=False)
class PutIn:
    """The names that a question tests get the reference's values."""

    question: Question
    with_variables: bool


Step = Run | Seed | Restart | PutIn
Steps = tuple[Step, ...]


def in_last_notebook(steps: Steps) -> Steps:
    restarts = [index for index, step in enumerate(steps, start=1) if isinstance(step, Restart)]
    return steps[max(restarts, default=0) :]


def runs(steps: Steps) -> list[Run]:
    return [step for step in steps if isinstance(step, Run)]


def statements(steps: Steps) -> list[Statement]:
    return [step.statement for step in runs(steps)]
