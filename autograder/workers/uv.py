"""Running uv, which resolves and installs a course's packages."""

import logging
import re
import subprocess
from pathlib import Path

from autograder.errors import CourseError

_LOG = logging.getLogger(__name__)


class InstallError(CourseError):
    """uv's own words name the package."""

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
        raise InstallError(
            "The course's packages",
            f"They could not be installed:\n\n{shown}\n",
            "\nCheck `requirements` in grading_config.yaml. The first install needs the network.",
        )
