"""setup.sh and run_autograder, in containers laid out and limited as Gradescope's are."""

import csv
import json
import platform
import shutil
import sys
import zipfile
from contextlib import contextmanager

import pytest

from autograder.config import load_config
from tests.deploy.places import OLD_BASE, need, podman, run
from tests.support import solved_notebook, write

pytestmark = pytest.mark.container

RECIPE = """\
FROM {base}
COPY . /autograder
RUN cp /autograder/source/run_autograder /autograder && chmod +x /autograder/run_autograder
RUN {settings} bash /autograder/source/setup.sh
"""
HARNESS = """\
set -e
cd /autograder
rm -rf submission results
mkdir -m 777 submission results
chmod 755 . source
echo '{"users": []}' >submission_metadata.json
cat >"submission/$1"
./run_autograder >results/stdout 2>&1
cat results/results.json
"""


class Gradescope:
    def __init__(self, container):
        self._container = container

    def shell(self, script, *arguments, **options):
        command = ("exec", "--interactive", self._container, "sh", "-c", script, "sh", *arguments)
        return podman(*command, **options).stdout

    def submit(self, text, name="triage.ipynb", before=""):
        return json.loads(self.shell(f"{before}\n{HARNESS}", name, input=text))


def offer_python(folder):
    """Settings that make uv take conda-forge's Python from a file, in place of a download."""
    need(shutil.which("micromamba"), "micromamba")
    major, minor = sys.version_info[:2]
    prefix = folder.parent / f"{folder.name}-conda" / "python"
    run("micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", f"python={major}.{minor}")
    patch = int(run(prefix / "bin" / "python", "-V").stdout.split(".")[-1])
    run("tar", "-C", prefix.parent, "-cf", folder / "python.tar", "python")
    offer = {
        "name": "cpython",
        "arch": {"family": platform.machine(), "variant": None},
        "os": "linux",
        "libc": "gnu",
        "major": major,
        "minor": minor,
        "patch": patch,
        "url": "file:///autograder/python.tar",
    }
    write(folder, {"pythons.json": json.dumps({"only": offer})})
    return "UV_PYTHON_DOWNLOADS_JSON_URL=/autograder/pythons.json"


@contextmanager
def started(image, confinement=""):
    limits = ("--memory=768m", "--memory-swap=768m", "--cpus=0.5", "--network=none")
    settings = f"--env=TRIAGE_CONFINEMENT={confinement}"
    container = podman("run", "--detach", *limits, settings, image, "sleep", "900").stdout.strip()
    try:
        yield Gradescope(container)
    finally:
        podman("rm", "--force", "--time=0", container)


@pytest.fixture(scope="module")
def image(engine, triage_course, tmp_path_factory):
    folder, name = tmp_path_factory.mktemp("gradescope"), "localhost/triage-test-gradescope"
    with zipfile.ZipFile(triage_course / "dist" / "gradescope.zip") as bundle:
        bundle.extractall(folder / "source")
    write(folder, {"Dockerfile": RECIPE.format(base=OLD_BASE, settings=offer_python(folder))})
    podman("build", "--layers=false", "--tag", name, folder)
    yield name
    podman("rmi", name)


@pytest.fixture(scope="module", params=["", "user-id"], ids=["Landlock", "user ids"])
def gradescope(request, image):
    with started(image, request.param) as opened:
        yield opened


@pytest.fixture
def own_gradescope(image):
    with started(image, "user-id") as opened:
        yield opened


@pytest.fixture(scope="module")
def notebook(triage_course):
    def solved_with(*extra_cells):
        solved = solved_notebook(load_config(triage_course))
        solved["cells"] += [{"cell_type": "code", "source": code} for code in extra_cells]
        return json.dumps(solved)

    return solved_with


def has_full_marks(results):
    return results["score"] == pytest.approx(85)


def test_a_class_gets_the_same_scores_as_locally(gradescope, hand_ins, local_grades):
    rows = {row["student"]: row for row in csv.DictReader(local_grades.splitlines())}
    files = sorted(hand_ins.iterdir())
    assert len({row["autograded"] for row in rows.values()}) > 3

    for file in files[:12]:
        row = rows[file.stem]
        results = gradescope.submit(file.read_text(encoding="utf-8"), file.name)

        assert results["extra_data"]["status"] == row["status"]
        assert results["score"] == pytest.approx(float(row["autograded"] or 0), abs=0.005)


@pytest.mark.parametrize(
    "code",
    [
        "open('/autograder/source/grader/staff/reference.py')",
        "open('/autograder/submission_metadata.json')",
        "open('/autograder/results/results.json', 'w')",
        "open('/autograder/run_autograder', 'a')",
        "open('/opt/triage/code/autograder/judge/rule.py', 'a')",
        "open('/tmp/litter', 'w')",
    ],
)
def test_student_code_cannot_reach_gradescopes_files(gradescope, notebook, code):
    assert "PermissionError" in gradescope.submit(notebook(code))["output"]


def test_a_greedy_notebook_is_graded_within_the_memory(gradescope, notebook):
    hoard = "kept = []\nwhile True: kept.append(b'x' * 2**24)"

    results = gradescope.submit(notebook("import matplotlib.pyplot, pandas", hoard, "del kept"))

    assert has_full_marks(results) and "MemoryError" in results["output"]


def test_an_unreadable_file_is_shown_as_such(gradescope, notebook):
    results = gradescope.submit(notebook()[:5000])

    assert results["tests"][0]["name"] == "Not graded: damaged file"
    assert "not your score" in results["output"]


def test_results_are_written_before_the_time_limit(own_gradescope, notebook):
    hurry = "echo TIME_LIMIT=5 >>/autograder/source/settings.sh"

    results = own_gradescope.submit(notebook(*["while True: pass"] * 9), before=hurry)

    assert "time limit" in results["tests"][0]["output"]
    assert "triage-" not in own_gradescope.shell("ls /tmp; cat /proc/[0-9]*/cmdline", check=False)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("rm /opt/triage/venv/bin/python", "did not finish"),
        ("export TRIAGE_CONFINEMENT=none", "cannot confine"),
    ],
)
def test_a_failure_of_ours_is_shown_as_such(own_gradescope, notebook, damage, cause):
    told, for_staff = own_gradescope.submit(notebook(), before=damage)["tests"]

    assert told["name"] == "Not graded: grader failed"
    assert cause in for_staff["output"]


def test_the_systems_old_python_is_left_as_it_was(own_gradescope):
    survey = "python3 -V; readlink -f $(command -v python3); python3 -m pip freeze; dpkg -l"

    before = podman("run", "--rm", "--network=none", OLD_BASE, "sh", "-c", survey).stdout

    assert before.startswith("Python 3.9") and own_gradescope.shell(survey) == before
