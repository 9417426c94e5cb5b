"""What the judge and the sandbox say to each other, apart from sources and verdicts."""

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
