import json
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import pytest

from autograder.authoring.build import build, ensure_built
from autograder.authoring.draft import make_draft, read_sources
from autograder.authoring.freshness import Stamp, is_fresh
from autograder.authoring.outputs import install
from autograder.config import load_config
from autograder.errors import CourseError
from autograder.model.course import PUBLIC_MANIFEST, Course, Role
from autograder.model.files import read_files
from autograder.model.storage import load
from tests.support import (
    code,
    edit_master,
    question,
    run_triage,
    write,
    write_course,
    write_tiny_course,
)


def outputs(course):
    return read_files(course / "assignment", "assignment") | read_files(course / "dist", "dist")


def append(path, text):
    path.write_text(path.read_text(encoding="utf-8") + text, encoding="utf-8")


def fingerprint(course):
    config = load_config(course)
    return make_draft(config, read_sources(config)).course.fingerprint


def test_the_course_has_its_questions_roles_and_rubric(tiny_course):
    course = ensure_built(load_config(tiny_course)).course
    (written,) = course.written

    assert [(q.name, q.points, q.sealed) for q in course.questions] == [
        ("mean", 4, True),
        ("variance", 6, True),
    ]
    assert [mistake.name for mistake in course.questions[0].mistakes] == ["summed"]
    assert [item.key for item in written.rubric] == ["extreme", "median"]
    cells = course.handout[written.first_cell : written.end_cell]
    assert [cell.role for cell in cells] == [Role.GIVEN, Role.ANSWER]
    assert [cell.role for cell in course.handout].count(Role.DEMONSTRATION) == 1


def test_students_get_a_valid_notebook_and_nothing_of_the_staffs(tiny_course):
    files = read_files(tiny_course / "assignment")
    with zipfile.ZipFile(tiny_course / "dist/student.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == files
    nbformat.validate(json.loads(files["tiny.ipynb"]))

    text = b"".join(files.values()).decode()
    secrets = ["sum(values)", "7301", "longer", "several lengths", "other lengths", "reference."]
    secrets += ["804417263951", "median", "sturdier", "grows with", '"tiny.ipynb")']
    assert [secret for secret in secrets if secret in text] == []
    public = load(files[PUBLIC_MANIFEST], Course)
    assert [(q.points, q.expected) for q in public.questions] == [(1, ()), (2, ())]


@pytest.mark.slow
def test_two_builds_at_once_both_give_the_bytes_of_any_other(tiny_course, tmp_path):
    write_tiny_course(tmp_path)

    with ThreadPoolExecutor() as threads:
        runs = list(threads.map(lambda _: run_triage("build", cwd=tmp_path), range(2)))

    assert [run.returncode for run in runs] == [0, 0]
    assert "Data: " in runs[0].stdout
    assert outputs(tmp_path) == outputs(tiny_course)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("== 3,", "== 4,", "cell 10: The solution fails this case of mean"),
        ("variance([1, 5]) == 4", "True", "cell 20: A blank notebook earns 2 of 6"),
        ('"""A small list"""', "import reference", "cell 10: This public case imports reference"),
        (
            "import random",
            "import gc, random; gc.collect()",
            "cell 11: This case imports reference",
        ),
        ("Two numbers sum up", "sum(values) / len(values)", "the solution to mean"),
    ],
)
def test_a_failed_build_says_why_and_leaves_the_last_one(course_copy, old, new, words):
    before = outputs(course_copy)
    edit_master(course_copy, old, new)

    with pytest.raises(CourseError, match=words):
        ensure_built(load_config(course_copy))

    assert outputs(course_copy) == before


def test_a_doctest_course_may_list_what_a_blank_passes(tmp_path):
    tests = [code("isinstance(total, object)", "True"), code("# HIDDEN\ntotal", "6")]
    cells = question("q1", "Add 1, 2 and 3.", code("total = 1 + 2 + 3 # SOLUTION"), *tests)

    built = build(load_config(write_course(tmp_path, cells, "blank_passes: [q1]")))

    assert built.notes == ("A blank notebook earns 0.5 of 1 on q1. `blank_passes` allows it.",)


@pytest.mark.parametrize(
    ("file", "text", "fresh", "same_results"),
    [
        ("grading_config.yaml", "late: {due: 2030-01-01T12:00Z}", True, True),
        ("grading_config.yaml", "  memory_mb: 999", False, False),
        ("solutions/rubrics.yaml", "  - {key: k, text: More, points: 1}", False, True),
        ("solutions/mistakes/mean.py", 'def zero(v):\n    "Hint."\n    return 0', False, False),
    ],
)
def test_a_change_rebuilds_and_regrades_only_when_it_must(
    course_copy, file, text, fresh, same_results
):
    before = fingerprint(course_copy)

    append(course_copy / file, text)

    assert is_fresh(load_config(course_copy)) == fresh
    assert (fingerprint(course_copy) == before) == same_results


def test_new_prose_rebuilds_but_regrades_nobody(course_copy):
    before = fingerprint(course_copy)

    edit_master(course_copy, "Two numbers sum up", "Two figures sum up")

    assert not is_fresh(load_config(course_copy))
    assert fingerprint(course_copy) == before


def test_a_build_does_not_wait_for_otters_exporters(course_copy):
    script = (
        "import sys, pathlib; from autograder.authoring.build import build\n"
        "from autograder.config import load_config\n"
        "build(load_config(pathlib.Path()))\n"
        "print(*{'otter', 'pandas', 'nbconvert', 'ipywidgets'} & sys.modules.keys())"
    )

    assert subprocess.check_output([sys.executable, "-c", script], cwd=course_copy).split() == [
        b"otter"
    ]


def test_a_fresh_course_opens_without_otter(course_copy):
    script = (
        "import sys, pathlib; from autograder.authoring.build import ensure_built\n"
        "from autograder.config import load_config\n"
        "print(ensure_built(load_config(pathlib.Path())).course.name, 'otter' in sys.modules)"
    )

    said = subprocess.check_output([sys.executable, "-c", script], cwd=course_copy)

    assert said.split() == [b"tiny", b"False"]


@pytest.mark.parametrize("theirs", ["assignment/essay.txt", "dist/solution/notes.txt"])
def test_a_folder_that_triage_did_not_write_is_never_replaced(tmp_path, theirs):
    write(write_tiny_course(tmp_path), {theirs: "mine"})

    with pytest.raises(CourseError, match="did not write"):
        install(load_config(tmp_path), {"a": b""}, {"solution/a": b""}, Stamp())

    assert outputs(tmp_path) == {theirs: b"mine"}


def test_peoples_files_stay_and_the_last_builds_go(course_copy):
    write(course_copy, {"assignment/my try.ipynb": "mine", "dist/a.whl": "mine"})
    student = {PUBLIC_MANIFEST: b"{}", "requirements.txt": b""}

    strays = install(load_config(course_copy), student, {"grader/a": b""}, Stamp())

    assert strays == ["my try.ipynb"]
    assert read_files(course_copy / "assignment") == student | {"my try.ipynb": b"mine"}
    assert (course_copy / "dist/a.whl").exists()


def test_an_install_that_fails_halfway_is_undone(course_copy, monkeypatch):
    before, rename = outputs(course_copy), Path.rename

    def locked(path, target):
        if path == course_copy / "dist/grader":
            raise PermissionError("in use")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", locked)
    with pytest.raises(PermissionError):
        install(load_config(course_copy), {"a": b""}, {"grader/a": b""}, Stamp())

    after = outputs(course_copy)
    assert [name for name in before | after if before[name] != after[name]] == ["dist/.build.json"]
    assert not is_fresh(load_config(course_copy))


def test_prepared_data_replaces_the_sample(tmp_path):
    script = (
        "import shutil, sys\n"
        "options = dict(zip(sys.argv[1::2], sys.argv[2::2]))\n"
        "assert options['--seed'] == '804417263951'\n"
        "shutil.copytree(options['--from'], options['--out'])\n"
    )
    course = write(write_tiny_course(tmp_path / "course"), {"prepare.py": script})
    append(course / "grading_config.yaml", "data: {bundled: s, prepared: p, script: prepare.py}")
    write(course / "s", {"about.txt": "Sample.", "public/a.csv": "1"})
    write(tmp_path / "real", {"about.txt": "Real.\n", "public/a.csv": "2", "hidden/b.csv": "3"})

    failed = run_triage("data", "--course", course)
    done = run_triage("data", "--course", course, "--from", "real", cwd=tmp_path)

    assert (failed.returncode, done.returncode) == (2, 0)
    config = load_config(course)
    draft = make_draft(config, read_sources(config))
    assert (draft.course.data, draft.public) == ("Real.", {"data/a.csv": b"2"})
    assert draft.staff["hidden/b.csv"] == b"3"


@pytest.mark.slow
@pytest.mark.parametrize(("version", "passes"), [("dist/solution", 2), ("assignment", 0)])
def test_a_renamed_notebook_checks_itself_under_stock_otter(tiny_course, tmp_path, version, passes):
    from nbclient import execute

    folder = shutil.copytree(tiny_course / version, tmp_path / "copy")
    path = (folder / "tiny.ipynb").rename(folder / "tiny (1).ipynb")

    cells = execute(nbformat.read(path, 4), cwd=str(folder)).cells

    checks = [c.outputs[0].data["text/plain"] for c in cells if c.source.startswith("grader.check")]
    assert len(checks) == 2
    assert sum("All test cases passed" in check for check in checks) == passes


def test_given_code_that_fails_under_the_grader_is_noted(course_copy):
    edit_master(course_copy, "heights = [150, 160, 170, 180]", "heights = [int('tall')]")

    assert "ValueError" in run_triage("build", cwd=course_copy).stdout
