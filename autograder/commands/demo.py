"""The whole product on the bundled course and a simulated class."""

from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.build import ensure_built
from autograder.commands import batch
from autograder.commands.demo_term import DemoTerm, demo_term
from autograder.commands.examples import TRIAGE, copy_example
from autograder.commands.grade import Summary, grade
from autograder.commands.simulate import FAULTS, Simulated, simulate
from autograder.config import load_config
from autograder.errors import InputError
from autograder.intake.names import is_clutter
from autograder.publish import FEEDBACK, GRADES, REPORT
from autograder.publish.pages import PageNames

CLASS_SIZE = 40
MARKER = ".triage-demo"
SUBMISSIONS = "submissions"
TERM = "term"


@dataclass(frozen=True, slots=True)
class Demo:
    """What the demo made. Each path begins with the folder as the user typed it."""

    summary: Summary
    grades: Path
    report: Path
    feedback: Path  # one page worth reading
    handout: Path
    term: DemoTerm
    notebook: Path  # one for a student to hand in


def demo(folder: Path, progress: batch.Progress = batch.quietly) -> Demo:
    """Make a course folder and grade a class in it. A second run keeps edits and marks."""
    _claim(folder)
    progress("Building", 0, 1)
    copy_example(TRIAGE, folder)
    config = load_config(folder)
    course = ensure_built(config).course
    students = simulate(config, folder / SUBMISSIONS, CLASS_SIZE)
    _refuse_strangers(folder / SUBMISSIONS, students)
    summary = grade(folder / SUBMISSIONS, folder, own_code=True, progress=progress)
    results = folder / config.results.name
    sample = max(students, key=_interest)
    page = results / FEEDBACK / PageNames().claim(sample.key)
    handout = folder / config.assignment.name / course.notebook
    progress("Making a term", 0, 1)
    term = demo_term(folder / TERM, config)
    files = results / GRADES, results / REPORT, page, handout
    return Demo(summary, *files, term, sample.path)


def _claim(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / MARKER).exists() and any(folder.iterdir()):
        problem = "This folder has files in it, and `triage demo` did not make it."
        raise InputError(str(folder), problem, "Name a new or empty folder with --out.")
    (folder / MARKER).touch()


def _refuse_strangers(folder: Path, students: list[Simulated]) -> None:
    """The demo runs even where it cannot confine, so it must run nobody else's notebook."""
    ours = {student.path for student in students}
    for path in sorted(folder.iterdir()):
        if path not in ours and not is_clutter(path.name):
            problem = "The demo grades only its own simulated class."
            raise InputError(str(path), problem, "Move this away, or use `triage grade`.")


def _interest(student: Simulated) -> tuple[bool, bool]:
    """Rank students for the sample page: a syntax error and a named mistake show the most."""
    kinds = set(student.faults.values())
    return bool(kinds - set(FAULTS)) and "syntax error" in kinds, len(student.faults) == 2
