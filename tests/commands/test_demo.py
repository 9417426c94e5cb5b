import csv
import re
import shlex

import pytest

from tests.support import run_triage


def test_the_demo_leaves_a_folder_that_it_did_not_make_alone(tmp_path):
    (tmp_path / "demo").mkdir()
    (tmp_path / "demo" / "thesis.txt").write_text("mine", encoding="utf-8")

    run = run_triage("demo", cwd=tmp_path)

    assert run.returncode == 2
    assert "--out" in run.stderr
    assert [path.name for path in (tmp_path / "demo").iterdir()] == ["thesis.txt"]


@pytest.mark.slow
def test_the_demo_grades_a_class_says_what_to_open_and_can_run_again(tmp_path):
    folder = tmp_path / "my demo"

    first = run_triage("demo", "--out", "my demo", cwd=tmp_path)

    assert first.returncode == 0, first.stderr
    opened = re.findall(r"   (my demo.+)", first.stdout)
    assert len(opened) == 4
    assert all((tmp_path / path).is_file() for path in opened)
    commands = [shlex.split(line)[-3:] for line in first.stdout.splitlines() if "--course" in line]
    assert commands == [["review", "--course", "my demo"], ["serve", "--course", "my demo/term"]]
    assert (
        len(set(re.findall(r"as a (?:student|TA) +(http://127.0.0.1:8000/\S+)", first.stdout))) == 2
    )
    run_triage("sheet", "--course", folder / "term", "--file", "all.csv", cwd=tmp_path)
    sheet = csv.DictReader((tmp_path / "all.csv").read_text(encoding="utf-8").splitlines())
    assert sheet.fieldnames[3:5] == ["warm-up", "triage"]
    assert [row["slip_days_left"] for row in sheet] == list("23303313")
    grades = (folder / "results" / "grades.csv").read_text(encoding="utf-8")
    scores = {row["autograded"] for row in csv.DictReader(grades.splitlines())}
    assert {"85", ""} < scores

    (folder / "solutions" / "idea.txt").write_text("mine", encoding="utf-8")
    assert run_triage("demo", "--out", folder).returncode == 0
    assert (folder / "solutions" / "idea.txt").exists()
    assert (folder / "results" / "grades.csv").read_text(encoding="utf-8") == grades

    (folder / "submissions" / "stranger.ipynb").touch()
    refused = run_triage("demo", "--out", folder)
    assert refused.returncode == 2
    assert "stranger.ipynb" in refused.stderr
