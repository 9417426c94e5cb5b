"""A built course: everything that grading needs, with no master notebook and no otter."""

from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from pathlib import Path

from autograder.model.lock import Lock
from autograder.model.storage import load, total
from autograder.model.submission import Cell, CellKind, Work
from autograder.model.trace import Trace

MANIFEST = "course.json"  # in dist/grader, beside public/ and staff/
PUBLIC_MANIFEST = ".triage.json"  # in the student's folder: public cases only
HEADING_ID = "/notebook"  # no cell of nbgrader's can have this grade_id


def heading(notebook: str) -> Cell:
    """An assignment's several notebooks are kept as one, with this cell before each."""
    return Cell(CellKind.MARKDOWN, f"# {notebook}", grade_id=HEADING_ID)


@dataclass(frozen=True, slots=True)
class Limits:
    """Seconds count CPU time and time asleep, never time spent waiting for a busy machine."""

    statement_seconds: float = 30
    notebook_seconds: float = 120
    case_seconds: float = 10
    memory_mb: int = 2048
    disk_mb: int = 256
    processes: int = 64


@dataclass(frozen=True, slots=True)
class Case:
    title: str
    hidden: bool
    worth: Fraction
    source: str  # a doctest, part of a test cell, or what this case needs of an otter test file
    function: str = ""  # the case's name in the test file
    hint: str = ""  # otter's failure_message
    praise: str = ""  # otter's success_message
    is_cell: bool = False  # nbgrader's kind. A question's cases then share one namespace


@dataclass(frozen=True, slots=True)
class Mistake:
    name: str
    hint: str
    traces: tuple[Trace, ...]  # one for each case of its question


@dataclass(frozen=True, slots=True)
class Question:
    """An autograded question. Fields from `sealed` on are filled in by `authoring.survey`."""

    name: str
    cases: tuple[Case, ...]
    all_or_nothing: bool = False
    forbidden: tuple[str, ...] = ()  # packages and functions that its answer may not use
    sealed: bool = False
    why_unsealed: str = ""
    at_check: bool = True  # its cases read variables, so the state at its check cell counts
    reads: tuple[str, ...] = ()  # notebook names that its cases use
    libraries: dict[str, str] = field(default_factory=dict)  # those the judge imports for itself
    own_imports: tuple[str, ...] = ()  # of those, the ones that the student has to import
    helpers: str = ""  # the handout's code for `helper_names`, which the judge runs for itself
    helper_names: tuple[str, ...] = ()
    references: tuple[str, ...] = ()  # where its cases get objects that stay in the notebook
    uses_files: bool = False
    written_files: tuple[str, ...] = ()  # that the solution has written by then
    functions: tuple[str, ...] = ()  # what the student defines here
    # What a replay puts in for this question: code that defines some names, and pickled values.
    reference: str = ""
    reference_names: tuple[str, ...] = ()
    reference_values: dict[str, bytes] = field(default_factory=dict)
    passed_by_blank: tuple[int, ...] = ()  # the cases that a blank answer passes in a replay
    expected: tuple[Trace, ...] = ()  # the reference on each case
    mistakes: tuple[Mistake, ...] = ()

    @property
    def points(self) -> Fraction:
        return total(case.worth for case in self.cases)

    @property
    def is_cell(self) -> bool:
        """Whether it is one of nbgrader's test cells."""
        return any(case.is_cell for case in self.cases)

    @property
    def asks_objects(self) -> bool:
        """Whether its sealed cases use more of an object in the notebook than calls to it."""
        return self.sealed and bool(self.references)

    @property
    def reads_data(self) -> bool:
        """Whether its sealed cases need only values of the solution: no call, object or file."""
        return self.sealed and not (self.functions or self.references or self.uses_files)

    @property
    def fetched(self) -> list[str]:
        """The names whose values its sealed cases get from the notebook."""
        return [n for n in self.reads if n not in self.libraries and n not in self.helper_names]

    @property
    def reference_answers(self) -> tuple[str, ...]:
        return (*self.reference_names, *self.reference_values)


@dataclass(frozen=True, slots=True)
class RubricItem:
    key: str  # stays the same when the text or points change
    text: str
    points: Fraction


@dataclass(frozen=True, slots=True)
class WrittenQuestion:
    name: str
    points: Fraction
    prompt: str  # Markdown
    model_answer: str  # Markdown
    first_cell: int  # the question's cells are Course.handout[first_cell:end_cell]
    end_cell: int
    rubric: tuple[RubricItem, ...] = ()


class CarryForward(StrEnum):
    """Which of the reference's answers a replay puts in."""

    ALL = "true"
    FUNCTIONS = "functions"
    NOTHING = "false"


class Role(StrEnum):
    GIVEN = "given"
    ANSWER = "answer"  # a stub or a placeholder
    DEMONSTRATION = "demonstration"  # skipped unless other code needs it
    TEST = "test"  # what students see of a test cell. Its question is judged just before it


@dataclass(frozen=True, slots=True)
class HandoutCell:
    cell: Cell
    role: Role = Role.GIVEN
    question: str = ""  # the question that it is part of
    locked: bool = False  # it runs as handed out, whatever a student has done to it


@dataclass(frozen=True, slots=True)
class Course:
    name: str  # identifies the assignment in a gradebook
    title: str
    notebook: str  # the handout's file name; the first, if there are several
    handout: tuple[HandoutCell, ...]
    files: tuple[str, ...]  # what a sandbox gets, relative to Build.public
    questions: tuple[Question, ...]
    written: tuple[WrittenQuestion, ...] = ()
    starters: dict[str, bytes] = field(default_factory=dict)  # a student's own copy replaces one
    limits: Limits = Limits()
    cell_seed: int | None = None  # otter's seed, set before each cell; not the secret seed
    seed_variable: str = ""
    carry_forward: CarryForward = CarryForward.ALL
    requirements: tuple[str, ...] = ()  # packages beyond Triage's own, as pip lines
    versions: tuple[str, ...] = ()  # those, and all that they need, each at its locked version
    python: str = ""  # the version that they are locked for
    notebooks: tuple[str, ...] = ()  # if several. `handout` then has a heading before each
    data: str = ""  # one line on which data the build used
    fingerprint: str = ""  # changes when, and only when, a Result could

    @property
    def lock(self) -> Lock:
        return Lock(self.python, self.versions)

    @property
    def blank(self) -> Work:
        """The handout, handed in untouched."""
        return Work(tuple(each.cell for each in self.handout))

    @property
    def autograded_points(self) -> Fraction:
        return total(question.points for question in self.questions)

    @property
    def points(self) -> Fraction:
        return sum((question.points for question in self.written), self.autograded_points)


@dataclass(frozen=True, slots=True)
class Build:
    course: Course
    public: Path
    staff: Path | None = None  # reference.py, hidden data and other files only for the tests

    @classmethod
    def open(cls, folder: Path) -> "Build":
        """Read a dist/grader folder, which stands alone and can be moved to another machine."""
        folder = folder.resolve()
        course = load((folder / MANIFEST).read_bytes(), Course)
        return cls(course, folder / "public", folder / "staff")
