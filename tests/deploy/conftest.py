import shutil
from pathlib import Path

import pytest

from autograder.commands.simulate import simulate
from autograder.config import load_config
from tests.deploy.places import BASE, OLD_BASE, grade, need, podman


@pytest.fixture(scope="package")
def engine():
    """Podman, and the base images that .ci/container-setup makes."""
    settings = {
        "CONTAINERS_CONF": str(Path(__file__).with_name("containers.conf")),
        "TRIAGE_ENGINE": "podman",
        "TRIAGE_BASE_IMAGE": BASE,
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in settings.items():
            patch.setenv(name, value)
        ready = shutil.which("podman") and all(
            podman("image", "exists", base, check=False).returncode == 0
            for base in (BASE, OLD_BASE)
        )
        need(ready, "Podman and its base images: run .ci/container-setup")
        yield


@pytest.fixture(scope="session")
def hand_ins(triage_course, tmp_path_factory):
    """A simulated class for the repository's own course."""
    folder = tmp_path_factory.mktemp("class")
    simulate(load_config(triage_course), folder, 24)
    return folder


@pytest.fixture(scope="session")
def local_grades(triage_course, hand_ins, tmp_path_factory):
    """The grades.csv that every other place must match."""
    return grade(triage_course, hand_ins, tmp_path_factory.mktemp("local"))
