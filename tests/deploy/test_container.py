"""The real image, under Podman."""

import json
import os
import subprocess

import pytest

from autograder.config import load_config
from autograder.model.course import Limits
from autograder.model.lock import Lock
from autograder.workers.container import run_options
from autograder.workers.container_image import ensure_image
from tests.deploy.places import grade, grading, podman, until
from tests.support import ROOT, run_triage, solved_notebook, write

pytestmark = pytest.mark.container

PYTHON = "/opt/triage/venv/bin/python"


@pytest.fixture(scope="module")
def image(engine):
    return ensure_image("podman", Lock(), print)


def hand_in(course, folder, code):
    """One notebook, right if `code` leaves a right `mean`."""
    notebook = solved_notebook(load_config(course), {"mean": code})
    return write(folder / "class", {"ada.ipynb": json.dumps(notebook)})


def test_a_class_gets_the_same_grades_as_outside(
    image, triage_course, hand_ins, local_grades, tmp_path
):
    assert grade(triage_course, hand_ins, tmp_path, "--container") == local_grades


def test_a_machine_that_cannot_confine_chooses_the_container(
    image, triage_course, hand_ins, local_grades, tmp_path
):
    laptop = os.environ | {"TRIAGE_CONFINEMENT": "portable"}

    assert grade(triage_course, hand_ins, tmp_path, env=laptop) == local_grades


def test_the_grades_are_the_same_with_no_landlock(
    image, triage_course, hand_ins, local_grades, tmp_path
):
    script = 'if [ "$1" = run ]; then shift; set -- run -e TRIAGE_CONFINEMENT=user-id "$@"; fi'
    engine = write(tmp_path, {"engine": f'#!/bin/sh\n{script}\nexec podman "$@"\n'}) / "engine"
    engine.chmod(0o755)
    env = os.environ | {"TRIAGE_ENGINE": str(engine)}

    assert grade(triage_course, hand_ins, tmp_path / "out", "--container", env=env) == local_grades


@pytest.mark.parametrize(
    ("flags", "mode"),
    [
        ([], "landlock"),
        (["--env=TRIAGE_CONFINEMENT=user-id"], "user id"),
        (["--user=1234:1234"], "landlock"),
    ],
    ids=["root with Landlock", "root with user ids", "a user with Landlock"],
)
def test_the_boundary_holds_inside(image, flags, mode):
    suite = f"""if True:
        import pytest
        from autograder.workers.container_init import shared_folders_closed
        from autograder.sandbox.modes import best_mode

        assert best_mode() == {mode!r}
        with shared_folders_closed():
            raise SystemExit(pytest.main([
                "-q", "-pno:cacheprovider", "--import-mode=importlib",
                "tests/judge/test_boundary.py", "tests/judge/test_mishaps.py",
            ]))
    """
    options = [*run_options(1, Limits()), f"--volume={ROOT / 'tests'}:/suite/tests:ro", *flags]

    done = podman(
        "run",
        *options,
        "--workdir=/suite",
        "--env=HOME=/tmp",
        f"--entrypoint={PYTHON}",
        image,
        "-c",
        suite,
    )

    assert " passed" in done.stdout


def test_the_container_is_closed_in_and_ends_with_its_host(image, course_copy, tmp_path):
    hand_ins = hand_in(course_copy, tmp_path, "import time; time.sleep(25)")

    def containers():
        return podman("ps", "--all", "--quiet", f"--filter=ancestor={image}").stdout.split()

    with grading(course_copy, hand_ins, tmp_path / "out", "--container") as host:
        (name,) = until(containers)
        until(lambda: podman("top", name, check=False).stdout.count("autograder.notebook") > 1)
        (container,) = json.loads(podman("inspect", name).stdout)
        host.kill()
        until(lambda: not containers(), seconds=15)

    settings = container["HostConfig"]
    assert container["Mounts"] == [] and settings["NetworkMode"] == "none"
    assert settings["ReadonlyRootfs"] and settings["PidsLimit"] > 0
    assert not settings["Privileged"] and not settings["CapAdd"]
    assert "no-new-privileges" in settings["SecurityOpt"]


def test_a_course_brings_a_python_and_packages_of_its_own(engine, course_copy, tmp_path):
    with (course_copy / "grading_config.yaml").open("a") as config:
        config.write("requirements: [more-itertools, numpy<2]\n")
    code = "import imp, more_itertools  # Python 3.12 dropped the first\n"
    code += "def mean(values): return imp and sum(values) / more_itertools.ilen(values)"
    hand_ins = hand_in(course_copy, tmp_path, code)
    arguments = ("grade", hand_ins, "--course", course_copy, "--container", "--out")

    run_triage(*arguments, tmp_path / "first")
    again = run_triage(*arguments, tmp_path / "again")

    assert (again.returncode, again.stderr) == (0, "")  # so it was not built again
    assert "ada,graded,4,6," in (tmp_path / "again" / "grades.csv").read_text().replace(",,", ",")


def test_the_checkout_builds_an_image_with_no_course_in_it(image):
    name = "localhost/triage-test-checkout"
    # On a base that has the packages already, which saves installing them again.
    podman("build", "--layers=false", f"--build-arg=BASE={image}", "--tag", name, ROOT)
    listing = ("/opt/triage", "-path", "*/venv", "-prune", "-o", "-type", "f", "-print")

    files = podman("run", "--rm", "--network=none", "--entrypoint=find", name, *listing).stdout
    podman("run", "--rm", "--network=none", name, stdin=subprocess.DEVNULL)
    podman("rmi", name)

    assert "judge/rule.py" in files
    assert not any(word in files for word in ("solutions/", "examples/", ".ipynb", ".yaml"))
