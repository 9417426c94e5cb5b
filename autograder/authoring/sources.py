"""What a build is made from, whichever way the course is written."""

from dataclasses import dataclass, field
from pathlib import Path

from autograder.authoring.solved import Solved
from autograder.errors import CourseError
from autograder.model.course import HandoutCell, Question, WrittenQuestion
from autograder.model.files import Files, Notebook


@dataclass(frozen=True, slots=True)
class Sources:
    """The data sets, rubrics and catalogue are added later, the same way for every course."""

    name: str  # the handout's file name
    home: Path  # the folder that holds the rubrics and the catalogue
    inputs: tuple[Path, ...]  # every file and folder that this was read from
    handout: Notebook
    cells: tuple[HandoutCell, ...]  # the handout's, one for one
    questions: tuple[Question, ...]  # as `otter_adapter.load_question` gives them
    tests: dict[str, str]  # the text of each question's test file
    public_tests: dict[str, str]  # the same without hidden cases
    notebooks: tuple[str, ...] = ()  # the handout's file names, if it is several
    written: tuple[WrittenQuestion, ...] = ()
    public: Files = field(default_factory=dict)
    unshared: Files = field(default_factory=dict)  # in the sandbox, but not handed out
    student_files: tuple[str, ...] = ()  # what students write and hand in beside the notebook
    staff: Files = field(default_factory=dict)
    solution: Notebook | None = None  # for staff to read
    solved: Solved | None = None  # for the judge; without it no question is sealed
    cell_seed: int | None = None
    seed_variable: str = ""
    places: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of each question's cases
    notes: tuple[str, ...] = ()  # for the instructor
    lint_errors: tuple[CourseError, ...] = ()  # those that did not stop an adopted course
    for_students: bool = True  # whether `handout` is fit to hand out
    must_be_blank: bool = False  # nobody has said that it is, so it is only if plainly blank
    is_probing: bool = False  # its AUTOTEST lines wait for the solution's values

    def place(self, question: str, case: int) -> str:
        places = self.places.get(question)
        return places[case] if places else f"tests/{question}.py, case {case + 1}"
