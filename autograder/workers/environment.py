"""What a judge needs in another Python or on another machine: our code, and packages."""

import re
from collections.abc import Collection
from importlib import metadata
from pathlib import Path

from autograder.model.files import Files, walk
from autograder.sandbox.readable import PACKAGE

DISTRIBUTION = "triage-autograder"
INSTALLERS = (PACKAGE / "workers" / "install.sh", PACKAGE / "workers" / "install_course.sh")
NEEDS_FILE = "triage.txt"

# Tests, notebooks and pandas use these unasked, since they come with Jupyter or with otter.
_FOR_NOTEBOOKS = """
    beautifulsoup4 ipywidgets jinja2 nbformat openpyxl pandas pytest pyyaml requests tzdata
""".split()
# What a course's environment gets beside its lock. A course may pin back to these floors.
JUDGE_NEEDS = (
    "ipython>=8.20",
    "landlock>=1.0.0.dev5; sys_platform == 'linux'",
    "matplotlib>=3.8",
    "msgpack>=1.1",
    "msgspec>=0.19",
    "numpy>=1.23.5",
    "pyseccomp>=0.1.2; sys_platform == 'linux'",
    "wrapt>=1.16",
    *_FOR_NOTEBOOKS,
)
_AFFECT_GRADES = ("ipython", "matplotlib", "msgpack", "msgspec", "numpy", "pandas")
# Only building a course and marking it use these.
_NOT_FOR_JUDGING = re.compile(r"(otter-grader|django-static-mathjax|nbconvert)\b|.*extra ==")


def package_files(parts: Collection[str] = ()) -> Files:
    """The code alone, or these parts of it. An installed copy also carries the example courses,
    solutions and all."""
    return {
        name: unix_text(path)
        for part in sorted(PACKAGE.iterdir())
        if (part.name in parts if parts else part.name != "examples")
        for name, path in walk(part, f"{PACKAGE.name}/{part.name}")
        if path.suffix == ".py"
    }


def unix_text(path: Path) -> bytes:
    """Git on Windows checks files out with line ends that a shell cannot read."""
    return path.read_bytes().replace(b"\r\n", b"\n")


def image_needs() -> bytes:
    """For Triage's own Python in an image, where a course with no lock must grade as here."""
    ours = [n for n in metadata.requires(DISTRIBUTION) or () if not _NOT_FOR_JUDGING.match(n)]
    here = [f"{name}=={version}" for name in _AFFECT_GRADES if (version := installed_version(name))]
    return "\n".join([*ours, *_FOR_NOTEBOOKS, *here, ""]).encode()


def installed_version(name: str) -> str:
    """Without a label such as +cpu, which a package index does not know."""
    return next((each.version for each in metadata.distributions(name=name)), "").partition("+")[0]
