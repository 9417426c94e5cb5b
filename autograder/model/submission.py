"""What a student handed in."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum


class Status(StrEnum):
    """Only GRADED comes with scores. The others name why the score is unknown."""

    GRADED = "graded"
    PENDING = "not graded yet"
    MISSING = "nothing handed in"
    EMPTY = "empty file"
    DAMAGED = "damaged file"
    CONFLICTED = "merge conflict"
    NOT_A_NOTEBOOK = "not a notebook"
    OTHER_ASSIGNMENT = "another assignment"
    AMBIGUOUS = "several notebooks"
    TOO_LARGE = "too large"
    UNSAFE_ARCHIVE = "unsafe archive"
    GRADER_FAILED = "grader failed"
    SET_ASIDE = "set aside"  # staff found it to be nobody's work, or another student's


class CellKind(StrEnum):
    CODE = "code"
    MARKDOWN = "markdown"
    RAW = "raw"


@dataclass(frozen=True, slots=True)
class Cell:
    kind: CellKind
    source: str  # valid Unicode with "\n" line ends
    ignored: bool = False  # tagged otter_ignore, or otter.ignore in its metadata
    checks: tuple[str, ...] = ()  # questions in otter.tests: they are checked after this cell
    # What its saved outputs show. They can be forged, so they never earn a point.
    ran_cleanly: bool = False
    saved_passes: tuple[str, ...] = ()  # questions whose checks passed
    grade_id: str = ""  # nbgrader's name for the cell


@dataclass(frozen=True, slots=True)
class Work:
    """All that the judge sees of a submission. Cells are numbered from 1, of whatever kind."""

    cells: tuple[Cell, ...]
    files: dict[str, bytes] = field(default_factory=dict)  # helpers, by relative POSIX path


@dataclass(frozen=True, slots=True)
class WorksheetRow:
    """What Moodle's grading worksheet says of a student's latest submission."""

    status: str  # in its own words
    draft: bool = False
    unsubmitted: bool = False
    late: bool = False  # by Moodle's own deadline for this student
    late_seconds: int = 0  # rounded down; 0 when it is not given in English
    time: datetime | None = None  # to the minute, on the clock of whoever downloaded it
    extension: datetime | None = None


@dataclass(frozen=True, slots=True)
class Student:
    key: str  # unique in a class; the `student` column
    name: str = ""
    email: str = ""
    ids: tuple[str, ...] = ()  # every other identifier that an LMS or roster knows them by
    worksheet: WorksheetRow | None = None  # only on a roster


@dataclass(frozen=True, slots=True)
class Upload:
    """One file of a hand-in, after any archive has been opened."""

    path: str  # relative and POSIX
    data: bytes


@dataclass(frozen=True, slots=True)
class Submission:
    """One attempt. `work` is None exactly when `problem` says why."""

    work: Work | None
    problem: Status | None = None
    reason: str = ""  # the problem as a sentence for the student
    chosen: str = ""  # the path of the upload that `work` was read from
    candidates: tuple[str, ...] = ()  # uploads that a person could choose instead
    notes: tuple[str, ...] = ()  # for the student, such as why this file was chosen
    parts: tuple[str, ...] = ()  # of several notebooks, each one's upload, or "" if it is missing


@dataclass(frozen=True, slots=True)
class Receipt:
    """What a download says about an attempt, apart from its files."""

    students: tuple[Student, ...]  # several for a group
    origin: str  # where in the download it is; unique there
    time: datetime | None = None  # naive when the LMS gives no zone; None when it gives no time
    flagged_late: bool = False
    feedback_name: str = ""  # where the LMS wants this attempt's feedback in a zip
    active: bool = False  # the student picked it in the LMS, perhaps over a later attempt
