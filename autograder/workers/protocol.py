"""What is said to a worker and back, one line of JSON at a time.

A worker is any command that reads a CourseBundle and then answers each Request with a Reply. One
judge process is a worker. So is server.py, which runs several in a container or on a Dask worker.
"""

from dataclasses import dataclass, field

from autograder.model.course import Build, Course
from autograder.model.files import Files, read_files
from autograder.model.rehearsal import Rehearsal
from autograder.model.result import Result
from autograder.model.submission import Work
from autograder.model.task import Task
from autograder.sandbox.modes import Mode

CANNOT_RUN = "cannot run Python"


@dataclass(frozen=True, slots=True)
class CourseBundle:
    """A judge process is told where the files are. A server is sent the files themselves."""

    course: Course
    public: str | Files
    staff: str | Files
    private: tuple[str, ...] = ()  # paths that no sandbox may reach
    mode: Mode = Mode.NONE  # for a judge process; a server chooses its own
    jobs: int | None = None  # for a server

    @classmethod
    def to_send(
        cls, build: Build, jobs: int | None, private: tuple[str, ...] = ()
    ) -> "CourseBundle":
        staff = read_files(build.staff) if build.staff else {}
        return cls(build.course, read_files(build.public), staff, private, jobs=jobs)


@dataclass(frozen=True, slots=True)
class Request:
    """With nothing else to do, it asks the worker to try its walls and its packages."""

    key: str = ""  # the reply carries it, since a server answers in any order
    task: Task | None = None
    course: Course | None = None  # use this from now on
    packages: bool = False  # only ask which are missing
    survey: Work | None = None  # the solved notebook, to describe at each check
    to_pickle: tuple[str, ...] = ()  # the names whose values the survey brings back
    rehearse: Task | None = None  # one of the staff's notebooks, to run from top to bottom


@dataclass(frozen=True, slots=True)
class Surveyed:
    """The names that one question tests, as the solved notebook has them at its check."""

    kinds: dict[str, tuple[str, str]]
    pickles: dict[str, bytes]


@dataclass(frozen=True, slots=True)
class Reply:
    key: str = ""
    result: Result = field(default_factory=Result)
    surveyed: dict[str, Surveyed] = field(default_factory=dict)
    findings: tuple[str, ...] = ()  # what a trial sandbox could do, and should not
    missing: tuple[str, ...] = ()  # packages
    jobs: int = 0  # how many tasks a server takes at a time
    refusal: str = ""  # why a server will take none
    rehearsal: Rehearsal = field(default_factory=Rehearsal)
