"""requirements.lock: the Python and the versions that a course is built and graded with, this year
and next."""

import re
import sys
from collections.abc import Iterable, Sequence
from importlib import metadata
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from autograder.config import Config
from autograder.model.files import write_files
from autograder.model.lock import OWN_PYTHON, PYTHONS, Lock
from autograder.workers.course_python import OPTION, has_here
from autograder.workers.environment import JUDGE_NEEDS, installed_version
from autograder.workers.uv import InstallError, installed_pythons, run_uv

LOCK_FILE = "requirements.lock"

# Every sandbox has these, so a student may use them where the course does not.
_ALWAYS = ("matplotlib", "numpy", "pandas")
# Building these from source takes a compiler and many minutes, and fails for an old release.
_NEVER_BUILT = (*_ALWAYS, "pillow", "scikit-learn", "scipy")
_HEADER = "# Written by `triage build`. Keep it with the course; delete it to take newer versions."
_PYTHON_LINE = "# Python: "
_ONE_PYTHON = r"python_full_version (?:<|==) '[\d.*]+'"


def course_lock(config: Config) -> Lock:
    """It is made again when `requirements` or `python` changes, keeping what it can."""
    if not (config.requirements or config.python):
        return Lock()
    path = config.root / LOCK_FILE
    lines = (path.read_text("utf-8-sig", "replace") if path.exists() else "").splitlines()
    named = (line.removeprefix(_PYTHON_LINE) for line in lines if line.startswith(_PYTHON_LINE))
    stored = Lock(next(named, "").strip(), _pins(lines))
    made_for = [f"# For: {line}" for line in config.requirements]
    stands = stored.versions and made_for == [line for line in lines if line[:6] == "# For:"]
    if stands and stored.python and config.python in ("", stored.python):
        return stored
    if stands and not (stored.python or config.python):
        lock = Lock(_likeliest_python(stored.versions, config.root), stored.versions)
    else:
        lock = lock_for(config.requirements, config.root, config.python, stored)
    lines = [_HEADER, _PYTHON_LINE + lock.python, *made_for, *lock.versions, ""]
    path.write_text("\n".join(lines), "utf-8")
    return lock


def lock_for(
    requirements: Sequence[str],
    folder: Path,
    python: str = "",
    earlier: Lock | None = None,
    wheels: Iterable[str] = (),
) -> Lock:
    """This Python's own versions if they will do, which needs no network. The packages in `wheels`
    must need no compiler."""
    if not (requirements or python):
        return Lock()
    earlier = earlier or Lock()
    wanted = [line.partition(" #")[0].strip() for line in [*requirements, *_ALWAYS]]
    options = [line for line in wanted if line.startswith(OPTION)]
    packages = [line for line in wanted if line not in options]
    first = python or earlier.python or OWN_PYTHON
    is_here = first == OWN_PYTHON and has_here([*packages, *earlier.versions])
    if is_here and (here := _versions_here(packages)):
        return Lock(OWN_PYTHON, (*options, *here))
    pythons = [python] if python else [*dict.fromkeys([first, *_installed_first(PYTHONS)])]
    preferred = earlier.versions or _versions_here(filter(_is_here, packages))
    found = _first_with_builds(pythons, wanted, folder, wheels, preferred)
    return Lock(found.python, (*options, *found.versions))


def oldest_versions(floors: dict[str, str], folder: Path) -> dict[str, str]:
    """For each package, the oldest version from its floor on that needs no compiler."""
    wanted = [f"{name}>={floor}" for name, floor in floors.items()]
    found = _resolve(PYTHONS[-1], wanted, folder, floors, (), "--resolution=lowest-direct")
    pins = (each for each in map(Requirement, found) if not each.marker or each.marker.evaluate())
    versions = {each.name: str(each.specifier).removeprefix("==") for each in pins}
    return {name: versions[canonicalize_name(name)] for name in floors}


def _likeliest_python(pins: Sequence[str], folder: Path) -> str:
    """For a lock that names none. Its pins were new when it was made, so the oldest Python that
    has them is the nearest to the one that gave its scores."""
    if has_here(pins):
        return OWN_PYTHON
    return _first_with_builds(_installed_first(PYTHONS[::-1]), pins, folder, (), pins).python


def _installed_first(pythons: Sequence[str]) -> list[str]:
    return sorted(pythons, key=lambda each: each not in (OWN_PYTHON, *installed_pythons()))


def _first_with_builds(
    pythons: Sequence[str],
    wanted: Sequence[str],
    folder: Path,
    wheels: Iterable[str],
    preferred: Sequence[str],
) -> Lock:
    """Some packages of plain Python have no wheel at all, so a second round allows those."""
    errors = {}
    for built, python in product([(":all:",), (*_NEVER_BUILT, *wheels)], pythons):
        try:
            return Lock(python, _resolve(python, wanted, folder, built, preferred))
        except InstallError as error:
            if error.is_from_the_network:
                raise
            errors[python] = error
    raise errors[min(pythons)]  # the oldest has most builds, so its error is nearest to the cause


def _resolve(
    python: str,
    wanted: Sequence[str],
    folder: Path,
    wheels: Iterable[str],
    preferred: Sequence[str],
    *more: str,
) -> tuple[str, ...]:
    """For every system, since students install these too, but for this one version of Python."""
    with TemporaryDirectory(prefix="triage-lock-") as scratch:
        lists = {
            "wanted.in": wanted,
            "limits.in": JUDGE_NEEDS,
            "found.txt": preferred,  # uv keeps the versions in its output file where it can
            "pyproject.toml": ["[tool.uv]", f"environments = [\"python_version == '{python}'\"]"],
        }
        write_files(Path(scratch), {n: "\n".join(lines).encode() for n, lines in lists.items()})
        asked, limits, found, _ = (Path(scratch, name) for name in lists)
        command: tuple[str | Path, ...] = (
            *("pip", "compile", "--quiet", "--no-header", "--no-annotate", *more),
            *("--python", sys.executable, "--python-version", python),
            *(asked, "--constraints", limits, "--output-file", found),
        )
        # In two steps, or uv would want wheels for every system, even for a browser.
        run_uv(*command, *(f"--only-binary={name}" for name in wheels), folder=folder)
        everywhere = ("--universal", "--fork-strategy=fewest", "--project", scratch)
        run_uv(*command, *everywhere, folder=folder)
        # uv puts the version on every line, where a student with another would install nothing.
        text = re.sub(f"(?m){_ONE_PYTHON} and | ; {_ONE_PYTHON}$", "", found.read_text("utf-8"))
        return _pins(text.splitlines())


def _pins(lines: Iterable[str]) -> tuple[str, ...]:
    return tuple(line for line in map(str.strip, lines) if line and line[0] != "#")


def _is_here(line: str) -> bool:
    return has_here([line])


def _versions_here(lines: Iterable[str]) -> tuple[str, ...]:
    """These and all that they need, as installed. Nothing if one of them is not.

    A package that is needed only on some systems keeps that condition, so the list installs on all.
    """
    conditions: dict[str, str] = {}
    pending = [(Requirement(line), frozenset({""}), "") for line in lines]
    seen = set()
    while pending:
        wanted, extras, condition = pending.pop()
        if marker := wanted.marker:
            if not any(marker.evaluate({"extra": extra}) for extra in extras):
                continue
            condition = _without_extra(marker) or condition
        name = canonicalize_name(wanted.name)
        if not has_here([f"{name}{wanted.specifier}"]):
            return ()
        conditions[name] = conditions.get(name, condition) and condition
        if (name, *sorted(wanted.extras), condition) not in seen:
            seen.add((name, *sorted(wanted.extras), condition))
            asked = frozenset({"", *wanted.extras})
            pending += [(Requirement(n), asked, condition) for n in metadata.requires(name) or ()]
    return tuple(
        f"{name}=={installed_version(name)}" + (condition and f" ; {condition}")
        for name, condition in sorted(conditions.items())
    )


def _without_extra(marker: Marker) -> str:
    kept = " and ".join(part for part in str(marker).split(" and ") if "extra" not in part)
    return kept if kept.count("(") == kept.count(")") else ""
