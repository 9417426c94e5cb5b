"""The results folder, made in one pass over the gradebook."""

import csv
from collections.abc import Iterable
from pathlib import Path

from filelock import FileLock

from autograder.gradebook import Gradebook
from autograder.model.course import Course
from autograder.publish import FEEDBACK, GRADES, REPORT, findings, grades
from autograder.publish.files import replacing
from autograder.publish.in_step import others_in_step
from autograder.publish.pages import PageNames, Pages
from autograder.publish.report import report_page
from autograder.publish.tally import Tally


class Results:
    def __init__(self, book: Gradebook, course: Course, out: Path) -> None:
        self._book, self._course, self._out = book, course, out
        self._folder = out / FEEDBACK
        self._folder.mkdir(parents=True, exist_ok=True)
        self._names: dict[str, str] = {}
        self._pages = Pages(self._folder, course)

    def write_ahead(self, keys: Iterable[str]) -> None:
        """Write these students' pages while others are being judged, to leave less for the end."""
        if not self._names:
            names = PageNames()
            self._names = {key: names.claim(key) for key in self._book.students.everyone()}
        for key in self._names.keys() & keys:
            self._pages.write(self._names[key], self._book.student_grade(key))

    def write(self) -> None:
        with others_in_step(
            self._book, lambda book: Results(book, book.course, book.folder)._write()
        ):
            self._write()

    def _write(self) -> None:
        # One writer at a time. Otherwise a slow pass that began before a change could overwrite the
        # files of a later pass that shows the change.
        with FileLock(self._out / ".publishing"):
            names, tally = PageNames(), Tally(self._course)
            with (
                replacing(self._out / findings.FINDINGS) as findings_file,
                replacing(self._out / GRADES) as file,
            ):
                sheet, said = csv.writer(file), csv.writer(findings_file)
                said.writerow(findings.HEADER)
                sheet.writerow(grades.header(self._course))
                for grade in self._book.student_grades():
                    sheet.writerow(grades.row(grade, self._course))
                    said.writerows(findings.rows(grade))
                    name = names.claim(grade.student.key)
                    self._pages.write(name, grade)
                    tally.add(grade, name)
            self._pages.finish(names)
            with replacing(self._out / REPORT) as file:
                file.writelines(report_page(tally, self._book, self._course))
