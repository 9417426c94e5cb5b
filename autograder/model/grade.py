"""Where a student stands: stored facts with the policy applied. Every output is made from this."""

from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction

from autograder.model.course import RubricItem
from autograder.model.result import Result
from autograder.model.submission import Receipt, Status, Student


@dataclass(frozen=True, slots=True)
class Mark:
    """A person's mark on the student's current answer to a written question."""

    points: Fraction
    by: str
    at: datetime
    items: tuple[RubricItem, ...] = ()
    comment: str = ""


@dataclass(frozen=True, slots=True)
class Override:
    points: Fraction
    reason: str  # shown to the student
    by: str
    at: datetime


@dataclass(frozen=True, slots=True)
class StudentGrade:
    student: Student
    status: Status
    scores: dict[str, Fraction | None]  # every question, autograded then written; None is unknown
    autograded: Fraction | None  # with overrides, before the late penalty
    total: Fraction | None  # after the late penalty; None until every score is known
    late_share: Fraction = Fraction(0)  # the share of the points that lateness takes off
    lateness: str = ""  # a sentence for the student; empty when on time
    reason: str = ""  # why the status is not `graded`, for the student
    receipt: Receipt | None = None  # of the attempt that counts
    chosen: str = ""  # the file that was graded
    notes: tuple[str, ...] = ()  # from intake, for the student
    result: Result | None = None
    marks: dict[str, Mark] = field(default_factory=dict)
    overrides: dict[str, Override] = field(default_factory=dict)
    needs: tuple[str, ...] = ()  # staff only: why a person must look, apart from marking
