"""`grading_config.yaml`: a course's settings."""

import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, ValidationInfo

from autograder.config.late import LatePolicy
from autograder.config.names import CONFIG_FILE, RESULTS, TERM_FILE
from autograder.config.reading import read_yaml, strict, suggestion
from autograder.config.term import Late
from autograder.errors import CourseError
from autograder.model.course import CarryForward, Limits
from autograder.model.lock import PYTHONS

__all__ = [
    "CONFIG_FILE",
    "Config",
    "Handout",
    "LatePolicy",
    "Nbgrader",
    "load_config",
    "read_yaml",
    "strict",
    "suggestion",
]


def _as_word(value: object) -> str:
    word = str(value).strip().lower()
    return {"yes": "true", "on": "true", "no": "false", "off": "false"}.get(word, word)


def _carry_forward(value: object) -> CarryForward:
    word = _as_word(value)
    if word not in set(CarryForward):
        raise ValueError(f"`{value}` is not a choice. Write true, functions or false.")
    return CarryForward(word)


def _python(value: object) -> str:
    if str(value) not in PYTHONS:
        raise ValueError(f'`{value}` is not a choice. Write "{PYTHONS[-1]}" to "{PYTHONS[0]}".')
    return str(value)


def _path(value: object, info: ValidationInfo) -> Path:
    if not isinstance(value, str):
        raise ValueError("This is not a path. Give one file or folder.")
    folder: Path = info.context or Path()
    return folder / value.replace("\\", "/")


def _existing(path: Path) -> Path:
    if not path.exists():
        beside = sorted(other.name for other in path.parent.glob(f"*{path.suffix}"))
        advice = suggestion(path.name, beside) if beside else "Paths start at the course folder."
        raise ValueError(f"There is no {path}. {advice}")
    return path


def _file(path: Path) -> Path:
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Name the notebook itself.")
    return path


def for_pip(line: str) -> str:
    """Conda's `pandas=2`, which pip refuses, is its `pandas==2.*`."""
    return re.sub(r"^([\w.-]+) *= *([\d.]*\d).*", r"\1==\2.*", line)


def _rejoined(lines: tuple[str, ...]) -> tuple[str, ...]:
    """YAML splits `[pandas>=2,<3]` at the comma, and pip refuses `<3` on a line of its own."""
    whole: list[str] = []
    for line in lines:
        if whole and re.match(r"[<>]|[=!~]=", line):
            whole[-1] += f",{line}"
        else:
            whole.append(line)
    return tuple(whole)


def _dotted_name(text: str) -> str:
    name = text.strip().removesuffix("()")
    name = {"scikit-learn": "sklearn", "pytorch": "torch"}.get(name.lower(), name)
    if not all(part.isidentifier() for part in name.removeprefix(".").split(".")):
        raise ValueError(
            f"`{text}` is not a name in Python. Write it as sklearn, np.mean or .sort."
        )
    return name


def _positive(limits: Limits) -> Limits:
    for name, value in asdict(limits).items():
        if value <= 0:
            raise ValueError(f"`{name}` is {value:g}, so nothing could run. Make it more than 0.")
    return limits


Forbidden = Annotated[str, AfterValidator(_dotted_name)]
HandOut = Annotated[Literal["true", "if_blank"], BeforeValidator(_as_word)]
Marker = Annotated[str, Field(min_length=1)]
NewPath = Annotated[Path, PlainValidator(_path)]
ExistingPath = Annotated[NewPath, AfterValidator(_existing)]
NotebookPath = Annotated[ExistingPath, AfterValidator(_file)]


@strict
@dataclass(frozen=True, kw_only=True)
class DataFolders:
    bundled: ExistingPath | None = None
    prepared: NewPath | None = None
    script: ExistingPath | None = None

    @property
    def available(self) -> tuple[Path, ...]:
        """The data sets that exist. A build uses the first."""
        return tuple(path for path in (self.prepared, self.bundled) if path and path.is_dir())


@strict
@dataclass(frozen=True, kw_only=True)
class Gradescope:
    """What the assignment is given on Gradescope, so that the bundle stays within it."""

    minutes: Annotated[int, Field(ge=1)] = 10
    memory_mb: Annotated[int, Field(ge=384)] = 768


@strict
@dataclass(frozen=True, kw_only=True)
class Handout:
    """In place of a master: what otter generated from one."""

    tests: ExistingPath
    notebook: NotebookPath | None = None
    hand_out: HandOut = "true"
    solved: NotebookPath | None = None
    files: ExistingPath | None = None  # handed out
    grading_files: ExistingPath | None = None  # in the sandbox, but not handed out
    staff_files: ExistingPath | None = None  # for the tests alone
    student_files: tuple[str, ...] = ()  # those among `files` that students edit and hand in
    cell_seed: Annotated[int, Field(ge=0, lt=2**32)] | None = None
    seed_variable: str = ""
    written: dict[str, Annotated[float, Field(ge=0)]] = field(default_factory=dict)  # points


@strict
@dataclass(frozen=True, kw_only=True)
class Nbgrader:
    """In place of a master: source notebooks in nbgrader's format. The defaults are nbgrader's."""

    notebooks: Annotated[tuple[NotebookPath, ...], Field(min_length=1)]
    assignment: str = ""  # its folder in submitted/<student>/
    files: ExistingPath | None = None  # handed out
    staff_files: ExistingPath | None = None  # for the tests alone
    autotests: ExistingPath | None = None
    hand_out: HandOut = "if_blank"  # for notebooks that already have stubs in place of solutions
    code_stub: Marker = "# YOUR CODE HERE\nraise NotImplementedError()"
    text_stub: Marker = "YOUR ANSWER HERE"
    begin_solution: Marker = "BEGIN SOLUTION"
    end_solution: Marker = "END SOLUTION"
    begin_hidden_tests: Marker = "BEGIN HIDDEN TESTS"
    end_hidden_tests: Marker = "END HIDDEN TESTS"
    begin_mark_scheme: Marker = "BEGIN MARK SCHEME"
    end_mark_scheme: Marker = "END MARK SCHEME"


@strict
@dataclass(frozen=True, kw_only=True)
class Settings:
    name: Annotated[str, Field(min_length=1)]
    master: NotebookPath | None = None
    handout: Handout | None = None
    nbgrader: Nbgrader | None = None
    seed: Annotated[int, Field(ge=0)]
    title: str = ""
    requirements: Annotated[
        tuple[Annotated[str, AfterValidator(for_pip)], ...], AfterValidator(_rejoined)
    ] = ()
    python: Annotated[str, PlainValidator(_python)] = ""  # or else it follows from `requirements`
    blank_passes: tuple[str, ...] = ()  # questions whose tests are known to pass a blank notebook
    carry_forward: Annotated[CarryForward, PlainValidator(_carry_forward)] = CarryForward.ALL
    forbidden: tuple[Forbidden, ...] = ()
    forbidden_in: dict[str, tuple[Forbidden, ...]] = field(default_factory=dict)  # by question
    adopted: bool = False  # mistakes that otter accepts are reported, and do not stop a build
    not_secret: tuple[str, ...] = ()  # in an adopted course, questions whose leaks are meant
    data: DataFolders = DataFolders()
    limits: Annotated[Limits, AfterValidator(_positive)] = field(default_factory=Limits)
    late: Late = field(default_factory=LatePolicy)
    gradescope: Gradescope = Gradescope()


@dataclass(frozen=True, kw_only=True)
class Config(Settings):
    """Every path is absolute."""

    root: Path

    @property
    def home(self) -> Path:
        """The folder of the source, which also holds the rubrics and the catalogue."""
        if self.nbgrader:
            return self.nbgrader.notebooks[0].parent
        source = self.handout.tests if self.handout else self.master
        assert source
        return source.parent

    @property
    def submitted_as(self) -> str:
        """The name of its folder in nbgrader's submitted/<student>/."""
        return (self.nbgrader and self.nbgrader.assignment) or self.name

    @property
    def downloads(self) -> Path:
        return self.root / "downloads"

    @property
    def results(self) -> Path:
        return self.root / RESULTS

    @property
    def assignment(self) -> Path:
        return self.root / "assignment"

    @property
    def dist(self) -> Path:
        return self.root / "dist"


def load_config(folder: Path) -> Config:
    root = folder.resolve()
    if not (root / CONFIG_FILE).is_file():
        remedy = "Give the course folder with --course, or make one with `triage init`."
        if around := next((up for up in root.parents if (up / CONFIG_FILE).is_file()), None):
            remedy = f"Run the command in {around}, or give that folder with --course."
        if (root / TERM_FILE).is_file():
            remedy = "This is a term's folder. Give one of its assignments with --course."
        raise CourseError(str(root), f"There is no {CONFIG_FILE} here.", remedy)
    settings = read_yaml(root / CONFIG_FILE, Settings)
    sources = [key for key in ("master", "handout", "nbgrader") if getattr(settings, key)]
    if sources[1:]:
        raise CourseError(
            CONFIG_FILE, f"It has both `{sources[0]}` and `{sources[1]}`.", "Keep one."
        )
    if not sources:
        raise CourseError(CONFIG_FILE, "`master` is missing.", "Add a line `master: ...`.")
    return Config(root=root, **vars(settings))
