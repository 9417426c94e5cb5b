"""The Python that a course is judged in: this one if it has the locked versions, or else a cached
environment that is made for them once."""

import compileall
import logging
import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.model.files import digest, write_files
from autograder.workers.environment import installed_version, judge_needs, package_files
from autograder.workers.uv import run_uv

_LOG = logging.getLogger(__name__)
OPTION = "--"  # starts a line for the installer, such as one that names an index
_READY = "ready"  # a file that is written last, so that an interrupted install is done again


@dataclass(frozen=True, slots=True)
class Python:
    executable: str = sys.executable
    code: str = ""  # the folder from which it imports Triage, if it has no copy of its own

    def environment(self) -> dict[str, str]:
        return dict(os.environ) | ({"PYTHONPATH": self.code} if self.code else {})


def python_for(versions: Sequence[str]) -> Python:
    if not versions or has_here(versions):
        return Python()
    from filelock import FileLock

    wanted = "\n".join([*versions, *judge_needs(), ""])
    base = os.path.realpath(sys.executable)
    folder = _cache() / "environments" / digest([(base + sys.version, wanted.encode())])[:16]
    files = package_files()
    code = _cache() / "code" / digest(sorted(files.items()))[:16]
    executable = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    for each in (folder, code):
        each.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / _READY).exists():
            _install(folder, executable, wanted)
    with FileLock(f"{code}.lock"):
        if not (code / _READY).exists():
            write_files(code, files)
            compileall.compile_dir(code, quiet=2)
            (code / _READY).touch()
    return Python(str(executable), str(code))


def has_here(lines: Iterable[str]) -> bool:
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        wanted = [Requirement(line) for line in lines if not line.startswith(OPTION)]
    except InvalidRequirement:  # such as a path, which only an installer can look into
        return False
    return all(
        not each.url
        and (version := installed_version(each.name))
        and each.specifier.contains(version, prereleases=True)
        for each in wanted
        if not each.marker or each.marker.evaluate()
    )


def _cache() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "triage")
    return Path(os.environ.get("TRIAGE_CACHE") or usual).resolve()


def _install(folder: Path, executable: Path, wanted: str) -> None:
    _LOG.info("Installing the course's packages in %s. This happens once.", folder)
    shutil.rmtree(folder, ignore_errors=True)
    try:
        run_uv("venv", "--no-project", "--python", sys.executable, folder, folder=folder.parent)
        (folder / "requirements.txt").write_text(wanted, "utf-8")
        options = ("--python", executable, "--compile-bytecode", "-r", "requirements.txt")
        run_uv("pip", "install", *options, folder=folder, show=True)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    (folder / _READY).touch()
