"""Each form that an otter assignment comes in."""

import json
import shutil
from contextlib import chdir

import otter
import pytest

from autograder.authoring.freshness import is_fresh
from autograder.commands.adopt import adopt
from autograder.config import load_config
from autograder.errors import TriageError
from tests.adopt.courses import (
    ANSWERS,
    HIDDEN_INPUT,
    LAB_FILES,
    LAB_TESTS,
    adopted,
    check,
    contents,
    doctests,
    grades,
    lab,
    lab_dist,
    lab_zip,
    questions,
    saved,
    zipped,
)
from tests.support import case, code, markdown, notebook, question, raw, run_triage, write


@pytest.fixture(scope="module")
def from_dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    before = contents(lab_dist(folder / "dist"))
    course, _, built = adopted(folder, folder / "dist")
    assert contents(folder / "dist") == before
    return course, built


def test_a_dist_folder_grades_with_its_hidden_tests_sealed(from_dist):
    course, _ = from_dist
    wrong = saved(lab(total="59", double="4"))

    rows = grades(course, run_triage, right=saved(lab(**ANSWERS)), wrong=wrong, blank=saved(lab()))

    assert {name: (row["q1"], row["q2"]) for name, row in rows.items()} == {
        "right": ("2", "4"),
        "wrong": ("1", "1"),
        "blank": ("0", "0"),
    }
    assert all(each.sealed for each in questions(course).values())


def test_students_get_the_data_and_nothing_hidden(from_dist):
    student = contents(from_dist[0] / "assignment")

    assert {"lab.ipynb", "data/prices.csv", "tests/q1.py", "tests/q2.py"} <= student.keys()
    for secret in (HIDDEN_INPUT, "expected.txt", "test_large", "60", *ANSWERS.values(), "chases"):
        assert not any(f"{secret}".encode() in student[n] for n in student if "tests/" in n)
        assert secret == "60" or not any(secret.encode() in data for data in student.values())


def test_a_written_question_keeps_its_prompt_points_and_model_answer(from_dist):
    (written,) = from_dist[1].build.course.written

    assert (written.name, written.points) == ("q3", 4)
    assert "Why do prices rise?" in written.prompt
    assert "more money chases" in written.model_answer


def test_an_adopted_course_is_built_and_stays_so_when_moved(from_dist, tmp_path):
    assert is_fresh(load_config(shutil.copytree(from_dist[0], tmp_path / "moved")))


def test_a_zip_alone_grades_and_says_what_it_left(tmp_path):
    settings = {"plugins": ["a.B"], "score_threshold": 0.5, "pdf": True, "token": "t0k3n"}
    course, notes, _ = adopted(tmp_path, lab_zip(tmp_path / "lab-autograder.zip", **settings))

    rows = grades(course, run_triage, right=saved(lab(**ANSWERS)))

    assert rows["right"]["autograded"] == "6"
    assert all(word in notes for word in ("plugins", "score_threshold", "PDFs", "--notebook"))
    assert not (course / "assignment").exists()
    assert not any(b"t0k3n" in data for data in contents(course).values())
    assert "expected.txt" not in contents(course / "dist" / "grader" / "public")
    assert is_fresh(load_config(course))


def test_checking_against_a_zip_alone_says_that_there_is_no_student_version(tmp_path):
    course, _, _ = adopted(tmp_path, lab_zip(tmp_path / "lab-autograder.zip"))
    write(tmp_path, {"ada.ipynb": saved(lab(**ANSWERS))})

    run = run_triage("check", tmp_path / "ada.ipynb", "--course", course)

    assert run.returncode == 2
    assert "no student version" in run.stderr


def test_a_zip_alone_grades_otters_export_with_its_pdf(tmp_path):
    course, _, _ = adopted(tmp_path, lab_zip(tmp_path / "lab-autograder.zip"))
    zipped(tmp_path / "class/ada.zip", {"lab.ipynb": saved(lab(**ANSWERS)), "lab.pdf": "%PDF-1.7"})

    assert grades(course, run_triage)["ada"]["autograded"] == "6"


def test_the_staffs_copy_beside_a_zip_gives_the_handout(tmp_path):
    shutil.rmtree(lab_dist(tmp_path / "dist") / "student")

    course, _, built = adopted(tmp_path, next(tmp_path.glob("dist/autograder/*.zip")))

    handout = (course / "assignment" / "lab.ipynb").read_text(encoding="utf-8")
    assert "total = ..." in handout and "chases" not in handout
    assert not built.leaks


def test_a_submission_beside_a_zip_is_not_taken_for_the_handout(tmp_path):
    write(tmp_path, {"ada.ipynb": saved(lab(**ANSWERS))})

    adopt(tmp_path / "course", lab_zip(tmp_path / "autograder.zip"))

    assert not [*(tmp_path / "course").rglob("*.ipynb")]


def test_a_zip_takes_its_own_handout_from_among_others(tmp_path):
    write(tmp_path, {"lab01.ipynb": saved(lab()), "lab02.ipynb": saved(lab())})

    adopt(tmp_path / "course", lab_zip(tmp_path / "lab02-autograder_2030.zip"))

    assert load_config(tmp_path / "course").handout.notebook.name == "lab02.ipynb"


def test_a_solved_notebook_with_no_markers_is_never_handed_out(tmp_path):
    write(tmp_path / "lab", LAB_TESTS | LAB_FILES | {"lab.ipynb": saved(lab(**ANSWERS))})

    course, notes, _ = adopted(tmp_path, tmp_path / "lab")

    assert "taken for the solved notebook" in notes
    assert not (course / "assignment").exists()
    assert questions(course)["q2"].sealed


def test_tests_in_metadata_are_taken_out_of_the_handout(tmp_path):
    cases = [{"code": ">>> x > 0\nTrue", "hidden": False}, {"code": f">>> x\n{HIDDEN_INPUT}"}]
    tests = {"q1": {"name": "q1", "points": None, "suites": [{"cases": cases}]}}
    cells = [markdown("Load sales.csv."), code("x = ..."), check("q1")]
    handout = saved(cells, otter={"OK_FORMAT": True, "tests": tests})
    write(tmp_path / "hw", {"hw.ipynb": handout, "sales.csv": "1", "answers.csv": "2"})

    course, _, _ = adopted(tmp_path, tmp_path / "hw" / "hw.ipynb")

    student = contents(course / "assignment")
    assert [each.hidden for each in questions(course)["q1"].cases] == [False, True]
    assert "sales.csv" in student and "answers.csv" not in student
    assert not any(HIDDEN_INPUT.encode() in data for data in student.values())
    with chdir(course / "assignment"):
        grader = otter.Notebook("hw.ipynb")
        assert [grader.check("q1", {"x": x}).passed_all for x in (1, -1)] == [True, False]


def test_the_graders_copy_of_a_file_is_used_but_not_handed_out(tmp_path):
    write(lab_dist(tmp_path / "dist"), {"student/data/prices.csv": "1\n2\n"})

    course, notes, _ = adopted(tmp_path, tmp_path / "dist")

    assert (course / "assignment/data/prices.csv").read_bytes() == b"1\n2\n"
    assert "solution fails" not in notes


def test_a_module_that_students_complete_is_graded_as_they_hand_it_in(tmp_path):
    handout = saved([code("from lab import *"), code("x = ..."), check("q1")])
    files = {"tests/q1.py": doctests("q1", ">>> one()\n1"), "lab.py": "def one():\n    ...\n"}
    course, _, _ = adopted(tmp_path, write(tmp_path / "hw", files | {"hw.ipynb": handout}))
    write(tmp_path / "class/ada", {"hw.ipynb": handout, "lab.py": "def one():\n    return 1\n"})

    rows = grades(course, run_triage, blank=handout)

    assert (rows["ada"]["q1"], rows["blank"]["q1"]) == ("1", "0")
    assert (course / "assignment" / "lab.py").exists()


def master(folder, *cells, config="", **files):
    cells = [raw(f"# ASSIGNMENT CONFIG\n{config}"), *cells]
    return write(folder, {"hw.ipynb": json.dumps(notebook(cells)), **files}) / "hw.ipynb"


def test_a_master_comes_to_stand_alone_with_the_files_it_never_declared(tmp_path):
    write(tmp_path, {"shared.yml": "generate: {seed: 7, token: t0k3n}\nrequirements: needs.txt"})
    files = {
        "needs.txt": "numpy>=1\notter-grader==4",
        "helper.py": "def load(year):\n    return int(open(f'data/{year}.txt').read())",
        "data/2030.txt": "41",
        "key.txt": "42",
        "grades.csv": "private",
    }
    tests = [case("n > 0", "True"), case("# HIDDEN\nn == int(open('key.txt').read())", "True")]
    source = master(
        tmp_path / "hw",
        code("import helper"),
        *question("q1", "Add one.", code("n = helper.load(2030) + 1 # SOLUTION"), *tests),
        config="config_file: ../shared.yml\nfiles: [gone.png]\nold_setting: true",
        **files,
    )
    before = contents(tmp_path / "hw")

    course, notes, built = adopted(tmp_path, source)

    assert contents(tmp_path / "hw") == before
    assert set(built.build.course.files) == {"helper.py", "data/2030.txt"}
    assert (course / "dist/grader/staff/key.txt").exists()
    assert (built.build.course.cell_seed, load_config(course).requirements) == (7, ("numpy>=1",))
    assert all(word in notes for word in ("gone.png", "old_setting"))
    assert "fails" not in notes
    assert not any(b"t0k3n" in d or d == b"private" for d in contents(course).values())


@pytest.mark.slow
def test_a_leak_is_told_and_withheld_while_grading_goes_on(tmp_path):
    tests = [case("x > 0", "True"), case(f"# HIDEN\nx < {HIDDEN_INPUT}", "True")]
    source = master(tmp_path / "hw", *question("q1", "Set x.", code("x = 5 # SOLUTION"), *tests))
    course = tmp_path / "course"

    done = run_triage("init", course, "--from-otter", source)

    assert done.returncode == 1 and "hw.ipynb, cell 9" in done.stdout
    assert not (course / "assignment").exists() and not (course / "dist/student.zip").exists()
    assert grades(course, run_triage, a=saved([code("x = 3"), check("q1")]))["a"]["q1"] == "1"
    with (course / "grading_config.yaml").open("a", encoding="utf-8") as config:
        config.write("not_secret: [q1]\n")
    assert run_triage("build", "--course", course).returncode == 0
    assert (course / "assignment" / "hw.ipynb").exists()


def test_a_missing_or_failing_solution_costs_no_student_a_right_answer(tmp_path):
    source = master(
        tmp_path / "hw",
        *question("q1", "Set a.", code("b = ...\n..."), case("a + b", "3")),
        *question("q2", "Set c.", code("c = open('lost.txt') # SOLUTION"), case("c", "4")),
    )
    course, notes, _ = adopted(tmp_path, source)
    right = saved([code("a, b = 1, 2"), check("q1"), code("c = 4"), check("q2")])
    wrong = saved([code("a, b = 1, 1"), check("q1"), code("c = 5"), check("q2")])

    rows = grades(course, run_triage, right=right, wrong=wrong)

    assert rows["right"]["autograded"] == "2"
    assert "no solution to try" in notes and "q2 cannot run in the sandbox" in notes
    report = (course / "results" / "report.html").read_text(encoding="utf-8")
    assert "q2 lost a case that the solution fails too" in report and "q1 lost a" not in report


def test_a_missing_package_is_named_before_anything_is_graded(tmp_path):
    cells = [code("import no_such_package"), code("x = ..."), check("q1")]
    write(tmp_path / "hw", {"hw.ipynb": saved(cells), "tests/q1.py": doctests("q1", ">>> x\n1")})

    done = run_triage("init", tmp_path / "course", "--from-otter", tmp_path / "hw")

    assert done.returncode == 1 and "needs no_such_package" in done.stdout


R_NOTEBOOK = saved([], kernelspec={"language": "R", "name": "ir"})
OLD_MASTER = saved([markdown("```\nBEGIN QUESTION\nname: q1\n```"), code("## Test ##\nx")])


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"hw.ipynb": R_NOTEBOOK}, "is in R"),
        ({"run_autograder": "", "tests/q1.R": ""}, "is in R"),
        ({"hw.ipynb": OLD_MASTER}, "first format"),
        ({"hw.ipynb": "{"}, "not a notebook"),
        ({"hw.ipynb": saved([code("x = 1")])}, "no otter tests"),
        ({"../hw.ipynb": ""}, "outside its folder"),
        ({"a.ipynb": saved(lab()), "b.ipynb": saved(lab()), **LAB_TESTS}, "--notebook"),
    ],
)
def test_what_cannot_be_adopted_is_refused_with_its_reason(files, said, tmp_path):
    with pytest.raises(TriageError, match=said):
        adopt(tmp_path / "course", zipped(tmp_path / "hw.zip", files))

    assert not (tmp_path / "course").exists()
