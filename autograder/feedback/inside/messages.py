"""What the judge and the sandbox say to each other."""

from enum import StrEnum, auto
from typing import NamedTuple

from autograder.model.course import Case


class Setup(NamedTuple):
    """A right answer is a list of sources to run in order."""

    cases: tuple[Case, ...]
    functions: tuple[str, ...]
    variables: tuple[str, ...]
    solutions: list[tuple[str, ...]]  # the reference, then the alternatives
    classmates: list[tuple[str, ...]]
    seed: int | None


class Failures(NamedTuple):
    cases: tuple[int, ...] = ()
    distance: int = 0  # of its results on further inputs from the reference's

    def __bool__(self) -> bool:
        return bool(self.cases or self.distance)

    def share_of(self, before: "Failures") -> float:
        """About how much is left to mend, from 0 to 1. It is more if a case has newly failed."""
        cases = len(self.cases) / (len(before.cases) or 1)
        distance = min(self.distance / before.distance, 1.5) if before.distance else cases
        return (cases + distance) / 2 + (not {*self.cases} <= {*before.cases}) / 2


class Relation(StrEnum):
    """How wrong outputs stand to the right ones. search/sentences.py says what each means."""

    NOTHING = auto()
    ALWAYS_NOTHING = auto()
    CONSTANT = auto()
    EMPTY = auto()
    SIGN = auto()
    PERCENT = auto()
    FRACTION = auto()
    LARGER = auto()
    SMALLER = auto()
    GROWS = auto()
    SHRINKS = auto()
    ABOVE = auto()
    BELOW = auto()
    ROUNDED = auto()
    UNROUNDED = auto()
    CLOSE = auto()
    SWAPPED = auto()
    ORDER = auto()
    MISSPELT_KEY = auto()
    MISSING_KEY = auto()
    PART = auto()
    LAST_ONLY = auto()
    FIRST_ONLY = auto()
    WITHOUT_LAST = auto()
    WITHOUT_FIRST = auto()


class Pattern(NamedTuple):
    relation: Relation
    part: int | str | None = None  # the one position or key of the result that it is about
    argument: int = 0  # the position of the argument that it is about
    name: str = ""  # of the function or variable
