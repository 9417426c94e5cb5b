"""What can be asked of a judge."""

from dataclasses import dataclass

from autograder.model.submission import Work


@dataclass(frozen=True, slots=True)
class Task:
    work: Work
    only: tuple[str, ...] = ()  # judge just these questions; empty means all
    traced: bool = False  # keep each case's `staff_trace`
    watched: bool = False  # for the solution, at build time: fill in `Trace.watched`
    second_chances: bool = True
    early: bool = False  # fill in `Result.early`


@dataclass(frozen=True, slots=True)
class Variant:
    """The solved notebook with one question answered another way."""

    question: str
    name: str
    work: Work
    hint: str = ""  # a mistake has one; a right alternative has none
