import shutil

import pytest

from tests.feedback.exercises import ANSWERS, hand_in, write_exercises
from tests.support import run_triage


@pytest.fixture(scope="session")
def searched(tmp_path_factory):
    """The course's folder after `triage grade`. Tests share it, so they must not change it."""
    course = write_exercises(tmp_path_factory.mktemp("exercises"))
    done = run_triage("grade", hand_in(course, ANSWERS), "--jobs", 1, cwd=course)
    assert done.returncode == 0, done.stdout + done.stderr
    return course


@pytest.fixture
def course(searched, tmp_path):
    return shutil.copytree(searched, tmp_path / "course")
