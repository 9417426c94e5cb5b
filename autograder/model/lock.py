"""The Python and the package versions that a course is built and graded with."""

import sys
from dataclasses import dataclass

OLDEST_MINOR = 11  # the judge's own code runs from Python 3.11 on
OWN_PYTHON = f"3.{sys.version_info.minor}"
PYTHONS = tuple(f"3.{minor}" for minor in range(sys.version_info.minor, OLDEST_MINOR - 1, -1))


@dataclass(frozen=True, slots=True)
class Lock:
    """An empty one stands for Triage's own Python, with whatever that has."""

    python: str = ""  # such as 3.14
    versions: tuple[str, ...] = ()  # pip lines

    @property
    def needs_other_python(self) -> bool:
        return self.python not in ("", OWN_PYTHON)
