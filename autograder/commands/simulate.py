"""A simulated class for any course, with what each student should lose."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from random import Random

from autograder.authoring.build import ensure_built
from autograder.authoring.catalogue import read_key
from autograder.authoring.entries import Entry
from autograder.authoring.solved import Solved
from autograder.config import CONFIG_FILE, Config
from autograder.errors import CourseError
from autograder.model.course import Course, Question, Role, WrittenQuestion
from autograder.model.files import Notebook, notebook_bytes, write_files
from autograder.model.submission import Status

# How often a struggling student's wrong answer is of each kind.
FAULTS = {"mistake": 13, "blank": 2, "constant": 2, "syntax error": 3}
UNREADABLE_EVERY = 16  # students
UNREADABLE = (Status.DAMAGED, Status.NOT_A_NOTEBOOK, Status.EMPTY)

SCRATCH = (
    "# Trying something out\nprint(sum(range(10)))",
    "notes_to_self = ['reread the formula', 'check the shapes']\nlen(notes_to_self)",
    "for attempt_number in range(3):\n    print('attempt', attempt_number)",
)
# None of these may cost a point.
MISHAPS = (
    "%matplotlib inline",
    "%%time\nsum(range(1000))",
    "%pip install numpy",
    "!ls",
    "len?",
    "from google.colab import drive\ndrive.mount('/content/drive')",
    "my_name = input('Your name: ')",
    "print(a_name_from_a_deleted_cell)",
    "print 'left over from Python 2'",
)
_CODE_CELL: dict[str, object] = {
    "cell_type": "code",
    "execution_count": None,
    "metadata": {},
    "outputs": [],
}
OPENINGS = ("", "", "From the experiment above:", "My answer:", "I am not sure, but here goes.")
CLOSINGS = ("", "", "That surprised me.", "More data might change this.", "I ran out of time.")


@dataclass(frozen=True, slots=True)
class Simulated:
    key: str
    path: Path  # the notebook
    status: Status
    faults: Mapping[str, str]  # by question: the name of a known mistake, or a kind in FAULTS

    @property
    def loses(self) -> set[str]:
        """The questions that should lose points. Every other should get full marks."""
        return set(self.faults)


def simulate(
    config: Config, folder: Path, size: int, *, seed: int = 0, honest: bool = False
) -> list[Simulated]:
    """Write `size` distinct hand-ins. A larger class with the same seed begins with the same work.

    With `honest`, each is a notebook of plain, valid Python that any grader can run: right,
    mistaken or blank answers, but no syntax errors, magics, mishaps or unreadable files.
    """
    key = read_key(config)
    if key.solved is None:
        problem = "A class cannot be simulated for a course with no solutions."
        raise CourseError(CONFIG_FILE, problem, "Give it a `master`.")
    author = _Author(ensure_built(config).course, key.solved, key.entries, honest)
    return [author.hand_in(folder, number, seed) for number in range(1, size + 1)]


@dataclass(frozen=True, slots=True)
class _Author:
    course: Course
    solved: Solved
    entries: tuple[Entry, ...]
    honest: bool

    def hand_in(self, folder: Path, number: int, seed: int) -> Simulated:
        key, draw = f"student-{number:03}", Random(f"{seed} {number}")
        answers, faults = self._answers(draw)
        notebook = self.solved.answered(answers)
        self._scribble(notebook, key, draw)
        data, status = notebook_bytes(notebook), Status.GRADED
        if not self.honest and number % UNREADABLE_EVERY == 0:
            status = UNREADABLE[(number // UNREADABLE_EVERY - 1) % len(UNREADABLE)]
            data, faults = _spoilt(data, status), {}
        name = f"{key}/{self.course.notebook}" if self.solved.files else f"{key}.ipynb"
        helpers = {f"{key}/{path}": content for path, content in self.solved.files.items()}
        write_files(folder, {name: data} | helpers)
        return Simulated(key, folder / name, status, faults)

    def _answers(self, draw: Random) -> tuple[dict[str, str], dict[str, str]]:
        struggle = draw.betavariate(1, 4)
        answers, faults = {}, dict[str, str]()
        for question in self.course.questions:
            if question.name not in self.solved.answers:
                continue
            if self._can_fail_alone(question) and draw.random() < struggle:
                faults[question.name], answers[question.name] = self._wrong(question, faults, draw)
            else:
                others = [e.code for e in self._entries(question) if not e.hint]
                answers[question.name] = draw.choice([self.solved.answer(question.name), *others])
        for written in self.course.written:
            if written.name in self.solved.answers:
                skipped = draw.random() < struggle / 3
                answers[written.name] = (
                    self._stub(written.name) if skipped else _essay(written, draw)
                )
        return answers, faults

    def _can_fail_alone(self, question: Question) -> bool:
        """A wrong variable can cost later questions too, unless `carry_forward` is on."""
        last = question is self.course.questions[-1]
        return bool(question.points) and (bool(question.functions) or last)

    def _wrong(self, question: Question, faults: dict[str, str], draw: Random) -> tuple[str, str]:
        """The fault's name and its code."""
        options = {"blank": ("blank", self._stub(question.name))}
        mistakes = [e for e in self._entries(question) if e.hint]
        if set(faults.values()) - set(FAULTS):  # a second mistake could cancel the first
            mistakes = [e for e in mistakes if not self._uses_other_answers(e)]
        if mistakes:
            # As in a real class, a few mistakes are common and most are rare.
            (entry,) = draw.choices(mistakes, [n**-1.5 for n in range(1, len(mistakes) + 1)])
            options["mistake"] = entry.name, entry.code
        if question.functions:
            stubs = (f"def {name}(*args, **kwargs):\n    return 0.5" for name in question.functions)
            options["constant"] = "constant", "\n\n".join(stubs)
        broken, colons = re.subn(r"(?m)^(def .*):$", r"\1", self.solved.answer(question.name))
        if colons and not self.honest:
            options["syntax error"] = "syntax error", broken
        return draw.choices(list(options.values()), [FAULTS[kind] for kind in options])[0]

    def _entries(self, question: Question) -> list[Entry]:
        return [entry for entry in self.entries if entry.question == question.name]

    def _uses_other_answers(self, entry: Entry) -> bool:
        others = {n for q in self.course.questions if q.name != entry.question for n in q.functions}
        return not others.isdisjoint(re.findall(r"\w+", entry.code))

    def _stub(self, question: str) -> str:
        cells = (c for c in self.course.handout if (c.question, c.role) == (question, Role.ANSWER))
        return "\n\n".join(each.cell.source for each in cells)

    def _scribble(self, notebook: Notebook, key: str, draw: Random) -> None:
        """Add the student's own cells. The first makes this notebook unlike every other."""
        cells = notebook["cells"]
        extras = draw.sample(SCRATCH if self.honest else SCRATCH + MISHAPS, draw.randrange(3))
        # Only after code: a cell that follows a prompt would be part of a written answer.
        written = {i for q in self.course.written for i in range(q.first_cell, q.end_cell + 1)}
        places = [
            i + 1 for i, c in enumerate(cells) if c["cell_type"] == "code" and i not in written
        ]
        added = [(draw.choice(places or [0]), source) for source in extras]
        added.append((0, f"simulated_student = {key!r}"))
        for number, (place, source) in enumerate(sorted(added, reverse=True)):
            identity = {"id": f"added-{number}"} if "id" in cells[0] else {}
            cells.insert(place, _CODE_CELL | identity | {"source": source})


def _essay(question: WrittenQuestion, draw: Random) -> str:
    """Some of the model answer's sentences, so that answers differ in what a rubric would tick."""
    last_paragraph = question.model_answer.strip().rpartition("\n\n")[2]
    sentences = re.split(r"(?<=[.?!])\s+", last_paragraph)
    kept = sorted(draw.sample(range(len(sentences)), draw.randint(1, len(sentences))))
    parts = (draw.choice(OPENINGS), *(sentences[i] for i in kept), draw.choice(CLOSINGS))
    return " ".join(filter(None, parts))


def _spoilt(data: bytes, status: Status) -> bytes:
    if status is Status.DAMAGED:
        return data[: len(data) // 2]
    return b"%PDF-1.7\n% A printout of the notebook\n" if status is Status.NOT_A_NOTEBOOK else b""
