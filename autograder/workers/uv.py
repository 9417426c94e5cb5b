"""Running uv, which finds Pythons, and resolves and installs a course's packages."""

import json
import logging
import re
import subprocess
from functools import cache
from pathlib import Path

from autograder.errors import CourseError

_LOG = logging.getLogger(__name__)


class InstallError(CourseError):
    """uv's own words name the package."""

    said = ""

    @property
    def is_from_the_network(self) -> bool:
        return bool(re.search("Failed to fetch|Request failed|network was disabled", self.problem))


def run_uv(*arguments: str | Path, folder: Path, show: bool = False) -> None:
    """Its settings come from the environment alone, as `UV_DEFAULT_INDEX` does for a mirror."""
    from uv import find_uv_bin

    command = [find_uv_bin(), "--color", "never", "--system-certs", *map(str, arguments)]
    said = []
    with subprocess.Popen(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as process:
        for line in process.stderr or ():
            if show and line.startswith(("Resolved", "Downloading", "Prepared", "Installed")):
                _LOG.info("  %s", line.rstrip())
            else:
                said.append(line.rstrip())
    if process.returncode:
        shown = "\n".join(said if len(said) <= 20 else [*said[:8], "...", *said[-12:]])
        error = InstallError(
            "The course's packages",
            f"They could not be installed:\n\n{shown}\n",
            "\nCheck `requirements` in grading_config.yaml. The first install needs the network.",
        )
        error.said = shown
        raise error


@cache
def installed_pythons() -> dict[str, str]:
    """The executable of each version, such as 3.14, that is on the PATH or that uv has fetched."""
    from uv import find_uv_bin

    command = [find_uv_bin(), "python", "list", "cpython", "--only-installed"]
    listed = subprocess.run([*command, "--output-format=json"], capture_output=True, check=True)
    found: dict[str, str] = {}
    for each in json.loads(listed.stdout):
        if each["variant"] == "default":  # a free-threaded Python needs wheels of its own
            found.setdefault("{major}.{minor}".format_map(each["version_parts"]), each["path"])
    return found
