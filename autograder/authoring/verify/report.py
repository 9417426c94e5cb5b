"""What `triage verify` found."""

from dataclasses import dataclass

from autograder.authoring.verify.mutations import Mutant
from autograder.model.course import Question


@dataclass(frozen=True, slots=True)
class Tally:
    good: int = 0
    tried: int = 0

    def __str__(self) -> str:
        return f"{self.good}/{self.tried}" if self.tried else "-"


@dataclass(frozen=True, slots=True)
class Row:
    question: Question
    alternatives: Tally  # earn full marks, under every seed and data set
    mistakes: Tally  # lose points here only and get their own hint, likewise
    cheats: Tally  # earn no hidden points
    mutants: Tally  # lose points
    survivors: tuple[Mutant, ...]


@dataclass(frozen=True, slots=True)
class Report:
    rows: tuple[Row, ...]
    solved: bool  # whether there was a reference to try
    settings: tuple[str, ...]  # the seeds and data sets that were tried
    problems: tuple[str, ...]  # each needs a person
    notes: tuple[str, ...]
