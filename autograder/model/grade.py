"""A student's grade: stored facts with the policy applied. Every output is made from this."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from fractions import Fraction

from autograder.model.course import RubricItem
from autograder.model.finding import Credit, Findings
from autograder.model.result import CodeError, Result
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


class Decision(StrEnum):
    KEEP = "keep"  # the scores stand
    AWARD = "award"  # full points on the questions in doubt


@dataclass(frozen=True, slots=True)
class Settlement:
    """What staff decided about one cause of doubt in one student's work."""

    decision: Decision
    reason: str  # shown to the student with an award
    by: str
    at: datetime


@dataclass(frozen=True, slots=True)
class StudentDoubt:
    """All of one student's doubts that have one cause. For staff only."""

    cause: str
    questions: tuple[str, ...]
    places: tuple[CodeError, ...]
    basis: str  # the digest of the work that the doubts are about
    settlement: Settlement | None = None
    forbidden: bool = False  # a use of something forbidden, and not a loss that may be ours

    @property
    def is_open(self) -> bool:
        return self.settlement is None

    @property
    def version(self) -> str:
        """Changes when the student hands in other work, or someone settles the doubt."""
        return f"{self.basis[:16]}-{self.settlement.decision if self.settlement else 'open'}"


class NeedKind(StrEnum):
    UNREADABLE = "unreadable"
    NOT_GRADED = "not graded"
    UNMATCHED = "unmatched"
    LATE = "late"
    DRAFT = "draft"
    OVERRIDE = "override"


@dataclass(frozen=True, slots=True)
class Need:
    """Why a person must look at a student, apart from marking and doubts. For staff only."""

    kind: NeedKind
    text: str
    target: str = ""  # the override that it is about


@dataclass(frozen=True, slots=True)
class Extension:
    until: datetime
    source: str  # where it was given, as staff would say it


@dataclass(frozen=True, slots=True)
class StudentGrade:
    student: Student
    status: Status
    scores: dict[str, Fraction | None]  # every question, autograded then written; None is unknown
    autograded: Fraction | None  # with overrides and awards, before the late penalty
    total: Fraction | None  # after the late penalty; None until every score is known
    late_share: Fraction = Fraction(0)  # the share of the points that lateness takes off
    lateness: str = ""  # a sentence for the student; empty when on time
    slip_days: int = 0  # spent on this assignment
    reason: str = ""  # why the status is not `graded`, for the student
    receipt: Receipt | None = None  # of the attempt that counts
    chosen: str = ""  # the file that was graded
    notes: tuple[str, ...] = ()  # from intake, for the student
    result: Result | None = None
    marks: dict[str, Mark] = field(default_factory=dict)
    overrides: dict[str, Override] = field(default_factory=dict)
    extension: Extension | None = None
    waits_on: tuple[Need, ...] = ()
    staff_doubts: tuple[StudentDoubt, ...] = ()  # open and settled
    provisional: tuple[str, ...] = ()  # the questions with an open doubt
    awards: dict[str, str] = field(default_factory=dict)  # the reason for each awarded question
    findings: dict[str, Findings] = field(default_factory=dict)  # by question
    credits: dict[str, Credit] = field(default_factory=dict)  # by question

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(need.text for need in self.waits_on)

    @property
    def open_doubts(self) -> tuple[StudentDoubt, ...]:
        return tuple(doubt for doubt in self.staff_doubts if doubt.is_open)

    @property
    def needs_a_person(self) -> bool:
        """Whether the grade is unsettled. Every output marks it as such, or holds it back."""
        return bool(self.waits_on or self.open_doubts)
