"""`term.yaml`: one roster, the staff and slip days for several course folders.

A course belongs to the nearest term above its folder that lists it. Its own settings do not name
the term, so a copy of the folder elsewhere is a course like any other.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    with_config,
)

from autograder.config.dates import parse_moment
from autograder.config.late import LatePolicy, TermPolicy, Zone
from autograder.config.names import CONFIG_FILE, RESULTS, TERM_FILE
from autograder.config.reading import read_yaml, strict
from autograder.errors import CourseError

MAX_ASSIGNMENTS = 200


class Role(StrEnum):
    INSTRUCTOR = "instructor"
    TA = "ta"


def _role(value: object) -> Role:
    word = " ".join(str(value).lower().split()).replace("teaching assistant", Role.TA)
    if word not in set(Role):
        raise ValueError(f"`{value}` is not a role. Write instructor or ta.")
    return Role(word)


def _opening(value: object, info: ValidationInfo) -> datetime:
    return parse_moment(str(value), (info.data or {}).get("timezone"), day_at=time.min)


def _path(value: object, info: ValidationInfo) -> Path:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError("This is not a path. Give one file or folder.")
    return Path(info.context or "", value.strip().replace("\\", "/")).resolve()


def _inside(folder: Path, info: ValidationInfo) -> Path:
    if info.context not in folder.parents:
        raise ValueError(
            f"{folder} is not inside the term's folder, so it could not find its term. "
            "Move it there."
        )
    return folder


Days = Annotated[int, Field(ge=0, le=365)]
TermPath = Annotated[Path, PlainValidator(_path)]


@strict
@dataclass(frozen=True, kw_only=True)
class StaffMember:
    name: str = ""
    email: str = ""
    username: str = ""
    role: Annotated[Role, PlainValidator(_role)]

    def __post_init__(self) -> None:
        if not self.key:
            raise ValueError("Nothing says who this is. Add an `email` or a `username`.")

    @property
    def key(self) -> str:
        return self.username or self.email.lower()


@strict
@dataclass(frozen=True, kw_only=True)
class _Listing:
    """What term.yaml says of an assignment."""

    folder: Annotated[TermPath, AfterValidator(_inside)]
    timezone: Zone | None = None  # the term's, which `opens` is read in
    opens: Annotated[datetime, PlainValidator(_opening)] | None = None
    attempts: Annotated[int, Field(ge=1)] | None = None
    slip_days: Days | None = None  # the most that a student may spend on it
    column: str = ""  # its title or id in the LMS's sheet


def _listings(value: object, info: ValidationInfo) -> object:
    """A folder's name alone is short for `folder: name`."""
    if not isinstance(value, list):
        return value
    entries = (each if isinstance(each, dict) else {"folder": each} for each in value)
    return [{"timezone": (info.data or {}).get("timezone"), **each} for each in entries]


def _distinct_folders(listings: tuple[_Listing, ...]) -> tuple[_Listing, ...]:
    _refuse_repeats([each.folder.as_posix() for each in listings])
    return listings


def _distinct_people(staff: tuple[StaffMember, ...]) -> tuple[StaffMember, ...]:
    labels = ({each.username.lower(), each.email.lower()} - {""} for each in staff)
    _refuse_repeats([label for own in labels for label in own])
    return staff


def _refuse_repeats(labels: list[str]) -> None:
    for label, times in Counter(labels).items():
        if times > 1:
            raise ValueError(f"{label} is listed more than once. Keep one.")


@strict
@dataclass(frozen=True, kw_only=True)
class _TermFile:
    title: Annotated[str, Field(min_length=1)]
    timezone: Zone | None = None  # before the assignments use it
    roster: TermPath | None = None
    staff: Annotated[tuple[StaffMember, ...], AfterValidator(_distinct_people)] = ()
    slip_days: Days = 0
    assignments: Annotated[
        tuple[_Listing, ...],
        Field(max_length=MAX_ASSIGNMENTS),
        BeforeValidator(_listings),
        AfterValidator(_distinct_folders),
    ] = ()


def _in_term(value: Any, validate: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
    """A listed course takes the term's time zone, unless it has its own, and its slip days."""
    course = Path(info.context or "")
    if not (root := term_around(course)):
        return validate(value)
    term = _term_file(root)
    given = {} if isinstance(value, LatePolicy) else value  # the default, for no `late` section
    policy = validate({"timezone": term.timezone, **given} if isinstance(given, dict) else given)
    return TermPolicy(
        **vars(policy), term=root, course=course, roster=term.roster, slip_days=term.slip_days
    )


Late = Annotated[LatePolicy, WrapValidator(_in_term), Field(validate_default=True)]


@with_config(ConfigDict(extra="ignore", str_strip_whitespace=True))
@dataclass(frozen=True, kw_only=True)
class _Outline:
    """All that a term reads of a course, so that an unfinished one does not stop the others."""

    name: str
    title: str = ""
    late: Late = field(default_factory=LatePolicy)


@dataclass(frozen=True, kw_only=True)
class Assignment:
    name: str  # unique in the term
    title: str
    folder: Path
    late: LatePolicy
    opens: datetime | None = None
    attempts: int | None = None
    slip_days: int | None = None  # the most that a student may spend on it
    column: str = ""  # its title or id in the LMS's sheet

    @property
    def results(self) -> Path:
        return self.folder / RESULTS

    def is_open(self, now: datetime) -> bool:
        return self.opens is None or self.opens <= now


@dataclass(frozen=True, kw_only=True)
class Term:
    root: Path
    title: str
    timezone: ZoneInfo | None
    assignments: tuple[Assignment, ...]
    roster: Path | None = None
    staff: tuple[StaffMember, ...] = ()
    slip_days: int = 0

    @property
    def results(self) -> Path:
        return self.root / RESULTS


def load_term(folder: Path) -> Term:
    """The term in this folder. A course folder gives a term with that one assignment."""
    folder = folder.resolve()
    if (folder / TERM_FILE).is_file():
        return _whole_term(folder)
    if not (folder / CONFIG_FILE).is_file():
        remedy = "Give a term or course folder, or make one with `triage init DIR --term`."
        raise CourseError(str(folder), f"There is no {TERM_FILE} or {CONFIG_FILE} here.", remedy)
    if root := term_around(folder):
        term = _whole_term(root)
        own = tuple(each for each in term.assignments if each.folder.samefile(folder))
        return replace(term, assignments=own)
    alone = _assignment(_Listing(folder=folder), None)
    return Term(root=folder, title=alone.title, timezone=alone.late.timezone, assignments=(alone,))


def term_around(course: Path) -> Path | None:
    """The folder of the term that lists this course."""
    for root in course.parents:
        if (root / TERM_FILE).is_file():
            listed = (each.folder for each in _term_file(root).assignments)
            if any(folder.exists() and folder.samefile(course) for folder in listed):
                return root
    return None


def _whole_term(root: Path) -> Term:
    file = _term_file(root)
    assignments = tuple(_assignment(listing, file) for listing in file.assignments)
    first: dict[str, Assignment] = {}
    for each in assignments:
        if (other := first.setdefault(each.name.casefold(), each)) is not each:
            raise CourseError(
                TERM_FILE,
                f"{other.folder.name} and {each.folder.name} both have the name `{each.name}`.",
                f"Change `name` in the {CONFIG_FILE} of the one that is not graded yet.",
            )
    return Term(root=root, **{**vars(file), "assignments": assignments})


def _assignment(listing: _Listing, term: _TermFile | None) -> Assignment:
    path = listing.folder / CONFIG_FILE
    if not path.is_file():
        remedy = "Correct the folder's name, or make the course with `triage init`."
        raise CourseError(TERM_FILE, f"There is no {path}.", remedy)
    try:
        outline = _outline(path, path.read_bytes(), term)
    except CourseError as error:
        where = f"{listing.folder.name}/{error.where}"
        raise CourseError(where, error.problem, error.remedy) from None
    return Assignment(
        name=outline.name,
        title=outline.title or outline.name,
        folder=listing.folder,
        late=outline.late,
        opens=listing.opens,
        attempts=listing.attempts,
        slip_days=listing.slip_days,
        column=listing.column,
    )


def _term_file(root: Path) -> _TermFile:
    return _parsed(root / TERM_FILE, (root / TERM_FILE).read_bytes())


# A server asks for the term at each request. The arguments that these two leave unused are there
# to make the cache miss after an edit.


@lru_cache(maxsize=8)
def _parsed(path: Path, content: bytes) -> _TermFile:
    return read_yaml(path, _TermFile)


@lru_cache(maxsize=2 * MAX_ASSIGNMENTS)
def _outline(path: Path, content: bytes, term: _TermFile | None) -> _Outline:
    return read_yaml(path, _Outline)
