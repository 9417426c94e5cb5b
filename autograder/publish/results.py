"""The results folder, made in one pass over the gradebook."""

import csv
from pathlib import Path

from filelock import FileLock

from autograder.gradebook import Gradebook
from autograder.model.course import Course
from autograder.publish import FEEDBACK, GRADES, REPORT, grades
from autograder.publish.feedback import feedback_page
from autograder.publish.files import replacing
from autograder.publish.pages import PageNames, remove_stale_pages, write_page
from autograder.publish.report import report_page
from autograder.publish.tally import Tally


def write_results(book: Gradebook, course: Course, out: Path) -> None:
    # In turns, or a pass that began before a change could finish after the one that shows it.
    with FileLock(out / ".publishing"):
        _write(book, course, out)


def _write(book: Gradebook, course: Course, out: Path) -> None:
    folder = out / FEEDBACK
    folder.mkdir(parents=True, exist_ok=True)
    names = PageNames()
    tally = Tally(course)
    with replacing(out / GRADES) as file:
        sheet = csv.writer(file)
        sheet.writerow(grades.header(course))
        for standing in book.standings():
            sheet.writerow(grades.row(standing, course))
            name = names.claim(standing.student.key)
            write_page(folder / name, feedback_page(standing, course))
            tally.add(standing, name)
    remove_stale_pages(folder, names)
    with replacing(out / REPORT) as file:
        file.writelines(report_page(tally, book, course))
