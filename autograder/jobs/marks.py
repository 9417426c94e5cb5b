"""Written marks to a spreadsheet and back. They reach the published files at once."""

from pathlib import Path

from autograder.authoring.build import ensure_built
from autograder.config import load_config
from autograder.gradebook import Gradebook
from autograder.gradebook.marks_sheet import Imported, read_sheet, write_sheet
from autograder.publish import publish


def export_marks(course: Path, out: Path | None, sheet: Path) -> int:
    with _open(course, out) as book:
        return write_sheet(book, sheet)


def import_marks(course: Path, out: Path | None, sheet: Path, by: str) -> Imported:
    with _open(course, out) as book:
        imported = read_sheet(book, sheet, by)
        publish(book, book.course, book.folder)
    return imported


def _open(course: Path, out: Path | None) -> Gradebook:
    config = load_config(course)
    return Gradebook.open(out or config.results, ensure_built(config).course, config.late)
