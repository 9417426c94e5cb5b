"""Through the real command line. Ada earns 10 autograded points, Zoë 6, and Cy hands nothing in."""

import csv
import io
import json
import zipfile
from dataclasses import dataclass

import pytest

from autograder.config import load_config
from tests.intake.samples import blackboard_receipt, gradescope_metadata, zipped
from tests.support import run_triage, solved_notebook

CANVAS_SHEET = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Centre and spread (9)\n"
    "    Points Possible,,,,,15.00\n"
    '"Quill, Ada",4711,s1,aquill,A,{}\n"Li, Zoë",4712,s2,zli,A,{}\n',
    '"Lund, Cy",4713,s3,clund,A,\n',
)
PEOPLE = {
    "submission_1": [("Ada Quill", "s1", "ada@example.edu")],
    "submission_2": [("Zoë Li", "s2", "zoe@example.edu")],
}


@dataclass(frozen=True)
class Route:
    to: str
    files: dict  # "right" and "wrong" stand for the two notebooks
    sheet: str
    absent: str
    feedback: tuple


ROUTES = {
    "Canvas": Route(
        "canvas",
        {"quillada_4711_901_tiny-1.ipynb": "right", "lizoë_LATE_4712_902_tiny.zip": "wrong"},
        *CANVAS_SHEET,
        ("quillada_4711_901_feedback.ipynb", "lizoë_LATE_4712_902_feedback.zip"),
    ),
    "Gradescope": Route(
        "canvas",
        {
            "assignment_5_export/submission_metadata.yml": gradescope_metadata(PEOPLE),
            "assignment_5_export/submission_1/tiny.ipynb": "right",
            "assignment_5_export/submission_2/tiny.ipynb": "wrong",
        },
        *CANVAS_SHEET,
        ("ada@example.edu.html", "zoe@example.edu.html"),
    ),
    "Moodle": Route(
        "moodle",
        {
            "Ada Quill_51_assignsubmission_file/tiny.ipynb": "right",
            "Zoë Li_52_assignsubmission_file/tiny.zip": "wrong",
        },
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade)\n"
        "Participant 51,Ada Quill,Submitted,{},15.00,-\n"
        "Participant 52,Zoë Li,Submitted,{},15.00,-\n",
        "Participant 53,Cy Lund,No submission,,15.00,-\n",
        (
            "Ada Quill_51_assignsubmission_file/feedback.html",
            "Zoë Li_52_assignsubmission_file/feedback.html",
        ),
    ),
    "Blackboard": Route(
        "blackboard",
        {
            "HW_1_aquill_attempt_2031-03-03-09-00-00_tiny.ipynb": "wrong",
            "HW_1_aquill_attempt_2031-03-04-09-00-00_tiny.ipynb": "right",
            "HW_1_z_li_attempt_2031-03-04-09-00-00.txt": blackboard_receipt("Zoë Li", "z_li"),
            "HW_1_z_li_attempt_2031-03-04-09-00-00_tiny.zip": "wrong",
        },
        "Last Name,First Name,Username,Student ID,HW_1 [Total Pts: 15 Score] |4\n"
        "Quill,Ada,aquill,s1,{}\nLi,Zoë,z_li,s2,{}\n",
        "Lund,Cy,clund,s3,\n",
        ("aquill.html", "z_li.html"),
    ),
    "Brightspace": Route(
        "brightspace",
        {
            "201-88 - Ada Quill - Mar 4, 2031 1130 AM/tiny.ipynb": "wrong",
            "201-88 - Ada Quill - Mar 4, 2031 105 PM/tiny.ipynb": "right",
            "202-88 - Zoë Li - Mar 4, 2031 900 AM/tiny.zip": "wrong",
            "index.html": "<p>",
        },
        "OrgDefinedId,Last Name,First Name,HW Points Grade <Numeric MaxPoints:15>,"
        "End-of-Line Indicator\n#s1,Quill,Ada,{},#\n#s2,Li,Zoë,{},#\n",
        "#s3,Lund,Cy,,#\n",
        (
            "201-88 - Ada Quill - Mar 4, 2031 105 PM/feedback.html",
            "202-88 - Zoë Li - Mar 4, 2031 900 AM/feedback.html",
        ),
    ),
}


@pytest.mark.parametrize("lms", ROUTES)
def test_a_download_becomes_a_sheet_and_a_feedback_zip(lms, tiny_course, tmp_path):
    route, config = ROUTES[lms], load_config(tiny_course)
    notebooks = {
        "right": json.dumps(solved_notebook(config)),
        "wrong": json.dumps(solved_notebook(config, {"mean": "def mean(values): return 0"})),
    }
    files = {name: notebooks.get(content, content) for name, content in route.files.items()}
    for name in (name for name in files if name.endswith(".zip")):
        files[name] = zipped({"tiny.ipynb": files[name], "__zip_filename__": "tiny.zip"})
    (tmp_path / "all.zip").write_bytes(zipped(files))
    (tmp_path / "sheet.csv").write_bytes((route.sheet.format("", "") + route.absent).encode())
    where = ("--course", tiny_course, "--out", "results")

    graded = run_triage(
        "grade", "all.zip", "--no-hints", "--roster", "sheet.csv", *where, cwd=tmp_path
    )
    exported = run_triage(
        *("export", "--to", route.to, "--template", "sheet.csv", "--file", "upload.csv"),
        *("--autograded", "--feedback", "feedback.zip", *where),
        cwd=tmp_path,
    )

    assert (graded.returncode, exported.returncode) == (0, 0), (graded, exported)
    assert lms in graded.stdout
    assert "Lund" in exported.stdout
    assert (tmp_path / "upload.csv").read_bytes() == route.sheet.format(10, 6).encode()
    with (tmp_path / "results/grades.csv").open(encoding="utf-8-sig") as file:
        assert sorted(row["autograded"] for row in csv.DictReader(file)) == ["", "10", "6"]
    with zipfile.ZipFile(tmp_path / "feedback.zip") as archive:
        assert archive.namelist() == list(route.feedback)
        for name, person in zip(route.feedback, ("Ada", "Zoë"), strict=True):
            content = archive.read(name)
            if name.endswith(".zip"):
                content = zipfile.ZipFile(io.BytesIO(content)).read("feedback.html")
            assert person in content.decode()
