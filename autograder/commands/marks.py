"""Written marks to a spreadsheet and back. They reach the published files at once."""

from pathlib import Path

from autograder.commands.opening import open_gradebook
from autograder.gradebook.marks_sheet import Imported, read_sheet, write_sheet
from autograder.publish import publish


def export_marks(course: Path, out: Path | None, sheet: Path) -> int:
    with open_gradebook(course, out) as book:
        return write_sheet(book, sheet)


def import_marks(course: Path, out: Path | None, sheet: Path, by: str, replace: bool) -> Imported:
    with open_gradebook(course, out) as book:
        imported = read_sheet(book, sheet, by, replace=replace)
        publish(book, book.course, book.folder)
    return imported
