"""A real gradebook into sheets. The course has 4 autograded points and 6 written ones."""

import ast
import csv
import io
import re
import zipfile
from dataclasses import replace
from datetime import timedelta
from fractions import Fraction

import nbformat
import pytest

from autograder.commands.export import Request, export
from autograder.errors import InputError
from autograder.intake.matching import lms_id
from autograder.model.submission import Student
from tests.gradebook.office import DUE, Office, attempt, notebook
from tests.intake.samples import folder_of, zipped

CANVAS = "Student,ID,SIS Login ID,Section,Quiz (8),Doubling (9),Final Score (2031)\n"
POINTS = "    Points Possible,,,,5.00,10.00,(read only)\n"
MOODLE = (
    "Identifier,Full name,Status,Group,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Online text,Last modified (grade),Feedback comments\n"
)


class Desk:
    """Ada has 9.5 points and Bo has 1."""

    def __init__(self, folder):
        self.office = Office(folder)
        self.template, self.file = folder / "sheet.csv", folder / "upload.csv"
        self.hand_in(Student("ada"), 4, "5.5")
        self.hand_in(Student("bo"), 1, "0")

    def hand_in(self, student, points, written=None, time=None, late=False):
        work = attempt(student, notebook(points, student.key), time, late=late)
        self.office.run(work, source=student.key)
        if written is not None:
            with self.office.open() as book:
                book.override(student.key, "why", Fraction(written), "Marked on paper.", "ta")

    def export(self, lms, sheet, **options):
        self.template.write_bytes(sheet.encode() if isinstance(sheet, str) else sheet)
        with self.office.open() as book:
            done = export(book, replace(Request(lms, self.template, self.file), **options))
        self.left_out = {each.student.key: each.reason for each in done.left_out}
        return done

    def column(self, index):
        text = self.file.read_text(encoding="utf-8")
        return [row[index] for row in list(csv.reader(io.StringIO(text)))[1:]]


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def canvas(ada="", bo="", more="", points=POINTS):
    return f"{CANVAS}{points}Ada,1,ada,A,4.00,{ada},80.00\nBo,2,bo,A,EX,{bo},0.00\n{more}"


def template(sheet, *cells):
    return re.sub("[«»]", "", sheet).format(*cells)


# What stands «so» is in the template, and must not go up again.
SHEETS = {
    "canvas": (
        "canvas",
        "utf-8-sig",
        "Student;ID;SIS Login ID;Section;«Notes;Quiz (8);»HW 2: Doubling (9)\r\n"
        ";;;;«;;»Manual Posting\r\n    Points Possible;;;;«;5,00;»10,00\r\n"
        "Quill, Ada;1;ada;A;«Ill;4,50;»{}\r\nReed, Bo;2;bo;A;«;;»{}\r\n",
        ("9,5", "1"),
    ),
    "moodle in German": (
        "moodle",
        "utf-8",
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,"
        "Bewertung kann geändert werden,Zuletzt geändert (Bewertung)«,Feedback als Kommentar»\n"
        'Teilnehmer/in7,Ada Quill,ada@example.edu,Abgegeben,{},"10,00",Ja,-«,- Gut gemacht»\n'
        'Teilnehmer/in8,Bo Reed,bo@example.edu,Abgegeben,{},"10,00",Ja,-«,»\n',
        ('"9,5"', "1"),
    ),
    "moodle reordered": (
        "moodle",
        "utf-8",
        "Maximum grade,Full name,Identifier,Grade\n"
        "10.00,Ada,Participant 7,{}\n10.00,Bo,Participant 8,{}\n",
        ("9.5", "1"),
    ),
    "blackboard": (
        "blackboard",
        "utf-16",
        '"Last Name"\t"First Name"\t"Username"\t«"Total [Total Pts: up to 10 Score] |3"\t»'
        '"HW [Total Pts: 10 Score] |4"«\t"Feedback to Learner"»\r\n'
        '"Quill"\t"Ada"\t"ada"\t«""\t»"{}"«\t"Good"»\r\n"Reed"\t"Bo"\t"bo"\t«""\t»"{}"«\t""»\r\n',
        ("9.5", "1"),
    ),
    "gradescope": (
        "gradescope",
        "utf-8",
        "Name,SID,Email,Total Score,Max Points,Status\n"
        "Ada Quill,1,ada@example.edu,{},10.0,Graded\nBo Reed,2,bo@example.edu,{},10.0,Graded\n",
        ("9.5", "1"),
    ),
    "brightspace": (
        "brightspace",
        "utf-8",
        "OrgDefinedId,Username,HW Points Grade <Numeric MaxPoints:10 Weight:5>,"
        "«Essay Text Grade,Adjusted Final Grade Numerator,»End-of-Line Indicator\r\n"
        "#001,#ada,{},«B,80,»#\r\n#002,#bo,{},«,,»#\r\n",
        ("9.5", "1"),
    ),
}


@pytest.mark.parametrize("name", SHEETS)
def test_a_sheet_comes_back_in_its_own_form_with_only_the_names_and_our_grades(desk, name):
    lms, encoding, sheet, grades = SHEETS[name]

    done = desk.export(lms, template(sheet, "", "").encode(encoding))

    assert desk.file.read_bytes() == re.sub("«.*?»", "", sheet).format(*grades).encode(encoding)
    assert (done.grades, done.needs_a_person) == (2, False)


def test_rows_with_no_known_grade_are_left_out_with_the_reason(desk):
    desk.hand_in(Student("cy"), 3)
    desk.office.run(attempt("di", b"%PDF"), source="di")
    desk.hand_in(Student("stranger"), 4, "6")
    more = 'Cy,3,cy,A,,,\nDi,4,di,A,,7.00,\nEd,5,ed,A,,8.00,\n"Student, Test",6,x,A,,,\n'

    done = desk.export("canvas", canvas(more=more))

    assert desk.column(4) == ["10.00", "9.5", "1"]
    assert list(desk.left_out) == ["3", "4", "5", "stranger"]
    for key, words in {"3": "not marked", "4": "PDF", "5": "No hand-in"}.items():
        assert words in desk.left_out[key]
    assert done.needs_a_person


@pytest.mark.parametrize("existing", ["7.00", "0.00", "B+", "?"])
def test_another_grade_is_written_over_only_on_request(desk, existing):
    desk.export("canvas", canvas(ada="9.50", bo=existing))
    assert (desk.column(4)[1:], list(desk.left_out)) == (["9.5"], ["2"])

    desk.export("canvas", canvas(ada="9.50", bo=existing), replace=True)
    assert desk.column(4)[1:] == ["9.5", "1"]


@pytest.mark.parametrize("cell", ["EX", "ex", "N/A"])
def test_an_excused_student_stays_excused(desk, cell):
    done = desk.export("canvas", canvas(bo=cell), replace=True)

    assert (desk.column(0)[1:], done.needs_a_person) == (["Ada"], False)


def test_blackboards_needs_grading_is_no_grade(desk):
    sheet = template(SHEETS["blackboard"][2], "Needs Grading", "Needs Grading(7.00)")

    assert (desk.export("blackboard", sheet).grades, list(desk.left_out)) == (1, ["bo"])


def test_another_maximum_needs_a_decision(desk):
    sheet = canvas(points=POINTS.replace("10.00", "25.00"))

    with pytest.raises(InputError, match=r"out of 25.*out of 10.*--scale"):
        desk.export("canvas", sheet)
    desk.export("canvas", sheet, scale=True)
    assert desk.column(4) == ["25.00", "23.75", "2.5"]
    desk.export("canvas", sheet, scale=False)
    assert desk.column(4) == ["25.00", "9.5", "1"]


@pytest.mark.parametrize("maximum", ["4.00", "10.00"])
def test_autograded_points_go_out_alone_before_marking(desk, maximum):
    desk.hand_in(Student("cy"), 3)
    sheet = canvas(more="Cy,3,cy,A,,,\n", points=POINTS.replace("10.00", maximum))

    desk.export("canvas", sheet, autograded=True)

    assert desk.column(4) == [maximum, "4", "1", "3"]


def test_the_late_penalty_is_in_the_total_and_an_undecided_one_holds_it_back(desk):
    desk.hand_in(Student("cy"), 4, "6", time=DUE + timedelta(hours=2))
    desk.hand_in(Student("di"), 4, "6", late=True)
    desk.office.policy = replace(desk.office.policy, lms_penalises=False)

    desk.export("canvas", canvas(more="Cy,3,cy,A,,,\nDi,4,di,A,,,\n"))

    assert desk.column(4)[3:] == ["9"]
    assert "late" in desk.left_out["4"]


def test_a_total_set_by_staff_goes_out_for_a_student_with_no_hand_in(desk):
    desk.office.run(roster=[Student("ada"), Student("bo"), Student("cy"), Student("di")])
    with desk.office.open() as book:
        book.override("cy", "total", Fraction(0), "Nothing handed in.", "ta")

    done = desk.export("canvas", canvas(more="Cy,3,cy,A,,,\nDi,4,di,A,,,\n"))

    assert (desk.column(4)[3:], list(desk.left_out), done.needs_a_person) == (["0"], ["4"], False)


@pytest.mark.parametrize("wanted", ["Week 2 (9)", "week 2", "9"])
def test_a_column_that_is_not_evident_must_be_named(desk, wanted):
    sheet = canvas().replace("Doubling", "Week 2")

    with pytest.raises(InputError, match=r"one of: Quiz \(8\); Week 2 \(9\)$"):
        desk.export("canvas", sheet)
    assert desk.export("canvas", sheet, column=wanted).columns == ("Week 2 (9)",)


def test_a_moodle_group_is_graded_as_its_members_but_not_where_locked(desk):
    desk.hand_in(Student("88", "Red", ids=(lms_id("moodle", "88"),)), 3, "2")
    rows = [("88", "Blue", "Yes"), ("5", "Red", "Yes"), ("6", "Red", "Yes"), ("7", "Red", "No")]
    sheet = "".join(f"Participant {n},P{n},,{g},,10.00,{free},-,,-,\n" for n, g, free in rows)

    desk.export("moodle", MOODLE + sheet)

    assert (desk.column(1), desk.column(4)) == (["P5", "P6"], ["5", "5"])
    assert "locked" in desk.left_out["7"]


def test_students_text_stays_text_and_no_comment_goes_up_again(desk):
    desk.hand_in(Student("7", ids=(lms_id("moodle", "7"),)), 4, "6")

    desk.export("moodle", MOODLE + "Participant 7,=1+1,,,,10.00,Yes,-,@SUM(A1),-,- Good\n")

    assert desk.file.read_text().splitlines()[1] == "Participant 7,'=1+1,,,10,10.00,Yes,-,-"


def test_feedback_on_loose_files_is_named_for_moodle_from_its_worksheet(desk, tmp_path):
    path = tmp_path / "feedback.zip"
    desk.hand_in(Student("stranger"), 4)

    done = desk.export("moodle", SHEETS["moodle reordered"][2].format("", ""), feedback=path)

    with zipfile.ZipFile(path) as archive:
        assert archive.namelist() == [
            "Participant_7_assignsubmission_file_/feedback.html",
            "Participant_8_assignsubmission_file_/feedback.html",
            "stranger.html",
        ]
    assert "cannot place 1" in done.notes[-1]


@pytest.mark.parametrize(
    "sheet",
    [
        MOODLE + "Participant 11,Ada,,Red,,10.00,Yes,-,,-,\n",
        "Tunniste,Nimi,Posti,Tila,Ryhmä,Arviointi,Maksimi\n"
        "Osallistuja 11,Ada,ada@example.edu,,Red,,10.00\n",
    ],
)
def test_no_participants_number_names_feedback_where_moodle_expects_a_groups(desk, tmp_path, sheet):
    done = desk.export("moodle", sheet, feedback=tmp_path / "feedback.zip")

    with zipfile.ZipFile(tmp_path / "feedback.zip") as archive:
        assert (done.grades, archive.namelist()) == (1, ["ada.html", "bo.html"])


@pytest.mark.parametrize("suffix", [".ipynb", ".zip", ".py"])
def test_canvas_feedback_opens_under_the_name_of_the_students_own_file(desk, tmp_path, suffix):
    work = {".ipynb": notebook(), ".zip": zipped({"hw.ipynb": notebook()})}
    script = "def double(x):\n    return 2 * x  # earns 4"
    download = {f"team_1_4711_90_hw{suffix}": work.get(suffix, script)}
    desk.office.run_folder(folder_of(tmp_path / "download", download))

    desk.export("canvas", canvas(), feedback=tmp_path / "feedback.zip")

    with zipfile.ZipFile(tmp_path / "feedback.zip") as archive:
        name, content = archive.namelist()[0], archive.read(archive.namelist()[0])
    assert [part for part in name.split("_") if part.isdigit()] == ["4711", "90"]
    assert name.endswith(suffix)
    if suffix == ".zip":
        content = zipfile.ZipFile(io.BytesIO(content)).read("feedback.html")
    elif suffix == ".ipynb":
        nbformat.validate(nbformat.reads(content.decode(), 4))
    else:
        assert ast.parse(content).body == []
    assert b"Doubles a large number" in content


def test_a_grade_above_moodles_maximum_is_refused(desk):
    sheet = SHEETS["moodle reordered"][2].format("", "").replace("10.00", "5.00")

    with pytest.raises(InputError, match=r"skip a grade of 9\.5"):
        desk.export("moodle", sheet, scale=False)
    assert not desk.file.exists()


@pytest.mark.parametrize(("total", "written"), [(0, ["0", "1"]), (7, ["1"])])
def test_autograded_points_never_go_out_over_a_total_that_staff_set(desk, total, written):
    with desk.office.open() as book:
        book.override("ada", "total", Fraction(total), "Copied.", "ta")

    done = desk.export("canvas", canvas(), autograded=True)

    assert (desk.column(4)[1:], done.needs_a_person) == (written, bool(total))


def test_an_extension_that_matches_nobody_is_reported_and_holds_back_its_likely_owner(desk):
    for student in (Student("cy", "Cyrus Marshall"), Student("di", "Di Holt")):
        desk.hand_in(student, 4, "6", time=DUE + timedelta(hours=2))
    extensions = {"Cyrus Marshal": DUE + timedelta(days=1)}
    desk.office.policy = replace(desk.office.policy, extensions=extensions)

    done = desk.export("canvas", canvas(more="Cy,3,cy,A,,,\nDi,4,di,A,,,\n"))

    assert (desk.column(4)[3:], list(desk.left_out)) == (["9"], ["3"])
    assert "Cyrus Marshal in" in done.waiting[0]


def test_with_no_grade_to_give_no_sheet_is_written(desk):
    done = desk.export("canvas", canvas(ada="EX", bo="EX"))

    assert (done.needs_a_person, desk.file.exists()) == (True, False)


@pytest.mark.parametrize(
    ("lms", "sheet", "problem"),
    [
        ("moodle", canvas(), "--to canvas"),
        ("canvas", "id,name\n1,Ada\n", "not a grade sheet from Canvas"),
        ("canvas", canvas().replace("Student,ID", "ID,Student"), "moved"),
        ("moodle", "Identifier,Grade,Scale,x\nParticipant 1,,Pass,\n", "graded in points"),
        ("blackboard", "Username,HW [Total Pts: 10 Letter] |4\nada,\n", "graded in points"),
    ],
)
def test_a_sheet_that_cannot_be_filled_says_why(desk, lms, sheet, problem):
    with pytest.raises(InputError, match=problem):
        desk.export(lms, sheet)


@pytest.mark.parametrize("name", ["sheet.csv", "results/gradebook.sqlite"])
def test_the_template_and_the_gradebook_are_never_overwritten(desk, tmp_path, name):
    with pytest.raises(InputError, match="overwrite"):
        desk.export("canvas", canvas(), file=tmp_path / name)
