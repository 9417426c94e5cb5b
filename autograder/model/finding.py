"""What the search found out about a wrong answer, and what staff decided about its group.

Students may see every field except those whose names start with `staff_`.
"""

from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction


@dataclass(frozen=True, slots=True)
class Spot:
    """One line of the student's own notebook."""

    cell: int  # from 1, counting cells of every kind
    line: int  # within the cell
    code: str


@dataclass(frozen=True, slots=True)
class Findings:
    """For one question. A search that found nothing leaves every field empty."""

    place: str = ""  # a sentence that says where a change makes every case pass
    spots: tuple[Spot, ...] = ()  # the lines that it names
    pattern: str = ""  # a sentence that holds for every wrong output
    mistake: str = ""  # the name of the known mistake that an unsealed answer behaves like
    hint: str = ""  # that mistake's
    staff_change: str = ""  # the verified change, as a diff
    staff_summary: str = ""  # that change in a few words, without the student's variable names


@dataclass(frozen=True, slots=True)
class Credit:
    """A comment, partial credit or both, given to everyone in a group of wrong answers."""

    points: Fraction | None  # the question's score is at least this
    comment: str  # shown to the student
    by: str
    at: datetime
