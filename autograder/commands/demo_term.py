"""The demo's term: a warm-up that is past its deadline, and the lesson, which is open."""

import shutil
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from autograder.authoring.build import ensure_built
from autograder.commands import batch
from autograder.commands.examples import TRIAGE, copy_example, example_folders
from autograder.commands.links import make_links
from autograder.commands.simulate import simulate
from autograder.config import CONFIG_FILE, Config, load_config
from autograder.config.names import RESULTS, TERM_FILE
from autograder.gradebook import Gradebook
from autograder.intake.download import Attempt, Download
from autograder.intake.entries import file_entry
from autograder.model.files import write_files
from autograder.model.submission import Receipt, Student
from autograder.publish import publish
from autograder.workers.executors import WorkerOptions

STUDENT, TA = "student-001", "ta"
WARM_UP = "warm-up"
PORT = 8000  # that of `triage serve` by default
DAYS_LATE = (1, 0, 0, 5, 0, 0, 2, 0)  # for each student's warm-up, in the roster's order

_TERM = f"""\
title: Demo term
timezone: UTC
roster: roster.csv
staff:
  - {{name: Demo instructor, username: instructor, role: instructor}}
  - {{name: Demo TA, username: {TA}, role: ta}}
slip_days: 3
assignments:
  - folder: {WARM_UP}
  - folder: {TRIAGE}
    attempts: 10
"""
_WARM_UP = f"""\
name: {WARM_UP}
title: "Warm-up: the mean"
master: solutions/assignment.ipynb
seed: 315270948816
"""


@dataclass(frozen=True, slots=True)
class DemoTerm:
    folder: Path
    student_link: str
    ta_link: str


def demo_term(folder: Path, lesson: Config) -> DemoTerm:
    """`lesson` is built. A second run keeps the term's settings, hand-ins and marks."""
    if not (folder / TERM_FILE).exists():
        _make_folders(folder, lesson)
    # The demo runs even where it cannot confine, so it grades nothing once the site has been set
    # up and may have taken in anyone's work.
    if not (folder / RESULTS).exists():
        _grade_warm_up(load_config(folder / WARM_UP))
    student, ta = make_links(folder, f"http://127.0.0.1:{PORT}", only=[STUDENT, TA])
    return DemoTerm(folder, student.address, ta.address)


def _make_folders(folder: Path, lesson: Config) -> None:
    copy_example("blank", folder / WARM_UP)
    copy_example(TRIAGE, folder / TRIAGE)
    for built in (lesson.dist, lesson.assignment):  # which saves building the lesson again
        shutil.copytree(built, folder / TRIAGE / built.name, dirs_exist_ok=True)
    settings = (example_folders()[TRIAGE] / CONFIG_FILE).read_bytes()
    class_list = [f"student-{n:03},Student {n}\n" for n in range(1, len(DAYS_LATE) + 1)]
    files = {
        f"{WARM_UP}/{CONFIG_FILE}": _WARM_UP.encode() + _late(days=-7),
        f"{TRIAGE}/{CONFIG_FILE}": settings + _late(days=14),
        "roster.csv": "".join(["id,name\n", *class_list]).encode(),
        TERM_FILE: _TERM.encode(),  # last, since it shows that the rest is there
    }
    write_files(folder, files)


def _late(days: int) -> bytes:
    due = datetime.now(UTC) + timedelta(days=days)
    return f"\nlate:\n  due: {due:%Y-%m-%d} 17:00\n  penalty_per_day: 10%\n".encode()


def _grade_warm_up(config: Config) -> None:
    assert config.late.due
    build = ensure_built(config)
    students = simulate(config, config.root / "submissions", len(DAYS_LATE))
    attempts = []
    for student, days in zip(students, DAYS_LATE, strict=True):
        time = config.late.due + timedelta(days=days, hours=-2)
        receipt = Receipt((Student(student.key),), student.path.name, time)
        attempts.append(Attempt(receipt, (file_entry(student.path),)))
    with (
        Gradebook.open(config.results, build.course, config.late, create=True) as book,
        closing(WorkerOptions(own_code=True).make_executor(build, (config.root,))) as executor,
    ):
        batch.take_in(book, Download("simulated class", tuple(attempts)), "submissions")
        batch.regrade(book, executor, [student.key for student in students])
        publish(book, build.course, config.results)
