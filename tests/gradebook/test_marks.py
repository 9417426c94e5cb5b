import csv
from dataclasses import replace
from fractions import Fraction

import pytest

from autograder.errors import InputError
from autograder.gradebook.marks_entry import Judgement, Marks
from autograder.gradebook.marks_sheet import read_sheet, write_sheet
from autograder.model.course import HandoutCell
from tests.web.lesson import (
    COURSE,
    HANDOUT,
    PROMPT,
    RUBRIC,
    STUB,
    answered,
    code,
    hand_in,
    open_book,
    text,
)

WHO = Judgement(("who",), comment="Say how.")


@pytest.fixture
def book(tmp_path):
    with open_book(tmp_path / "results") as book:
        hand_in(book, answered("Villagers."), "ann")
        hand_in(book, answered("=1+1, or\nnobody"), "007")
        yield book


def written(book, key="ann"):
    return next(each for each in Marks(book).of_student(key) if each.question == "harm")


def mark(book, judgement, key="ann", by="ta"):
    return Marks(book).save([(written(book, key), judgement)], by)


def score(book, key="ann"):
    return book.student_grade(key).scores["harm"]


def with_rubric(book, *rubric):
    harm, cut = COURSE.written
    return open_book(book.folder, replace(COURSE, written=(replace(harm, rubric=rubric), cut)))


def test_a_mark_keeps_its_items_comment_and_author(book):
    mark(book, WHO)

    given = book.student_grade("ann").marks["harm"]

    assert (given.points, given.items, given.comment, given.by) == (1, RUBRIC[:1], "Say how.", "ta")
    assert score(book, "007") is None


def test_a_mark_survives_new_code_and_rewrapped_lines(book):
    hand_in(book, answered("Remote villagers."), "ann")
    mark(book, WHO)
    cells = answered("Remote\nvillagers. ")
    cells[STUB] = code("def double(number):\n    return 2 * number")

    hand_in(book, cells, "ann")

    assert score(book) == 1


def test_a_mark_survives_a_correction_to_the_prompt(book):
    mark(book, WHO)
    cells = list(HANDOUT)
    cells[PROMPT] = HandoutCell(text(cells[PROMPT].cell.source.replace("Who is", "Who gets")))

    with open_book(book.folder, replace(COURSE, handout=tuple(cells))) as corrected:
        corrected.store.read_latest("ann")
        assert score(corrected) == 1


def test_a_changed_answer_loses_its_mark(book):
    mark(book, WHO)

    hand_in(book, answered("Everyone."), "ann")

    assert score(book) is None
    assert Marks(book).lapsed(written(book)).judgement == WHO


def test_undo_brings_back_the_mark_before(book):
    first, second = mark(book, WHO), mark(book, Judgement(("how",)))

    Marks(book).undo(second)
    assert score(book) == 1
    Marks(book).undo(first)
    assert score(book) is None


def test_undo_leaves_a_later_mark_by_someone_else(book):
    mine = mark(book, WHO)
    mark(book, Judgement(("how",)), by="other")

    Marks(book).undo(mine)

    assert score(book) == 3


@pytest.mark.parametrize(
    "judgement",
    [
        Judgement(points=Fraction(40)),
        Judgement(points=Fraction(-1)),
        Judgement(("gone",)),
        Judgement(("who",), comment="x" * 5001),
    ],
)
def test_a_mark_that_does_not_fit_is_refused(book, judgement):
    with pytest.raises(InputError):
        mark(book, judgement)

    assert score(book) is None


def test_an_item_cannot_be_counted_twice(book):
    mark(book, Judgement(("who", "who")))

    assert score(book) == 1


@pytest.mark.parametrize("rubric", [RUBRIC[1:], (replace(RUBRIC[0], points=Fraction(9)),)])
def test_a_mark_that_the_course_no_longer_allows_is_unknown(book, rubric):
    mark(book, WHO)

    with with_rubric(book, *rubric) as edited:
        assert score(edited) is None


class Sheet:
    def __init__(self, book):
        self.book, self.path = book, book.folder / "marks.csv"
        write_sheet(book, self.path)
        with self.path.open(encoding="utf-8-sig", newline="") as file:
            self.rows = list(csv.DictReader(file))
        self.harm = {row["student"]: row for row in self.rows if row["question"] == "harm"}

    def bring_back(self, separator=",", **options):
        with self.path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(self.rows[0]), delimiter=separator)
            writer.writeheader()
            writer.writerows(self.rows)
        return read_sheet(self.book, self.path, "ta", **options)


def test_marks_come_back_from_a_sheet_as_a_spreadsheet_saves_it(book):
    sheet = Sheet(book)
    sheet.harm["007"].update(student="7", points="3,5", comment="Très bien;\r\nmerci")
    sheet.rows.reverse()
    sheet.rows.append({"student": "Total", "points": "3,5"})

    imported = sheet.bring_back(";")

    given = book.student_grade("007").marks["harm"]
    assert (given.points, given.comment) == (Fraction(7, 2), "Très bien;\nmerci")
    assert (imported.saved, imported.unmarked, len(imported.notes)) == (1, 3, 1)


def test_an_answer_is_never_a_formula(book):
    assert Sheet(book).harm["007"]["answer"].startswith("'=")


def test_a_sheet_is_never_overwritten(book):
    Sheet(book)

    with pytest.raises(InputError, match="may hold marks"):
        Sheet(book)


def test_unedited_rows_undo_nothing_done_since(book):
    mark(book, WHO)
    sheet = Sheet(book)
    mark(book, Judgement(("how",)), by="other")

    assert sheet.bring_back().saved == 0
    assert score(book) == 3


def test_editing_only_a_comment_keeps_the_rubric_items(book):
    mark(book, WHO)
    sheet = Sheet(book)
    sheet.harm["ann"]["comment"] = "Better."

    sheet.bring_back()

    assert written(book).judgement == replace(WHO, comment="Better.")


def test_a_sheet_with_other_points_is_a_conflict_even_under_the_same_name(book):
    sheet = Sheet(book)
    sheet.harm["ann"]["points"] = "2"
    assert (sheet.bring_back().saved, sheet.bring_back().saved) == (1, 0)

    sheet.harm["ann"]["points"] = "3"
    with pytest.raises(InputError, match=r"since the sheet was written, with 2\."):
        sheet.bring_back()
    assert score(book) == 2

    sheet.bring_back(replace=True)
    assert score(book) == 3


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda book, sheet: sheet.harm["ann"].update(points="40"), "from 0 to 4"),
        (lambda book, sheet: sheet.harm["ann"].update(points="3/4"), "not a number"),
        (lambda book, sheet: sheet.harm["ann"].update(points="", comment="Hm"), "no points"),
        (lambda book, sheet: sheet.harm["ann"].update(code=""), "code is missing"),
        (lambda book, sheet: sheet.harm["ann"].update(student="007"), "whole rows"),
        (lambda book, sheet: sheet.rows.append(sheet.harm["ann"] | {"points": "1"}), "Another row"),
        (lambda book, sheet: hand_in(book, answered("New."), "ann"), "answer has changed"),
        (lambda book, sheet: mark(book, WHO, by="other"), "other has marked"),
    ],
)
def test_one_bad_row_saves_nothing_and_is_named(book, spoil, said):
    sheet = Sheet(book)
    sheet.harm["007"]["points"] = sheet.harm["ann"]["points"] = "2"
    spoil(book, sheet)

    with pytest.raises(InputError, match=rf"line \d+: .*{said}"):
        sheet.bring_back()

    assert score(book, "007") is None
