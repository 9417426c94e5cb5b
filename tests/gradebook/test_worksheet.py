"""What Moodle's worksheet says of times and drafts. The work is due on 4 March at 17:00."""

from dataclasses import replace
from fractions import Fraction
from zipfile import ZipInfo

import pytest

from autograder.commands.export import Request, export
from autograder.intake.roster import read_roster
from autograder.model.submission import Student
from tests.gradebook.office import notebook
from tests.intake.samples import folder_of, zipped

HEADER = (
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments\n"
)
GERMAN = "ID,Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Offen,Abgabe,Bewertet,Kommentar\n"
SUBMITTED = "Submitted for grading"
LATE = f"{SUBMITTED} - 4 days 2 hours late"
EXTENDED = "Extension granted until: Friday, 7 March 2031, 5:00 PM"


@pytest.fixture
def grade(office, tmp_path):
    files = {"Ada Quill_7_assignsubmission_file/hw.ipynb": notebook()}

    def grade(status, modified="-", header=HEADER, roster=True):
        sheet = f'{header}Participant 7,Ada Quill,a@x.edu,"{status}",,10.00,Yes,"{modified}",-,\n'
        (path := tmp_path / "sheet.csv").write_text(sheet, encoding="utf-8")
        office.run_folder(folder_of(tmp_path / "all", files), read_roster(path) if roster else None)
        return office.student_grade("7")

    return grade


@pytest.mark.parametrize(
    ("status", "modified", "percent"),
    [
        (SUBMITTED, "Tuesday, 4 March 2031, 5:00 PM", 0),
        (f"{SUBMITTED} - 30 secs late", "Tuesday, 4 March 2031, 5:00 PM", 10),
        (LATE, "Saturday, 8 March 2031, 7:10 PM", 50),
        (f"{LATE} - Graded", "Saturday, March 8, 2031, 19:10", 50),
        (LATE, "-", 50),
        (f"{SUBMITTED} - 3 mins 31 secs late - Released -  - ", "-", 10),
        (f"{SUBMITTED} -  - ", "-", 0),
        (f"{SUBMITTED} - {EXTENDED}", "Thursday, 6 March 2031, 9:00 AM", 0),
        (f"{SUBMITTED} - 1 hour late - {EXTENDED}", "Friday, 7 March 2031, 6:00 PM", 10),
    ],
)
def test_its_times_give_the_penalty(grade, status, modified, percent):
    given = grade(status, modified)

    assert (given.late_share * 100, given.needs) == (percent, ())


@pytest.mark.parametrize(
    "row",
    [
        (SUBMITTED, "Thursday, 6 March 2031, 9:00 AM"),
        (f"{SUBMITTED} - late",),
        (LATE, "Monday, 3 March 2031, 9:00 AM"),
        ("Zur Bewertung abgegeben - 4 Tage 2 Stunden später", "8. März 2031, 19:10", GERMAN),
        ("Entwurf (nicht abgegeben)", "-", GERMAN),
        ("No submission - Assignment is overdue by: 4 days",),
    ],
)
def test_what_does_not_add_up_goes_to_a_person(grade, row):
    assert grade(*row).needs_a_person


def test_a_draft_waits_until_it_is_chosen_and_for_nothing_else(office, grade):
    assert "Draft" in grade("Draft (not submitted)").needs[0]
    with office.open() as book:
        book.override("7", "penalty", Fraction(0), "None.", "ta")
    office.choose("7", prefer="hw.ipynb")
    assert office.student_grade("7").needs_a_person

    office.choose("7")

    assert not grade("Draft (not submitted)").needs_a_person


def test_the_penalty_outlasts_a_plain_roster_and_a_loose_file(office, grade, tmp_path):
    grade(LATE)

    office.run(source="none", roster=[Student("aq", "Ada Quill")])
    assert office.student_grade("7").late_share == Fraction(1, 2)
    office.run_folder(folder_of(tmp_path / "mail", {"7.ipynb": notebook(3)}))

    given = office.student_grade("7")
    assert (given.autograded, given.late_share, given.needs_a_person) == (3, Fraction(1, 2), True)


def test_a_late_resubmission_is_not_on_time_by_an_old_worksheet(office, grade, tmp_path):
    def download(day, points):
        file = ZipInfo("Ada Quill_7_assignsubmission_file/hw.ipynb", (2031, 3, day, 19, 10, 0))
        office.run_folder(
            folder_of(tmp_path, {"m.zip": zipped({file: notebook(points)})}) / "m.zip"
        )

    download(3, 4)
    assert not grade(SUBMITTED, "Monday, 3 March 2031, 7:10 PM").needs_a_person

    download(8, 3)
    assert "newer than" in office.student_grade("7").needs[0]

    given = grade(LATE, "Saturday, 8 March 2031, 7:10 PM")
    assert (given.autograded, given.late_share, given.needs) == (3, Fraction(1, 2), ())


@pytest.mark.parametrize("status", [LATE, "Draft (not submitted)"])
def test_a_template_that_knows_more_than_the_gradebook_holds_the_row_back(
    office, grade, tmp_path, status
):
    grade(status, roster=False)
    request = Request("moodle", tmp_path / "sheet.csv", tmp_path / "up.csv", autograded=True)

    with office.open() as book:
        done = export(book, replace(request, scale=False))

    assert (done.grades, "--roster" in done.left_out[0].reason) == (0, True)
