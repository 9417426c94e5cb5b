"""The Python that a course is judged in: this one if it is what the lock names, or else a cached
environment that is made once."""

import logging
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import TriageError
from autograder.model.files import digest, write_files
from autograder.model.lock import OWN_PYTHON, Lock
from autograder.model.storage import load
from autograder.workers.environment import JUDGE_NEEDS, installed_version, package_files
from autograder.workers.uv import InstallError, installed_pythons, run_uv
from autograder.workers.version import GRADING_CODE, code_version

_LOG = logging.getLogger(__name__)
OPTION = "--"  # starts a line for the installer, such as one that names an index
_READY = "ready"  # a file that is written last, so that an interrupted install is done again
_JUDGE_CODE = ("__init__.py", "errors.py", *GRADING_CODE)


@dataclass(frozen=True, slots=True)
class Python:
    executable: str = sys.executable
    code: str = ""  # the folder from which it imports Triage, if it has no copy of its own

    def environment(self) -> dict[str, str]:
        return dict(os.environ) | ({"PYTHONPATH": self.code} if self.code else {})


def python_for(lock: Lock) -> Python:
    if not lock.needs_other_python and (not lock.versions or has_here(lock.versions)):
        return Python()
    version, wanted = lock.python or OWN_PYTHON, "\n".join([*lock.versions, *JUDGE_NEEDS, ""])
    key = digest([(sys.platform + platform.machine(), wanted.encode())])
    folder = _cache() / "environments" / f"{version}-{key[:16]}"
    # This is a link, which breaks if the Python that it was made from is removed.
    executable = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    _make_once(folder, executable, lambda: _install(folder, version, wanted))
    code = _cache() / "code" / f"{version}-{code_version(_JUDGE_CODE)[:24]}"
    _make_once(code, code / "autograder", lambda: _copy_code(code, executable))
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


def _make_once(folder: Path, product: Path, make: Callable[[], None]) -> None:
    """A folder that is ready takes no lock, so the cache may be read-only, as in a container."""

    def is_ready() -> bool:
        return (folder / _READY).exists() and product.exists()

    if is_ready():
        return
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if is_ready():
            return
        shutil.rmtree(folder, ignore_errors=True)
        try:
            make()
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        (folder / _READY).touch()


def _install(folder: Path, version: str, wanted: str) -> None:
    _LOG.info("Installing the course's packages in %s. This happens once.", folder)
    if base := sys.executable if version == OWN_PYTHON else installed_pythons().get(version):
        run_uv("venv", "--no-project", "--python", base, folder, folder=folder.parent)
    else:
        _download_python(folder, version)
    (folder / "requirements.txt").write_text(wanted, "utf-8")
    options = ("--python", folder, "--compile-bytecode", "-r", "requirements.txt")
    run_uv("pip", "install", *options, folder=folder, show=True)


def _download_python(folder: Path, version: str) -> None:
    options = ("--no-project", "--managed-python", "--python", version)
    try:
        run_uv("venv", *options, folder, folder=folder.parent, show=True)
    except InstallError as error:
        raise InstallError(
            "The course's Python",
            f"The course needs Python {version}, which is not installed here, and uv could not "
            f"download it:\n\n{error.said}\n",
            f"\nInstall it so that `python{version}` is on the PATH, or choose another with "
            "`python` in grading_config.yaml.",
        ) from error


def _copy_code(code: Path, executable: Path) -> None:
    """Bytecode belongs to one version of Python, so the course's own compiles it."""
    write_files(code, package_files(_JUDGE_CODE))
    subprocess.run([executable, "-P", "-m", "compileall", "-qq", code], check=True)


if __name__ == "__main__":  # install_course.sh, while an image is built
    try:
        python_for(load(sys.stdin.buffer.read(), Lock))
    except TriageError as error:
        sys.exit(f"{error.where}: {error.problem}")
