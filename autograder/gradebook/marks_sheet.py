"""Written marks through a spreadsheet and back.

Each row carries a code: which answer it is, which version of the answer and its mark it showed,
and a checksum of the cells as they were written. So only rows that a person edited count.
"""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from zlib import crc32

from autograder.errors import InputError
from autograder.gradebook.book import Gradebook
from autograder.gradebook.history import Kind
from autograder.gradebook.marks_entry import Judgement, Marks, Written
from autograder.intake.answers import DOUBTS
from autograder.intake.table import Row, Table, as_text, check_csv_name, read_number, read_table
from autograder.model.storage import show_points

HEADER = ("student", "question", "answer", "out of", "points", "comment", "code")
LONGEST_CELL = 30_000  # characters; Excel holds 32,767
MOST_PROBLEMS = 20

_CODE = re.compile(r"m([0-9a-f]{1,13})-([0-9a-f]+-\d+)-([0-9a-f]{8})")
_NEW_SHEET = "Leave this row's points and comment empty, and mark it in a new sheet."


@dataclass(frozen=True, slots=True)
class Imported:
    saved: int
    unmarked: int
    action: int | None  # for `undo`; None when nothing was saved
    notes: list[str]


def write_sheet(book: Gradebook, path: Path) -> int:
    """Write a row for each answer, and say how many."""
    check_csv_name(path)
    marks = Marks(book)
    rows = [_row(marks, written) for name in marks.questions for written in marks.to_question(name)]
    if not rows:
        problem = "There are no written answers to mark."
        raise InputError(str(book.folder), problem, "No sheet was written.")
    try:
        with path.open("x", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows([HEADER, *rows])
    except FileExistsError as error:
        problem = "This file exists, and may hold marks."
        raise InputError(str(path), problem, "Choose another name, or delete it.") from error
    return len(rows)


def read_sheet(book: Gradebook, path: Path, by: str, *, replace: bool = False) -> Imported:
    """Save every edited row, or none. Only `replace` overwrites a mark that it did not show."""
    table = read_table(path, HEADER)
    for name in ("points", "comment", "code"):
        if table.column(name) is None:
            remedy = "Start from the sheet that `triage marks export` writes, and keep its columns."
            raise InputError(str(path), f"There is no `{name}` column.", remedy)
    with book.transaction():
        reader = _Reader(book, table, replace)
        edits, marks, action = reader.edits(), reader.marks, None
        if edits:
            saved = marks.save(edits, f"{by} ({path.name})")
            text = f"Imported {len(edits):,} of the marks from {path.name}"
            action = book.history.record(Kind.MARKS, text, by, str(saved))
        answers = [written for name in marks.questions for written in marks.to_question(name)]
    unmarked = sum(_cells(marks, written)[0] is None for written in answers)
    return Imported(len(edits), unmarked, action, reader.notes)


def _row(marks: Marks, written: Written) -> tuple[str, ...]:
    points, comment = _cells(marks, written)
    return (
        as_text(written.student),
        as_text(written.question),
        as_text("\n\n".join(_shown(written))[:LONGEST_CELL]),
        show_points(marks.questions[written.question].points),
        show_points(points),
        as_text(comment),
        f"m{written.id:x}-{written.version}-{_checksum(points, comment)}",
    )


def _shown(written: Written) -> Iterator[str]:
    answer = written.answer
    if len(answer.text) + len(answer.elsewhere) > LONGEST_CELL - 1000:
        yield "[Too long for a cell: read it in `triage review`.]"
    if written.displays:
        yield "[It has pictures or outputs too: see them in `triage review`.]"
    yield answer.text or f"[{DOUBTS[answer.place]}]"
    if answer.elsewhere:
        yield f"[Written elsewhere in the notebook:] {answer.elsewhere}"


def _cells(marks: Marks, written: Written) -> tuple[Fraction | None, str]:
    judgement = written.judgement
    points = judgement.worth(marks.questions[written.question]) if judgement else None
    return points, judgement.comment if judgement and points is not None else ""


def _checksum(points: Fraction | None, comment: str) -> str:
    return f"{crc32(' '.join([show_points(points), '|', *comment.split()]).encode()):08x}"


class _Reader:
    def __init__(self, book: Gradebook, table: Table, overwrite: bool) -> None:
        self.marks = Marks(book)
        self.notes = table.notes
        self._overwrite = overwrite
        self._students = book.students
        self._table = table
        self._columns = {name: table.column(name) for name in HEADER}

    def edits(self) -> list[tuple[Written, Judgement]]:
        edits: dict[Written, Judgement] = {}
        problems = []
        for row in self._table.rows:
            try:
                if (edit := self._edit(row)) and edits.setdefault(*edit) != edit[1]:
                    raise InputError("", "Another row marks this answer differently.", "Keep one.")
            except InputError as error:
                problems.append(f"  line {row.line}: {error.problem} {error.remedy}")
        if problems:
            if more := len(problems[MOST_PROBLEMS:]):
                problems[MOST_PROBLEMS:] = [f"  and {more} more"]
            remedy = "\n".join(["Correct these rows and import it again:", *problems])
            raise InputError(self._table.where, "No marks were saved.", remedy)
        return list(edits.items())

    def _edit(self, row: Row) -> tuple[Written, Judgement] | None:
        cells = {name: row.get(column) for name, column in self._columns.items()}
        comment = "\n".join(cells["comment"].splitlines())
        if not (cells["points"] or comment):
            return None
        if not (cells["code"] or cells["question"] or self._students.called(cells["student"])):
            self.notes.append(f"Line {row.line} names no student or answer, and was left out.")
            return None
        points = read_number(cells["points"])
        if points is None:
            problem = f"`{cells['points'][:40]}` is not a number."
            problem = problem if cells["points"] else "There is a comment but no points."
            raise InputError("", problem, "Write the points as 4 or 3.5.")
        code = _CODE.fullmatch(cells["code"].lower())
        if code is None:
            raise InputError("", "Its code is missing or altered.", "Copy it from a new sheet.")
        checksum = _checksum(points, comment)
        if checksum == code[3]:
            return None
        written = self._answer(int(code[1], 16), code[2], cells)
        now = _cells(self.marks, written)
        if checksum == _checksum(*now):
            return None
        # Two copies of one sheet cannot be told from a corrected one, whoever imports them.
        if written.version != code[2] and written.saved and not self._overwrite:
            problem = (
                f"{written.saved.by} has marked this answer since the sheet was written, "
                f"with {show_points(now[0]) or 'no points'}."
            )
            raise InputError("", problem, "Empty this row to keep that mark, or give --replace.")
        judgement = Judgement((), points, comment)
        if written.judgement and show_points(points) == show_points(now[0]):
            judgement = replace(written.judgement, comment=comment)  # it keeps its rubric items
        self.marks.check(written.question, judgement)
        return written, judgement

    def _answer(self, number: int, version: str, cells: dict[str, str]) -> Written:
        written = self.marks.answer(number)
        if written is None:
            problem = "This answer is not in the gradebook."
            raise InputError("", problem, "Check that the sheet is for these results.")
        if not version.startswith(f"{written.digest}-"):
            raise InputError("", "The answer has changed since the sheet was written.", _NEW_SHEET)
        # A spreadsheet may mangle an id, so the row is refused only if it names another student.
        students = self._students.called(cells["student"]) or [written.student]
        question = cells["question"]
        if written.student not in students or question in self.marks.questions.keys() - {
            written.question
        }:
            problem = f"Its code is that of {written.student}'s answer to {written.question}."
            raise InputError("", problem, "Sort whole rows, never single columns.")
        return written
