"""`triage choose`, `assign` and `undo`. Each regrades and republishes what it changes."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.build import ensure_built
from autograder.commands import batch
from autograder.commands.opening import open_gradebook
from autograder.config import load_config
from autograder.gradebook import Gradebook, choices
from autograder.gradebook import undo as undoing
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.history import Action
from autograder.gradebook.renames import follow_questions
from autograder.gradebook.strays import Stray
from autograder.intake.entries import MAX_HAND_IN_MB
from autograder.model.grade import StudentGrade
from autograder.model.submission import Upload
from autograder.publish import publish
from autograder.workers.executors import WorkerOptions


@dataclass(frozen=True, slots=True)
class Corrected:
    action: Action  # the one that was taken, or undone
    students: int
    grade: StudentGrade | None  # afterwards, when one student was affected
    news: list[str]


def list_actions(course: Path, out: Path | None) -> list[Action]:
    with open_gradebook(course, out) as book:
        return book.history.actions()


def list_strays(course: Path, out: Path | None) -> list[Stray]:
    with open_gradebook(course, out) as book:
        return book.strays()


def list_attempts(course: Path, out: Path | None, student: str) -> tuple[list[Attempt], int | None]:
    """A student's attempts, and the id of the one that counts."""
    with open_gradebook(course, out) as book:
        key = book.students.find(student)
        counting = None if book.facts(key).tied else book.store.counting(key)
        return book.store.attempts(key), counting.id if counting else None


def choose(
    course: Path,
    out: Path | None,
    student: str,
    *,
    attempt: int | None,
    file: str,
    attach: Path | None,
    by: str,
) -> Corrected:
    def change(book: Gradebook) -> list[str]:
        key = book.students.find(student)
        if attach is None:
            return choices.choose(book, key, by=by, attempt=attempt, prefer=file)
        with attach.open("rb") as opened:
            upload = Upload(attach.name, opened.read(MAX_HAND_IN_MB * 2**20 + 1))
        return choices.attach(book, key, upload, by=by, attempt=attempt)

    return _correct(course, out, change)


def assign(course: Path, out: Path | None, stray: str, student: str | None, by: str) -> Corrected:
    """With no `student`, dismiss the file."""

    def change(book: Gradebook) -> list[str]:
        if student is None:
            return choices.dismiss(book, stray, by=by)
        return choices.assign(book, stray, book.students.find(student), by=by)

    return _correct(course, out, change)


def undo(course: Path, out: Path | None, number: int, by: str) -> Corrected:
    return _correct(course, out, lambda book: undoing.undo(book, number, by=by), number)


def _correct(
    course: Path,
    out: Path | None,
    change: Callable[[Gradebook], list[str]],
    undone: int | None = None,
) -> Corrected:
    config = load_config(course)
    build, out = ensure_built(config), out or config.results
    with (
        Gradebook.open(out, build.course, config.late) as book,
        closing(WorkerOptions().make_executor(build, private=(config.root, out))) as executor,
    ):
        with book.transaction():
            news = follow_questions(book)
            keys = change(book)
            action = next(each for each in book.history.actions() if undone in (None, each.id))
        try:
            batch.regrade(book, executor, keys)
        finally:
            publish(book, book.course, out)  # the change stands even if no judge could start
        alone = len(keys) == 1 and book.students.get(keys[0])
        return Corrected(action, len(keys), book.student_grade(keys[0]) if alone else None, news)
