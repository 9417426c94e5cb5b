"""A course's own packages. The slow tests install from the package index."""

import json
import os
import sys
import zipfile
from importlib.metadata import version

import pytest
import yaml

from autograder.authoring.adopt.packages import declared_around, installed_by, requirements
from autograder.authoring.lock import LOCK_FILE, course_lock
from autograder.config import load_config
from autograder.errors import CourseError
from autograder.model.lock import OWN_PYTHON
from autograder.workers.course_python import python_for
from tests.adopt.courses import check, grades, saved
from tests.support import case, code, notebook, question, raw, run_triage, write, write_course

OLD_PANDAS = "x = int(pd.DataFrame({'a': [1, 2]}).applymap(abs).a.sum()) # SOLUTION"


def old_cells():
    return [code("import pandas as pd"), *question("q1", "Add.", code(OLD_PANDAS), case("x", "3"))]


def test_packages_that_are_here_are_locked_and_used_with_no_network(tmp_path, monkeypatch):
    monkeypatch.setattr("autograder.authoring.lock.run_uv", None)
    config = load_config(write_course(tmp_path, [], "requirements: [scikit-learn>=1]"))

    lock = course_lock(config)

    assert {f"{name}=={version(name)}" for name in ("scikit-learn", "scipy", "pandas")} <= {
        *lock.versions
    }
    assert lock.python == OWN_PYTHON and python_for(lock).executable == sys.executable


def test_a_lock_stands_until_the_requirements_change(tmp_path):
    config = load_config(write_course(tmp_path, [], "requirements: [pandas]"))
    course_lock(config)
    lock = tmp_path / LOCK_FILE
    lock.write_text(lock.read_text().replace(f"pandas=={version('pandas')}", "pandas==2.2.3"))

    assert "pandas==2.2.3" in course_lock(config).versions


@pytest.mark.parametrize("python", ["3.10", "3.11.2", "latest"])
def test_a_python_that_the_judge_cannot_run_in_is_refused(python, tmp_path):
    with pytest.raises(CourseError, match=f'Write "3.11" to "{OWN_PYTHON}"'):
        load_config(write_course(tmp_path, [], f"python: '{python}'"))


def test_declared_and_imported_packages_are_required_and_none_is_guessed(tmp_path):
    conda = {"dependencies": ["python=3.8", "conda-forge::pytorch=2.1", "zlib", {"pip": ["tqdm"]}]}
    files = {"environment.yml": yaml.dump(conda), "more.txt": "sklearn\nnbgrader==0.9"}
    write(tmp_path, files)
    (tmp_path / "requirements.txt").write_text("-r more.txt\r\npandas<3  # old\r\n", "utf-16")
    declared = [*declared_around(tmp_path), *installed_by(["%pip install -q 'sympy>=1' -r a.txt"])]

    lines, notes = requirements(declared, {"torch", "nose", "os", "my_lost_helper"})

    assert lines == ["pandas<3", "pynose", "scikit-learn", "sympy>=1", "torch==2.1.*", "tqdm"]
    assert "zlib" in notes[0]


def test_a_whole_courses_list_gives_only_what_the_assignment_uses(tmp_path):
    write(tmp_path, {"requirements.txt": "torch==2.6.0\nscipy==1.15.2", "week1/a.txt": ""})

    assert requirements(declared_around(tmp_path / "week1"), {"scipy"})[0] == ["scipy==1.15.2"]


@pytest.mark.slow
def test_a_course_gets_its_own_pandas_everywhere_and_then_needs_no_network(tmp_path, monkeypatch):
    course = write_course(tmp_path / "course", old_cells(), "requirements: [pandas<3]")

    first = run_triage("build", cwd=course)

    assert first.returncode == 0 and "Installing the course's packages" in first.stderr
    (pin,) = (
        line for line in course_lock(load_config(course)).versions if line.startswith("pandas")
    )
    assert pin.startswith("pandas==2.")
    for name, file in [("student", "requirements.txt"), ("gradescope", "grader/course.json")]:
        assert pin in zipfile.ZipFile(course / "dist" / f"{name}.zip").read(file).decode()

    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_NO_CACHE", "1")
    right = saved([code("import pandas as pd"), code(OLD_PANDAS), check("q1")])
    assert grades(course, run_triage, ada=right)["ada"]["q1"] == "1"
    assert run_triage("build", cwd=course).stderr == ""


# From Python 3.12, `sum` makes up for rounding, and this is 1.0.
TENTHS = "def total(values):\n    return sum(values) # SOLUTION"
UNNAMED_PYTHON = "# For: numpy<2\nmatplotlib==3.8.4\nnumpy==1.24.3\npandas==2.1.4\n"


@pytest.mark.slow
def test_a_lock_that_names_no_python_keeps_its_versions_and_its_scores(tmp_path):
    test = case("total([0.1] * 10) < 1", "True")
    cells = question("q1", "Add.", code(TENTHS), test)
    course = write_course(tmp_path / "course", cells, "requirements: [numpy<2]")
    write(course, {LOCK_FILE: UNNAMED_PYTHON})
    right, wrong = (
        saved([code(f"def total(values):\n    return {value}"), check("q1")])
        for value in ("sum(values)", "len(values)")
    )

    rows = grades(course, run_triage, ada=right, bo=wrong)

    assert (rows["ada"]["q1"], rows["bo"]["q1"]) == ("1", "0")
    assert (course / LOCK_FILE).read_text().endswith(f"# Python: 3.11\n{UNNAMED_PYTHON}")
    assert (course / "assignment/requirements.txt").read_text().startswith("# For Python 3.11.")
    write(course, {"assignment/tiny.ipynb": right})
    assert run_triage("check", "tiny.ipynb", cwd=course / "assignment").returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "wanted",
    ["pandas==2.1.4, numpy==1.24.3", "numpy<1.24, docopt"],
    ids=["that clash in a later Python", "with one that has no wheel"],
)
def test_old_packages_get_a_python_that_has_builds_of_them(wanted, tmp_path):
    lock = course_lock(load_config(write_course(tmp_path, [], f"requirements: [{wanted}]")))

    assert lock.python == "3.11" and "python_full_version" not in str(lock.versions)


@pytest.mark.slow
def test_a_python_that_cannot_be_had_is_named(tmp_path):
    course = write_course(tmp_path, old_cells(), "python: 3.12")
    bare = {"PATH": str(tmp_path), "UV_PYTHON_INSTALL_DIR": str(tmp_path)}

    done = run_triage("build", cwd=course, env=os.environ | bare | {"UV_PYTHON_DOWNLOADS": "never"})

    assert done.returncode == 2 and "needs Python 3.12, which is not installed" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("declared", "required", "said"),
    [
        ("", "pandas<3", "runs better with pandas<3"),
        ("pandas==0.25.1\nnumpy==1.11.0", "numpy==1.23.5", "numpy==1.11.0 to numpy==1.23.5"),
        ("pandas<3\nnumpy>99", "numpy", "Unpinned, as they cannot be installed here: numpy>99"),
    ],
)
def test_adoption_finds_versions_that_the_assignment_runs_with(declared, required, said, tmp_path):
    master = json.dumps(notebook([raw("# ASSIGNMENT CONFIG\nname: hw"), *old_cells()]))
    write(tmp_path / "hw", {"hw.ipynb": master, "requirements.txt": declared})

    done = run_triage("init", tmp_path / "course", "--from-otter", tmp_path / "hw")

    assert done.returncode == 0 and said in done.stdout and "fails" not in done.stdout
    assert required in load_config(tmp_path / "course").requirements


@pytest.mark.slow
def test_a_package_that_cannot_be_installed_is_named(tmp_path):
    course = write_course(tmp_path, old_cells(), "requirements: [pandas==99.0]")

    done = run_triage("build", cwd=course)

    assert done.returncode == 2 and "pandas==99.0" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.slow
def test_a_test_file_may_import_what_only_the_course_has(tmp_path):
    tests = "from otter.test_files import test_case\nimport more_itertools\nOK_FORMAT = False\n"
    tests += "name = 'q1'\n@test_case()\ndef test(x):\n    assert more_itertools.first(x) == 1\n"
    files = {"tests/q1.py": tests, "requirements.txt": "more-itertools"}
    write(tmp_path / "hw", files | {"hw.ipynb": saved([code("x = ..."), check("q1")])})
    assert run_triage("init", tmp_path / "course", "--from-otter", tmp_path / "hw").returncode == 0

    rows = grades(tmp_path / "course", run_triage, ada=saved([code("x = [1]"), check("q1")]))

    assert rows["ada"]["q1"] == "1"
