"""What the tests of each place to grade have in common."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests.support import run_triage

BASE = "localhost/triage-test-base"
OLD_BASE = "localhost/triage-test-old-base"


def need(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")


def run(*command, check=True, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, encoding="utf-8", **options)
    assert not (check and done.returncode), done.stdout[-4000:] + done.stderr[-4000:]
    return done


def podman(*arguments, **options):
    return run("podman", *arguments, **options)


def grade(course, hand_ins, out, *flags, **options):
    """The text of grades.csv."""
    done = run_triage(
        "grade", hand_ins, "--course", course, "--out", out, "--no-hints", *flags, **options
    )
    assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr
    return (out / "grades.csv").read_text(encoding="utf-8-sig")


@contextmanager
def running(*arguments, **options):
    """Python with these arguments, in the background."""
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, encoding="utf-8", **options) as process:
        try:
            yield process
        finally:
            process.kill()


def grading(course, hand_ins, out, *flags):
    command = (
        "-m",
        "autograder",
        "grade",
        hand_ins,
        "--course",
        course,
        "--out",
        out,
        "--no-hints",
        *flags,
    )
    return running(*command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return answer
