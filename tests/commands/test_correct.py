"""From the download to the upload, through the commands that a TA types."""

import csv
import json
import re

import pytest
from openpyxl import Workbook

from autograder.config import load_config
from tests.intake import samples
from tests.intake.samples import folder_of, zipped
from tests.support import edit_master, run_triage, solved_notebook

pytestmark = pytest.mark.slow

LATE = "late:\n  timezone: UTC\n  due: 2031-03-04 17:00\n  penalty_per_day: 10%\n"
CANVAS = (
    "Student,ID,SIS Login ID,Section,Midterm (8),Centre and spread (9)\n"
    "Points Possible,,,,100.00,15.00\n"
    '"Extended, Ada",4711,ada,A,,\n"Reed, Bo",4712,bo,A,71.00,\n"Lund, Cy",4713,cy,A,,\n'
)


class Desk:
    def __init__(self, course):
        self.course = course
        self.configure(LATE)
        self.right = self.notebook()
        self.wrong = self.notebook(mean="def mean(values): return 0")  # it earns 6 of 10
        folder_of(course, {"canvas.csv": CANVAS})

    def configure(self, lines):
        with (self.course / "grading_config.yaml").open("a", encoding="utf-8") as file:
            file.write(lines)

    def notebook(self, **answers):
        return json.dumps(solved_notebook(load_config(self.course), answers))

    def run(self, *arguments, status=0):
        done = run_triage(*arguments, cwd=self.course)
        print("$ triage", *arguments, "\n", done.stdout, done.stderr)
        assert done.returncode == status
        return done.stdout + done.stderr

    def grade(self, name, files, *options, status=0):
        folder_of(self.course, {name: zipped(files) if isinstance(files, dict) else files})
        return self.run("grade", name, "--no-hints", *options, status=status)

    def export(self, *options, status=0):
        files = ("--template", "canvas.csv", "--file", "up.csv")
        return self.run("export", "--to", "canvas", *files, *options, status=status)

    def rows(self, name="results/grades.csv"):
        with (self.course / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def column(self, name):
        return {row["student"]: row[name] for row in self.rows()}


@pytest.fixture
def desk(course_copy):
    return Desk(course_copy)


def number_to_undo(output):
    return re.search(r"`triage undo (\d+)`", output)[1]


def test_wrong_downloads_and_unmatched_files_are_put_right(desk):
    files = {"ada_4711_901_a.ipynb": desk.right, "bo_4712_902_a.zip": b"PK\x03\x04cut"}
    files |= {"bo_4712_903_draft.ipynb": desk.wrong, "Untitled.ipynb": desk.right}
    desk.grade("all.zip", files, "--roster", "canvas.csv", status=1)
    assert desk.column("provisional") == {"4711": "", "4712": "yes", "4713": ""}
    assert "Untitled.ipynb" in desk.export("--autograded", status=1)

    other = samples.notebook("def parse(text): ...")
    later = {"ada_4711_951_b.ipynb": other, "bo_4712_952_b.ipynb": other}
    assert "another assignment" in desk.grade("other.zip", later, status=2)
    mistaken = desk.grade("one.zip", {"ada_4711_951_b.ipynb": other}, status=1)
    assert desk.column("autograded")["4711"] == ""
    assert "one.zip (Canvas)" in desk.run("undo")
    desk.run("undo", number_to_undo(mistaken))

    assert "Untitled.ipynb" in desk.run("assign")
    desk.run("assign", "Untitled.ipynb", "Cy Lund")
    assert "draft.ipynb" in desk.run("choose", "bo")
    folder_of(desk.course, {"print.ipynb": samples.notebook("print(1)")})
    assert "does not look like" in desk.run("choose", "bo", "--attach", "print.ipynb", status=2)
    desk.run("choose", "bo", "--file", "draft.ipynb")
    desk.run("override", "ada", "total", "0", "--reason", "Copied.", "--by", "kim")
    overrule = ("override", "ada", "total", "15", "--reason", "No.", "--by", "lee")
    assert "kim set total to 0" in desk.run(*overrule, status=2)
    desk.export("--autograded")

    uploaded = desk.rows("up.csv")[1:]
    assert [row["Centre and spread (9)"] for row in uploaded] == ["0", "6", "10"]
    assert "Midterm (8)" not in uploaded[0]


def test_no_penalty_or_flag_goes_before_its_cause_does(desk):
    lacking = desk.notebook(variance="def variance(values):\n    import absent_package")
    files = {"HW_ada_attempt_2031-03-07-09-00-00_a.ipynb": desk.right}
    files |= {"HW_bo_attempt_2031-03-07-09-00-00_a.ipynb": desk.right}
    files |= {"HW_cy_attempt_2031-03-03-09-00-00_a.ipynb": lacking}
    desk.grade("all.zip", files, "--roster", "canvas.csv", status=1)

    assert "In doubt" in desk.run("override", "cy", "penalty", "20%", "--reason", "Agreed.")
    assert "another hand-in was late" in desk.grade("bo.ipynb", desk.wrong, status=1)
    desk.configure("  extensions:\n    Ada Extended: 2031-03-08\n    Di Holt: 2031-03-08\n")
    assert "Di Holt" in desk.export("--autograded", status=1)
    assert "Di Holt" in desk.run("extend", "cy", "2031-03-05")

    assert "Di Holt" in (desk.course / "results/report.html").read_text(encoding="utf-8")
    assert desk.column("late_penalty_percent") == {"ada": "", "bo": "30", "cy": "20"}
    assert desk.column("provisional") == {"ada": "", "bo": "yes", "cy": "yes"}
    assert [row["ID"] for row in desk.rows("up.csv")] == ["", "4711"]


def test_gradescope_going_back_to_an_earlier_submission_needs_a_person(desk):
    def export(number, email, work):
        metadata = (
            f"submission_{number}:\n  :submitters:\n  - :name: Ada Quill\n    :sid: '1001'\n"
            f"    :email: {email}\n  :created_at: 2031-03-0{number} 12:00:00.000000000 Z\n"
        )
        return {"submission_metadata.yml": metadata, f"submission_{number}/a.ipynb": work}

    desk.grade("first.zip", export(2, "ada@old.edu", desk.wrong))
    desk.grade("second.zip", export(1, "ada@new.edu", desk.right), status=1)
    desk.run("choose", "ada@new.edu", desk.run("choose", "1001").splitlines()[2].split()[0])
    desk.grade("third.zip", export(1, "ada@new.edu", desk.right))

    assert desk.column("autograded") == {"ada@old.edu": "10"}


def test_marks_conflict_are_undone_and_follow_a_new_name(desk):
    book = Workbook()
    for row in (["Name", "ID", "Section", "HW1 (10)"], ["Ada Quill", "aq12", "A"], ["Total"]):
        book.active.append(row)
    book.save(desk.course / "class.xlsx")
    assert "left out 'Total'" in desk.grade("aq12.ipynb", desk.right, "--roster", "class.xlsx")
    desk.run("marks", "export", "marks.csv")
    (row,) = desk.rows("marks.csv")

    def bring_back(points, *options, status=0):
        with (desk.course / "marks.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([row, (row | {"points": points}).values()])
        return desk.run("marks", "import", "marks.csv", *options, status=status)

    bring_back("4")
    assert "has marked this answer" in bring_back("2", status=2)
    desk.run("undo", number_to_undo(bring_back("2", "--replace")))
    edit_master(desk.course, "name: outliers", "name: extremes")
    rubrics = desk.course / "solutions/rubrics.yaml"
    rubrics.write_text(rubrics.read_text().replace("outliers:", "extremes:"))
    said = desk.grade("aq12.ipynb", desk.right)

    assert "outliers is now extremes" in said and "To fill in the totals" not in said
    assert desk.column("total") == {"aq12": "14"}
