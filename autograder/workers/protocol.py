"""What a pool and its judge processes say to each other, one line of JSON each way."""

from dataclasses import dataclass, field

from autograder.model.course import Course
from autograder.model.result import Result
from autograder.model.submission import Work
from autograder.model.task import Task
from autograder.sandbox.modes import Mode

CANNOT_RUN = "cannot run Python"


@dataclass(frozen=True, slots=True)
class Opening:
    public: str
    staff: str | None
    private: tuple[str, ...]
    mode: Mode
    course: Course


@dataclass(frozen=True, slots=True)
class Request:
    """With neither a task nor a survey, it asks for the probe."""

    course: Course | None = None  # use this from now on
    task: Task | None = None
    packages: bool = False  # only ask which are missing
    survey: Work | None = None


@dataclass(frozen=True, slots=True)
class Reply:
    result: Result = field(default_factory=Result)
    kinds: dict[str, dict[str, tuple[str, str]]] = field(default_factory=dict)
    findings: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # packages
