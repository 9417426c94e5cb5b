import compileall
import shutil

import pytest

from autograder.authoring.build import ensure_built
from autograder.config import load_config
from tests.support import ROOT, copy_triage_course, write_tiny_course


def pytest_sessionstart():
    """Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile Triage anew."""
    compileall.compile_dir(ROOT / "autograder", quiet=1)


@pytest.fixture(scope="session", autouse=True)
def no_container_engine():
    """Or a test of a machine that cannot confine would go and build an image."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRIAGE_ENGINE", "none")
        yield


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Or courses' environments would pile up in the developer's home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRIAGE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def built(folder):
    ensure_built(load_config(folder))
    return folder


@pytest.fixture(scope="session")
def tiny_course(tmp_path_factory):
    """The folder of a small built course. Tests share it, so they must not change it."""
    return built(write_tiny_course(tmp_path_factory.mktemp("tiny")))


@pytest.fixture
def course_copy(tiny_course, tmp_path):
    return shutil.copytree(tiny_course, tmp_path / "course")


@pytest.fixture(scope="session")
def triage_course(tmp_path_factory):
    """A built copy of the repository's own course, shared in the same way."""
    return built(copy_triage_course(tmp_path_factory.mktemp("triage")))
