"""Whole courses: files that students write, forbidden code, and sealing from a submission."""

import json
import zipfile

import pytest

from autograder.authoring.build import ensure_built
from autograder.config import load_config
from autograder.errors import CourseError
from benchmarks.forgery import forged_cases
from tests.adopt.courses import adopted, check, doctests, saved
from tests.jupyter.courses import function, open_course, variable, write_master
from tests.support import case, code, question, run_triage, write


def test_a_file_that_the_solution_left_behind_is_not_handed_out_and_passes_nobody(tmp_path):
    writing = code("open('means.csv', 'w').write(open('data.csv').read()[0]) # SOLUTION")
    reading = "def test_file():\n    assert open('means.csv').read() == open('data.csv').read()[0]"
    cells = question("means", "Write it.", writing, case(reading, points=1))
    write_master(tmp_path, cells, {"means.csv": "2", "data.csv": "2,3"})

    with open_course(tmp_path) as course:
        answers = ["...", "open('means.csv', 'w').write('3')", "open('means.csv', 'w').write('2')"]
        results = [course.judge(means=answer) for answer in answers]

    assert [(each.earned, each.staff_doubts) for each in results] == [(0, ()), (0, ()), (1, ())]
    assert course.course.questions[0].sealed
    with zipfile.ZipFile(tmp_path / "dist/student.zip") as handout:
        assert "data.csv" in handout.namelist() and "means.csv" not in handout.namelist()


def test_a_hidden_case_can_compare_a_table_with_the_references(tmp_path):
    compared = "import reference\nassert table.equals(reference.table)"
    cells = [
        code("import pandas as pd"),
        *variable("table", "pd.Series([4, 1])", hidden=[compared]),
    ]

    with open_course(write_master(tmp_path, cells)) as course:
        assert course.judge(table="table = pd.Series([2 * 2, 1])").earned == 1
        assert course.judge(table="table = pd.Series([4, 1], [1, 0])").earned == 0


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    cells = [
        code("import numpy as np"),
        *function("mean", "return sum(x) / len(x)", "assert mean([1, 3]) == 2"),
        *function("top", "return max(x) + 0 * mean(x)", "assert top([1, 3]) == 3"),
    ]
    settings = "forbidden: [statistics]\nforbidden_in: {mean: [np.mean, .mean], top: [sorted]}\n"
    with open_course(
        write_master(tmp_path_factory.mktemp("strict"), cells, settings=settings)
    ) as it:
        yield it


@pytest.mark.parametrize(
    ("answer", "rule"),
    [
        ("import statistics as s\ndef mean(x): return s.mean(x)", "statistics"),
        ("from statistics import fmean as mean", "statistics"),
        ("def mean(x): return __import__('statistics').fmean(x)", "statistics"),
        ("from numpy import mean as m\ndef helper(x): return m(x)\nmean = helper", "np.mean"),
        ("def mean(x): return np.array(x).mean()", ".mean"),
    ],
)
def test_a_forbidden_use_is_listed_with_its_cell_and_keeps_its_points(strict, answer, rule):
    result = strict.judge(mean=answer)

    (doubt, *_) = [each for each in result.staff_doubts if f"uses {rule}," in each.cause]
    assert (result.earned, doubt.question, doubt.where.cell) == (2, "mean", 4)
    assert {each.question for each in result.staff_doubts} == {"mean"}


@pytest.mark.parametrize(
    "answer",
    [
        "def mean(x): return sum(sorted(x)) / len(x)",
        "def mean(x): return sum(x) / len(x)  # not np.mean\nprint(np.mean([1]), mean([1]))",
        "def mean(statistics): return sum(statistics) / len(statistics)",
    ],
    ids=["forbidden elsewhere", "only to check", "a name of its own"],
)
def test_other_code_is_not_listed(strict, answer):
    assert strict.judge(mean=answer).staff_doubts == ()


def test_a_forbidden_use_reaches_the_ta_and_the_student_is_told_of_it(strict, tmp_path):
    notebook = strict.notebook(top="def top(x): return sorted(x)[-1]")

    done, rows = strict.grade({"ada": notebook}, tmp_path)

    page = (tmp_path / "out/feedback/ada.html").read_text(encoding="utf-8")
    assert (done.returncode, rows["ada"]["autograded"]) == (1, "2")
    assert "uses sorted" in done.stdout and "uses sorted" in page and "our side" not in page


def test_a_rule_for_no_question_stops_the_build(tmp_path):
    cells = function("mean", "return sum(x) / len(x)", "assert mean([1, 3]) == 2")
    write_master(tmp_path, cells, settings="forbidden_in: {maen: [sorted]}\n")

    with pytest.raises(CourseError, match=r"maen.*mean"):
        ensure_built(load_config(tmp_path))


@pytest.mark.slow
def test_a_course_with_no_solution_is_sealed_from_a_submission_that_staff_name(tmp_path):
    def cells(answer):
        return [code("import pandas as pd"), code(f"table = {answer}"), check("q1")]

    tests = {"tests/q1.py": doctests("q1", ">>> table.shape\n(2,)")}
    write(tmp_path / "hw", tests | {"hw.ipynb": saved(cells("..."))})
    folder, _, built = adopted(tmp_path, tmp_path / "hw")
    write(folder, {"ada.ipynb": saved([*cells("pd.Series([7101, 2])"), code("print(table)")])})
    settings = folder / "grading_config.yaml"
    settings.write_text(
        settings.read_text().replace("handout:\n", "handout:\n  solved: ada.ipynb\n")
    )

    done = run_triage("build", cwd=folder)

    assert not built.build.course.questions[0].sealed and "sealed: 1 of 1" in done.stdout
    assert "7101" not in json.dumps(json.loads((folder / "assignment/hw.ipynb").read_bytes()))


@pytest.mark.slow
def test_the_tables_example_is_sealed_throughout_and_passes_verify(tmp_path):
    run_triage("init", tmp_path / "course", "--example", "tables")

    done = run_triage("verify", "--seeds", 1, cwd=tmp_path / "course")

    assert done.returncode == 0 and "Not sealed" not in done.stdout, done.stdout + done.stderr
    assert [*forged_cases(ensure_built(load_config(tmp_path / "course"))).values()] == [[]] * 5
