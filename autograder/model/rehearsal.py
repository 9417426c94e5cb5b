"""What the build learns by running one of the staff's notebooks from top to bottom."""

from dataclasses import dataclass
from fractions import Fraction

from autograder.model.result import CodeError

RECORD = ".triage-record"  # a file in which the notebook may leave text for the build


@dataclass(frozen=True, slots=True)
class Trouble:
    error: CodeError
    obstacle: str  # see sandbox/obstacles.py
    uses: frozenset[str]  # the names that the statement seems to depend on
    own_files: tuple[str, ...]  # the course's files that its cell opened
    earlier_files: tuple[str, ...]  # those opened by the cells that it depends on


@dataclass(frozen=True, slots=True)
class Rehearsal:
    troubles: tuple[Trouble, ...] = ()
    obstacles: tuple[str, ...] = ()  # all that its statements and public cases met
    hidden_obstacles: tuple[str, ...] = ()  # those that hidden cases met
    written: tuple[str, ...] = ()  # files
    earned: Fraction = Fraction(0)
    statement_seconds: float = 0  # of the slowest
    notebook_seconds: float = 0
    case_seconds: float = 0
    record: str = ""
