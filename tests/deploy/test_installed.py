"""Triage as users get it, from a wheel or a git URL, with the checkout gone."""

import json
import os
import re
import shutil
import sys
import zipfile

import pytest

from autograder.workers.environment import NEEDS_FILE, image_needs
from tests.deploy.places import podman, run
from tests.support import ROOT, write


class Installation:
    def __init__(self, folder):
        self.folder = folder
        (self.package,) = folder.glob("venv/lib/python*/site-packages/autograder")

    def triage(self, *arguments):
        env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        command = (self.folder / "venv" / "bin" / "triage", *arguments)
        done = run(*command, cwd=self.folder, env=env, check=False)
        assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr
        return done

    def grades(self, results):
        return (self.folder / results / "grades.csv").read_text(encoding="utf-8-sig")


def uv(*arguments):
    run(sys.executable, "-m", "uv", *arguments)


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, tmp_path_factory):
    folder, checkout = tmp_path_factory.mktemp(request.param), tmp_path_factory.mktemp("checkout")
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in run("git", "-C", ROOT, *listing).stdout.split("\0"):
        if (ROOT / name).is_file():
            (checkout / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, checkout / name)
    if request.param == "wheel":
        uv("build", "--wheel", "--python", sys.executable, "--out-dir", folder, checkout)
        (source,) = folder.glob("*.whl")
    else:
        author = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        for step in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "Snapshot"]):
            run("git", "-C", checkout, *author, *step)
        source = f"git+{checkout.as_uri()}"
    uv("venv", "--no-project", "--python", sys.executable, folder / "venv")
    (folder / NEEDS_FILE).write_bytes(image_needs())  # so it shares our image's layers
    uv("pip", "install", "--python", folder / "venv", "-c", folder / NEEDS_FILE, source)
    shutil.rmtree(checkout)
    installation = Installation(folder)
    installation.triage("demo", "--out", "demo")
    return installation


@pytest.mark.slow
def test_the_demo_class_is_graded_again_under_confinement(installed):
    installed.triage("grade", "demo/submissions", "--course", "demo", "--out", "again")

    assert installed.grades("again") == installed.grades("demo/results")
    assert installed.grades("again").count(",graded,") > 30


@pytest.mark.slow
def test_a_new_course_builds_and_its_bundle_has_no_other_course_in_it(installed):
    installed.triage("init", "mine", "--example", "blank")
    installed.triage("build", "--course", "mine")

    with zipfile.ZipFile(installed.folder / "mine" / "dist" / "gradescope.zip") as bundle:
        names = bundle.namelist()
    assert "autograder/judge/rule.py" in names and "run_autograder" in names
    assert not [name for name in names if "/examples/" in name]


@pytest.mark.slow
def test_a_sandbox_cannot_read_the_installed_solutions(installed):
    master = installed.package / "examples" / "triage" / "solutions" / "triage.ipynb"
    notebook = json.loads((installed.folder / "demo" / "assignment" / "triage.ipynb").read_bytes())
    notebook["cells"].append({"cell_type": "code", "source": f"open({str(master)!r})"})
    write(installed.folder, {"curious.ipynb": json.dumps(notebook)})

    installed.triage("grade", "curious.ipynb", "--course", "demo", "--out", "curious")

    page = installed.folder / "curious" / "feedback" / "curious.html"
    assert master.is_file()
    assert re.search("PermissionError|FileNotFoundError", page.read_text(encoding="utf-8"))


@pytest.mark.container
def test_the_container_is_built_from_the_installed_copy(engine, installed):
    installed.triage("grade", "demo/submissions", "--course", "demo", "--container", "--out", "in")

    assert installed.grades("in") == installed.grades("demo/results")
    name = "from autograder.workers.container_image import *\n"
    name += "print(ensure_image('podman', Lock(), print))"
    image = run(installed.folder / "venv/bin/python", "-P", "-c", name).stdout.strip()
    code = podman("run", "--rm", "--entrypoint=ls", image, "/opt/triage/code/autograder").stdout
    assert "judge" in code and "examples" not in code
