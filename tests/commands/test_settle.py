"""`triage settle` as a TA runs it, with real sandboxes."""

import json

import pytest

from autograder.config import load_config
from tests.commands.test_grade import column
from tests.support import run_triage, solved_notebook

ANSWER = "import absent\ndef variance(values):\n    return absent.variance(values)  # {}"
SHEET = """Student,ID,SIS User ID,SIS Login ID,Section,tiny (7)
Points Possible,,,,,10
Ada,1,,ada,A,
Bo,2,,bo,A,
Cy,3,,cy,A,
"""


@pytest.mark.slow
def test_one_cause_goes_from_the_summary_to_the_exported_sheet(course_copy, tmp_path):
    def triage(*arguments, status=0):
        done = run_triage(*arguments, cwd=course_copy)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    folder, out = tmp_path / "download", course_copy / "results"
    folder.mkdir()
    answers = {key: ANSWER.format(key) for key in ("ada", "bo")}
    for key, answer in (answers | {"cy": "def variance(values):\n    return 0"}).items():
        notebook = solved_notebook(load_config(course_copy), {"variance": answer})
        (folder / f"{key}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    (tmp_path / "sheet.csv").write_text(SHEET, encoding="utf-8")
    export = ["export", "--to", "canvas", "--autograded", "--template", tmp_path / "sheet.csv"]
    export += ["--file", tmp_path / "upload.csv"]

    summary = triage("grade", "--no-hints", folder, status=1)

    lines = summary.splitlines()
    (at,) = (at for at, line in enumerate(lines) if "2 students waiting, on variance" in line)
    cause = lines[at - 1].split()[0]
    assert "absent" in lines[at - 1] and "`requirements`" in summary
    assert cause in triage("settle") and "bo" in triage("settle", cause)
    assert "Wrote 1 grade" in (held := triage(*export, status=1)) and cause in held
    assert "In doubt: variance" in triage("override", "ada", "penalty", "0", "--reason", "On time.")

    triage("settle", cause, "--keep", "--student", "bo")
    triage("settle", cause, "--award", "--reason", "Our mistake.", "--by", "Kim")

    assert column(out) == {"ada": "10", "bo": "4", "cy": "4"}
    assert "Our mistake." in (out / "feedback" / "ada.html").read_text(encoding="utf-8")
    assert "Kim  ada: Awarded full points on variance" in triage("override", "--log")
    assert "Needs a person" not in triage("grade", "--no-hints", folder)
    assert "Wrote 3 grades" in triage(*export)
    assert f"Settled (1)\n  {cause}" in triage("settle")

    assert "Open again for 2 students" in triage("settle", cause, "--undo")
    assert column(out)["ada"] == "4"
    assert "lists the ids" in triage("settle", "00000000", "--keep", status=2)


@pytest.mark.parametrize(
    "arguments", ["--keep", "0a1b2c3d --keep --award", "0a1b2c3d --student ada", "--undo"]
)
def test_an_unclear_request_is_refused(arguments, tmp_path):
    done = run_triage("settle", *arguments.split(), cwd=tmp_path)

    assert done.returncode == 2 and "Give an ID and one of" in done.stderr
