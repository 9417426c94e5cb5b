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
    assert shlex.split(first.stdout.splitlines()[-1])[-3:] == ["review", "--course", "my demo"]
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
