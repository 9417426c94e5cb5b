import csv
import io
from fractions import Fraction

import pytest
from openpyxl import Workbook

from autograder.errors import InputError
from autograder.intake import table
from autograder.intake.matching import lms_id
from autograder.intake.roster import match_roster, read_roster
from autograder.intake.table import Row, as_text, read_number
from autograder.model.submission import Student

PLAIN = 'id,name,email\nzli,"Li, Zoë",zoe@example.edu\n007,Bo Reed,bo@example.edu\n'
SEMICOLONS = "id;name;email\nzli;Li, Zoë;zoe@example.edu\n007;Bo Reed;bo@example.edu\n"
CLASS = (
    Student("zli", "Li, Zoë", "zoe@example.edu", ("zli",)),
    Student("007", "Bo Reed", "bo@example.edu", ("007",)),
)


@pytest.fixture
def told():
    return []


@pytest.fixture
def roster(tmp_path, told):
    def roster(content):
        path = tmp_path / "roster.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_roster(path, told.append)

    return roster


def workbook(*sheets):
    book, data = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


SAVED_FORMS = {
    "a workbook with a cover sheet and a title": workbook(
        [["Spring", 2031]], [["Class list"], [], *csv.reader(io.StringIO(PLAIN))]
    ),
    "a row of totals": PLAIN + "Total,2,\n,Total students: 2,\n",
    "clean": PLAIN,
    "BOM and CRLF": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "Excel on Windows": SEMICOLONS.encode("cp1252"),
    "Excel's Unicode text": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "a separator hint": "sep=;\n" + SEMICOLONS,
    "a title": "Class list, spring\n\n" + SEMICOLONS,
    "empty rows": PLAIN.replace("\n", "\n,,\n\n"),
    "empty columns": "".join(f",{line},,\n" for line in PLAIN.splitlines()),
    "other headings": PLAIN.replace("id,name,email", " Student ID ,FULL_NAME,E-mail"),
    "spaces after commas": PLAIN.replace(',"', ', "').replace(",Bo", ", Bo"),
    "zeros kept by a formula": PLAIN.replace("007", '="007"'),
    "two sections pasted together": PLAIN + PLAIN,
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_every_way_of_saving_gives_the_same_class(roster, form):
    assert roster(SAVED_FORMS[form]) == CLASS


@pytest.mark.parametrize(
    ("limit", "most", "text"),
    [
        ("MAX_ROWS", 3, PLAIN),
        ("MAX_COLUMNS", 3, PLAIN),
        ("MAX_CELLS", 9, "id,name,email\nada\nbo\n"),
        ("MAX_CELLS", 20, "id,name\nada,Ada\nbo,Bo" + "," * 17),
        ("_MAX_EMPTY_ROWS", 5, PLAIN + "\n" * 5),
    ],
)
def test_a_table_is_read_up_to_each_limit_and_no_further(roster, monkeypatch, limit, most, text):
    monkeypatch.setattr(table, limit, most)
    assert len(roster(text)) == 2

    monkeypatch.setattr(table, limit, most - 1)
    with pytest.raises(InputError, match=r"more than .* rows, .* columns or .* cells"):
        roster(text)


EXPORTS = {
    "4711": "Student,ID,SIS User ID,SIS Login ID,Section,HW (9)\n,,,,,Manual Posting\n"
    '    Points Possible,,,,,10.00\nAda Quill,4711,s1,aquill,A,\n"Student, Test",9,,x,A,\n',
    "5231": "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung\n"
    'Teilnehmer/in5231,Ada Quill,ada@example.edu,Abgegeben,,"10,00"\n',
    "aquill": "Achternaam,Voornaam,Gebruikersnaam,Nummer,HW [Totaal: 10 Score] |4\n"
    "Quill,Ada,aquill,s1,\n",
    "s1": "OrgDefinedId,Last Name,First Name,HW Points Grade,End-of-Line Indicator\n"
    "#s1,Quill,Ada,,#\n",
    "ada@example.edu": "First Name,Last Name,SID,Email,Role\nAda,Quill,s1,Ada@example.edu,Student\n"
    "Cy,Lund,,cy@example.edu,TA\n",
}


@pytest.mark.parametrize("key", EXPORTS)
def test_an_lmss_export_lists_only_students_under_their_downloads_keys(roster, key):
    assert [(student.key, student.name) for student in roster(EXPORTS[key])] == [(key, "Ada Quill")]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("", "empty"),
        ("id,name\n", "no students"),
        ("ada,ada@example.edu\nbo,bo@example.edu\n", "header row"),
        ("id,name\n1,Ada\n1,Bo\n", "line 3"),
        ("id,name\n1,Quill, Ada\n", "line 2.*more cells"),
        ("name\nSam Li\nSam Li\n", "line 3"),
        ('id,name\n1,"Ada\n2,Bo\n', "line 2.*quotation"),
        ("id,name\n1.23457E+11,Ada\n", "line 2.*rounded"),
        (b"PK\x03\x04", "workbook"),
    ],
)
def test_a_roster_that_cannot_be_trusted_names_the_cause(roster, content, problem):
    with pytest.raises(InputError, match=problem):
        roster(content)


@pytest.mark.parametrize(
    ("content", "key"),
    [
        ("Student,ID,Section\nAda Quill,s123,A\n", "s123"),
        ("id,name,email,a,b,c\nstudent1,Ada Quill,,,,\n", "student1"),
        ("id,name\n4711.0,Ada Quill\n", "4711"),
        (workbook([["id", "name"], [4711.0, "Ada Quill"]]), "4711"),
        ("term,id,name,a,b,credits\nFall 2027,aq,Ada Quill,,,3.00\n", "aq"),
        ("Name,ID,Section,Email,HW1 (10)\nAda Quill,aq12,A,,\n", "aq12"),
        ("Student,ID,Section,HW1 (10)\nAda Quill,12,A,\n", "12"),
    ],
)
def test_a_plain_roster_keeps_its_ids_even_when_it_resembles_an_lmss(roster, content, key):
    assert roster(content) == (Student(key, "Ada Quill", "", (key,)),)


def test_every_row_is_a_student_or_is_reported(roster, told):
    rows = "max,Max,student,\n,,,See me\nAverage,,,7\ncy,Cy Lund,TA,\nmean,Sokha Mean,,\n"

    assert [each.key for each in roster(f"id,name,role,note\n{rows}")] == ["max", "mean"]
    assert [note.partition(", line ")[2][0] for note in told] == ["3", "4", "5"]


def test_a_guessed_encoding_is_named_with_what_it_gives(roster, told):
    roster(PLAIN)
    assert told == []

    roster("id,name\n1,Łukasz Dvořák\n".encode("cp1250"))

    assert "windows-1252, which gives '£ukasz Dvoøák'" in told[0]


def test_one_student_number_with_two_addresses_is_one_student(roster):
    rows = "Ada Quill,1,ada@old.edu\nAda Quill,1,ada@new.edu\nBo Reed,1,bo@new.edu\n"

    assert [each.name for each in roster(f"Name,SID,Email\n{rows}")] == ["Ada Quill", "Bo Reed"]


def test_a_cell_may_hold_a_whole_online_text(roster):
    assert len(roster(f'Identifier,Online text\nParticipant 1,"{"word, " * 50_000}"\n')) == 1


@pytest.mark.parametrize("text", ["=1+1", "+1", "-x", "@SUM(A1)", "Ada", "'t Hooft"])
def test_text_is_never_a_formula_and_reads_back(text):
    assert as_text(text)[0] not in "=+-@"
    assert Row(1, (as_text(text),)).get(0) == text


def test_numbers_take_either_decimal_mark():
    numbers = [
        read_number(text)
        for text in ("7,5", " 7.50", "7.5E+00", "\uff17.5", "EX", "1e9", "1/2", "")
    ]

    assert numbers == [Fraction(15, 2)] * 4 + [None] * 4


def from_lms(lms, number, name):
    return Student(number, name, ids=(lms_id(lms, number),))


def pairs(students, roster):
    listed = match_roster(students, roster).listed
    return {key: [entry.key for entry in entries] for key, entries in listed.items()}


@pytest.mark.parametrize("key", ["zli", "ZLi", "zoe", "Zoe@example.edu", "zoe_li", "Li Zoë"])
def test_a_student_keeps_their_key_and_gains_the_rosters_details(key):
    matching = match_roster([Student(key)], CLASS)

    student = matching.students[key]
    assert (student.key, student.name, student.email) == (key, "Li, Zoë", "zoe@example.edu")
    assert (matching.absent, matching.unmatched) == (CLASS[1:], {})


def test_a_number_matches_without_the_zeros_that_a_spreadsheet_dropped():
    assert pairs([Student("7")], CLASS) == {"7": ["007"]}


def test_half_of_an_address_is_not_enough_against_other_evidence():
    others = [Student("zoe@elsewhere.org"), Student("bo", "Cy Lund")]

    assert pairs(others, CLASS) == {}


def test_two_students_with_one_name_are_matched_only_by_id():
    twins = [from_lms("canvas", "1", "Li, Sam"), from_lms("canvas", "2", "Li, Sam")]

    assert pairs([from_lms("canvas", "2", "lisam")], twins) == {"2": ["2"]}
    assert pairs([from_lms("canvas", "3", "lisam")], twins[:1]) == {}
    doubt = match_roster([from_lms("brightspace", "9", "Sam Li")], twins)
    assert (doubt.listed, len(doubt.absent)) == ({}, 2)
    assert "more than one" in doubt.unmatched["9"]


def test_two_hand_ins_never_share_one_entry():
    namesakes = [from_lms("brightspace", number, "Bo Reed") for number in "12"]

    assert pairs(namesakes, CLASS) == {}
    assert pairs([Student("ZLI"), Student("zli")], CLASS) == {"zli": ["zli"]}


@pytest.mark.parametrize("name", ["Cy Lund", ""])
def test_an_internal_number_is_not_taken_for_anothers_student_number(name):
    students = [from_lms("brightspace", "20417", "Ada Quill"), from_lms("brightspace", "5", "Di")]

    matching = match_roster(students, [Student("20417", name)])

    assert matching.listed == {}
    assert matching.absent[0].key not in matching.students


def test_a_moodle_group_goes_to_its_members_not_to_the_participant_with_its_number(roster):
    worksheet = (
        "Identifier,Full name,Group\n"
        "Participant 88,Cy Lund,Blue\nParticipant 5,Ada Quill,Team_Red\nParticipant 6,Bo,Team_Red\n"
    )
    group = [from_lms("moodle", "88", "Team Red")]

    assert pairs(group, roster(worksheet)) == {"88": ["5", "6"]}
    assert pairs(group, roster(worksheet.replace("Group", "Ryhmä"))) == {}
