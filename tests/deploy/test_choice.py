"""Where `triage grade` decides to judge. The engines here are scripts that the tests write."""

import os
import sys

import pytest

from autograder.commands.simulate import simulate
from autograder.config import load_config
from tests.deploy.places import grade, run
from tests.support import run_triage

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

JUDGE = f"TRIAGE_CONFINEMENT= exec {sys.executable} -m autograder.workers.server"
WORKING = f'if [ "$1" = run ]; then {JUDGE}; fi'
STOPPED = "echo 'Cannot connect to the engine' >&2; exit 1"


@pytest.fixture(scope="module")
def small_class(tiny_course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    simulate(load_config(tiny_course), folder, 6)
    return folder


def laptop(folder, **engines):
    """The environment of a machine that cannot confine, with only these programs."""
    for name, script in engines.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return os.environ | {"PATH": str(folder), "TRIAGE_CONFINEMENT": "portable", "TRIAGE_ENGINE": ""}


def test_a_machine_that_cannot_confine_uses_the_engine_that_answers(
    tiny_course, small_class, tmp_path
):
    env = laptop(tmp_path, podman=STOPPED, docker=WORKING)

    there = grade(tiny_course, small_class, tmp_path / "there", env=env)

    assert there == grade(tiny_course, small_class, tmp_path / "here")


@pytest.mark.parametrize(
    ("docker", "flags", "said"),
    [
        (STOPPED, [], "Install or start Docker or Podman"),
        (STOPPED, ["--container"], "No container engine answers"),
        ('[ "$1" = version ] || { echo "no such package"; exit 1; }', [], "no such package"),
        ('[ "$1" != run ] || { echo "out of memory" >&2; exit 125; }', [], "125. out of memory"),
        (WORKING, ["--container", "--scheduler", "x"], "not both"),
    ],
)
def test_an_engine_that_fails_gives_a_message_and_no_grade(
    tiny_course, small_class, tmp_path, docker, flags, said
):
    arguments = ("grade", small_class, "--course", tiny_course, "--out", tmp_path / "out", *flags)

    done = run_triage(*arguments, env=laptop(tmp_path, docker=docker))

    assert done.returncode == 2 and said in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "out" / "grades.csv").exists()


def test_the_host_side_needs_no_module_that_windows_lacks():
    lacking = dict.fromkeys(["fcntl", "grp", "landlock", "pwd", "pyseccomp", "resource", "termios"])
    code = f"import sys; sys.modules.update({lacking}); import autograder.workers.executors"

    assert run(sys.executable, "-c", code, check=False).stderr == ""
