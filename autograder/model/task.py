"""What can be asked of a judge."""

from dataclasses import dataclass, field

from autograder.model.submission import Work


@dataclass(frozen=True, slots=True)
class Solution:
    """Some code that answers one question."""

    setup: str  # the imports and constants that it uses
    parts: tuple[str, ...]  # each function, or cell, that it is made of


@dataclass(frozen=True, slots=True)
class Search:
    """A search of one lost question for hints, with the right answers that it may draw on."""

    question: str
    solutions: tuple[Solution, ...] = ()  # the reference, then the catalogue's alternatives
    classmates: tuple[Solution, ...] = ()
    mistakes: dict[str, Solution] = field(default_factory=dict)  # to compare its outputs with


@dataclass(frozen=True, slots=True)
class Task:
    work: Work
    only: tuple[str, ...] = ()  # judge just these questions; empty means all
    traced: bool = False  # keep each case's `staff_trace`
    watched: bool = False  # for the solution, at build time: fill in `Trace.watched`
    second_chances: bool = True
    early: bool = False  # fill in `Result.early`
    search: Search | None = None  # judge nothing, and fill in `Result.findings`


@dataclass(frozen=True, slots=True)
class Variant:
    """The solved notebook with one question answered another way."""

    question: str
    name: str
    work: Work
    hint: str = ""  # a mistake has one; a right alternative has none
