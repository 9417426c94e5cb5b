"""A real Dask scheduler and worker processes, on loopback."""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
from contextlib import ExitStack, closing, suppress
from importlib.util import find_spec

import pytest

from autograder.commands.simulate import simulate
from autograder.config import load_config
from autograder.sandbox.readable import PACKAGE
from tests.deploy.places import grade, grading, need, run, running, until
from tests.support import edit_master, run_triage

pytestmark = pytest.mark.cluster

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class Dask:
    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        file = folder / "scheduler.json"
        self.scheduler = self._start("dask_scheduler", "--port", 0, "--scheduler-file", file)
        until(lambda: file.exists() and file.read_text().strip().endswith("}"))
        self.flags = ("--scheduler", json.loads(file.read_text())["address"])

    def _start(self, program, *arguments, **options):
        command = ("-m", f"distributed.cli.{program}", *LOOPBACK, *arguments)
        return self._stack.enter_context(running(*command, **QUIET, **options))

    def worker(self, name, **settings):
        """It has a temporary folder of its own, and nothing of the course."""
        home = self._folder / name
        home.mkdir()
        env = os.environ | {"TMPDIR": str(home)} | settings
        arguments = (self.flags[1], "--no-nanny", "--nthreads", 1)
        return self._start("dask_worker", *arguments, cwd=home, env=env)

    def holds_the_course(self, name):
        return any(file.startswith("triage-") for file in os.listdir(self._folder / name))


@pytest.fixture
def dask(tmp_path):
    need(find_spec("distributed"), "Dask: install the `cluster` extra")
    with ExitStack() as stack:
        yield Dask(tmp_path, stack)


def has_results(out):
    database = (out / "gradebook.sqlite").as_uri()
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{database}?mode=ro", uri=True)) as db:
        return db.execute("SELECT count(*) FROM results").fetchone()[0] > 2


def test_a_killed_worker_costs_only_time(dask, triage_course, hand_ins, local_grades, tmp_path):
    doomed = dask.worker("doomed")
    dask.worker("steady")

    with grading(triage_course, hand_ins, tmp_path / "out", *dask.flags) as host:
        until(lambda: has_results(tmp_path / "out") and dask.holds_the_course("doomed"))
        doomed.kill()
        said = host.communicate(timeout=240)[1]

    assert "has gone" in said and "Traceback" not in said
    assert (tmp_path / "out" / "grades.csv").read_text(encoding="utf-8-sig") == local_grades
    until(lambda: not dask.holds_the_course("doomed") and not dask.holds_the_course("steady"), 30)


def test_a_run_outlives_all_its_workers_and_checks_those_that_join(
    dask, triage_course, hand_ins, local_grades, tmp_path
):
    with grading(triage_course, hand_ins, tmp_path / "out", *dask.flags) as host:
        assert "Waiting for a worker" in host.stderr.readline()
        first = dask.worker("first")
        until(lambda: has_results(tmp_path / "out"))
        first.terminate()
        assert "has gone" in host.stderr.readline()
        dask.worker("unconfined", TRIAGE_CONFINEMENT="none")
        next(line for line in host.stderr if "left out. It cannot confine" in line)
        assert not dask.holds_the_course("unconfined")
        dask.worker("late")
        host.communicate(timeout=240)

    assert (tmp_path / "out" / "grades.csv").read_text(encoding="utf-8-sig") == local_grades


def test_a_worker_with_other_code_is_refused(dask, triage_course, hand_ins, tmp_path):
    other = shutil.copytree(PACKAGE, tmp_path / "other" / "autograder")
    with (other / "judge" / "judge.py").open("a") as file:
        file.write("CHANGED = True\n")
    dask.worker("changed", PYTHONPATH=str(other.parent))

    out = tmp_path / "out"
    done = run_triage("grade", hand_ins, "--course", triage_course, "--out", out, *dask.flags)

    assert done.returncode == 2 and "another version of Triage" in done.stderr
    assert not dask.holds_the_course("changed")


def test_a_worker_installs_the_courses_packages_or_says_why_not(dask, course_copy, tmp_path):
    edit_master(course_copy, "heights = ", "import more_itertools\nheights = ")
    with (course_copy / "grading_config.yaml").open("a") as config:
        config.write("requirements: [more-itertools]\n")
    simulate(load_config(course_copy), tmp_path / "class", 2)
    command = ("grade", tmp_path / "class", "--course", course_copy, "--no-hints", *dask.flags)

    dask.worker("offline", TRIAGE_CACHE=str(tmp_path / "a"), UV_OFFLINE="1", UV_NO_CACHE="1")
    refused = run_triage(*command)
    dask.worker("online", TRIAGE_CACHE=str(tmp_path / "b"))
    graded = run_triage(*command)

    assert refused.returncode == 2 and "No worker can grade" in refused.stderr
    assert "could not be installed" in refused.stderr
    assert "2 graded" in graded.stdout and [*tmp_path.glob("b/**/more_itertools")]


@pytest.mark.parametrize("victim", ["host", "scheduler"])
def test_a_run_that_is_cut_off_leaves_no_course_behind_and_resumes(
    dask, triage_course, hand_ins, local_grades, tmp_path, victim
):
    dask.worker("only")

    with grading(triage_course, hand_ins, tmp_path / "out", *dask.flags) as host:
        until(lambda: has_results(tmp_path / "out"))
        (host if victim == "host" else dask.scheduler).kill()
        said = host.communicate(timeout=120)[1]

    assert victim == "host" or (host.returncode == 2 and "The scheduler has gone" in said)
    until(lambda: not dask.holds_the_course("only"), 60)
    assert grade(triage_course, hand_ins, tmp_path / "out") == local_grades


def test_an_address_where_nothing_answers_is_named(dask, triage_course, hand_ins, tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        env = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "1s"}
        arguments = ("--course", triage_course, "--out", tmp_path / "out", "--scheduler", address)

        done = run_triage("grade", hand_ins, *arguments, env=env)

    assert done.returncode == 2 and f"{address}: No Dask scheduler answers" in done.stderr


def test_tls_needs_only_dasks_own_settings(
    triage_course, hand_ins, local_grades, tmp_path, monkeypatch
):
    need(find_spec("distributed") and shutil.which("openssl"), "Dask and openssl")
    key, certificate = tmp_path / "dask.key", tmp_path / "dask.crt"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=triage".split()
    run(*request, "-keyout", key, "-out", certificate)
    settings = {"REQUIRE_ENCRYPTION": True, "DEFAULT_SCHEME": "tls", "TLS__CA_FILE": certificate}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        settings |= {f"TLS__{role}__CERT": certificate, f"TLS__{role}__KEY": key}
    for name, value in settings.items():
        monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__{name}", str(value))

    with ExitStack() as stack:
        dask = Dask(tmp_path, stack)
        dask.worker("only")

        assert dask.flags[1].startswith("tls://")
        assert grade(triage_course, hand_ins, tmp_path / "out", *dask.flags) == local_grades
