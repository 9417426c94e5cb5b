"""The term's sheet and export, and each assignment's own files, say the same."""

import csv
from fractions import Fraction
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from autograder.cli import main
from autograder.commands import opening
from autograder.model.submission import Student
from autograder.publish import in_step, publish
from autograder.publish.lms.fill import Filled, in_blocks
from autograder.publish.lms.sheets import Column
from tests.gradebook.office import attempt, notebook
from tests.support import write

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,hw1 (11),Quiz (12),Second homework (13),hw3 (14)
    Points Possible,,,,,4,9,4,4
"Quill, Ada",4711,1001,ada,A,,7,,
"Reed, Bo",4712,1002,bo,A,,8,2.5,
"""


@pytest.fixture
def graded(school, monkeypatch):
    """Ada is two days late twice. Bo is on time for hw1, and hands in nothing else."""

    def built(config):
        return SimpleNamespace(course=school.office(config.name).course)

    for module in (opening, in_step):
        monkeypatch.setattr(module, "ensure_built", built)
    monkeypatch.chdir(school.root)
    school.set_term(assignments="[hw1, {folder: hw2, column: Second homework}, hw3]")
    for name, who, days in (("hw2", "1001", 2), ("hw1", "ada@example.edu", 2), ("hw1", "1002", 0)):
        school.hand_in(name, who, days, source=who)
        with school.office(name).open() as book:
            publish(book, book.course, book.folder)
    write(school.root, {"canvas.csv": CANVAS})
    return school


def triage(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def export(options=""):
    return triage(f"export --to canvas --template canvas.csv --file up.csv {options}")


def rows(path):
    return list(csv.reader(path.read_text(encoding="utf-8").splitlines()))


def published(school, name):
    """Ada's total in grades.csv, and her page."""
    header, ada, _ = rows(school.root / name / "results" / "grades.csv")
    page = school.root / name / "results" / "feedback" / "1001.html"
    return ada[header.index("total")], page.read_text(encoding="utf-8")


@pytest.mark.parametrize("folder", [".", "hw2"])
def test_the_sheet_has_a_row_for_each_person_and_a_column_for_each_assignment(graded, folder):
    run = triage(f"sheet --file all.csv --course {folder}")

    assert (run.exit_code, "Not graded yet: hw3." in run.output) == (0, True)
    assert rows(graded.root / "all.csv") == [
        ["student", "name", "email", "hw1", "hw2", "hw3", "slip_days_left", "provisional"],
        ["1001", "Ada Quill", "ada@example.edu", "4", "3.6", "", "0", ""],
        ["1002", "Bo Reed", "bo@example.edu", "4", "", "", "3", ""],
    ]


def test_the_sheet_keeps_work_from_someone_who_is_not_on_the_roster(graded):
    graded.office("hw2").run(attempt("=stranger", notebook()), source="late")

    assert triage("sheet --file all.csv").exit_code == 1
    assert rows(graded.root / "all.csv")[-1] == ["'=stranger", "", "", "", "4", "", "3", "hw2"]


def test_a_stranger_with_a_students_number_takes_neither_their_cell_nor_their_days(graded):
    graded.hand_in("hw3", "0bo", 0, roster=[Student("0bo", "Bo Reed", "bo@example.edu")])
    graded.hand_in("hw3", Student("1002", "mossal", ids=("canvas:1002",)), 5, source="canvas")

    triage("sheet --file all.csv")

    bo, stranger = rows(graded.root / "all.csv")[2:]
    assert (bo[0], bo[5:]) == ("1002", ["4", "3", ""])
    assert (stranger[0], stranger[5:]) == ("1002 (not on the roster)", ["3.2", "0", "hw3"])


@pytest.mark.parametrize("path", ["roster.csv", "hw1/results/grades.csv"])
def test_the_sheet_overwrites_no_file_of_the_term(graded, path):
    assert "a file in use" in triage(f"sheet --file {path}").output


def test_the_export_holds_no_cell_that_is_not_our_grade(graded):
    run = export()

    assert (run.exit_code, "Upload all 2 files" in run.output) == (0, True)
    first, second = (rows(graded.root / name) for name in ("up.csv", "up-2-of-2.csv"))
    assert [row[4:] for row in first] == [["Section", "hw1 (11)"], ["", "4"], *[["A", "4"]] * 2]
    assert second[0][5:] == ["Second homework (13)"]
    assert second[2:] == [["Quill, Ada", "4711", "1001", "ada", "A", "3.6"]]


def test_the_export_leaves_out_grades_that_the_lms_already_has(graded):
    write(graded.root, {"canvas.csv": CANVAS.replace("A,,8", "A,4.00,8")})

    run = export()

    assert (run.exit_code, "already has 1 grade" in run.output) == (0, True)
    assert [row[5:] for row in rows(graded.root / "up.csv")[2:]] == [["4", "3.6"]]
    assert [path.name for path in graded.root.glob("up*")] == ["up.csv"]


def test_an_lms_that_is_up_to_date_gets_no_file_and_needs_nobody(graded):
    write(graded.root, {"canvas.csv": CANVAS.replace("A,,8", "A,4,8").replace(",7,", "4,7,3.6")})

    assert export().exit_code == 0
    assert not [*graded.root.glob("up*")]


@given(st.lists(st.sets(st.integers(0, 5)), max_size=6))
def test_each_grade_is_in_one_block_and_no_block_has_a_gap(columns):
    filled = [
        Filled(Column(index, "", None), {line: f"{index}.{line}" for line in lines}, (), {})
        for index, lines in enumerate(columns)
    ]

    blocks = in_blocks(filled)

    def cells(group):
        return sorted((each.column.index, *cell) for each in group for cell in each.points.items())

    assert cells(each for block in blocks for each in block) == cells(filled)
    assert all(each.points.keys() == block[0].points.keys() for block in blocks for each in block)
    assert len(blocks) <= len(columns)


def test_one_assignments_export_gives_the_same_grade(graded):
    export("--course hw2 --column 13")

    assert rows(graded.root / "up.csv")[2][5:] == ["3.6"]


def test_the_only_column_of_a_sheet_is_not_taken_for_every_assignment(graded):
    lines = (",".join(row[:6]).replace(", ", " ") for row in rows(graded.root / "canvas.csv"))
    write(graded.root, {"canvas.csv": "\n".join(lines)})
    graded.set_term()

    run = export()

    assert (run.exit_code, "hw2 is not exported" in run.output) == (1, True)
    assert rows(graded.root / "up.csv")[2][5:] == ["4"]


def test_two_assignments_cannot_go_into_one_column(graded):
    graded.set_term(assignments="[hw1, {folder: hw2, column: 11}]")

    assert "hw1 and hw2 both match" in export().output
    assert not (graded.root / "up.csv").exists()


def test_a_change_to_one_assignment_rewrites_the_files_of_a_later_one(graded):
    total, page = published(graded, "hw2")
    assert (total, "This takes 1 slip day" in page) == ("3.6", True)

    triage("extend 1001 2031-02-05 17:00 --course hw1 --by ta")

    total, page = published(graded, "hw2")
    assert (total, "This takes 2 slip days" in page) == ("4", True)


@pytest.mark.parametrize(("slip_days", "total"), [(0, "3.2"), (4, "4")])
def test_an_edit_to_the_term_reaches_every_file_at_the_next_command(graded, slip_days, total):
    graded.set_term(slip_days)

    export("--course hw1")

    assert published(graded, "hw2")[0] == total
    assert graded.office("hw2").student_grade("1001").total == Fraction(total)
