"""requirements.lock: the versions that a course is built and graded with, this year and next."""

import sys
from collections.abc import Iterable, Sequence
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from autograder.config import Config
from autograder.model.files import write_files
from autograder.workers.course_python import OPTION, has_here
from autograder.workers.environment import installed_version, judge_needs
from autograder.workers.uv import run_uv

LOCK_FILE = "requirements.lock"

# Every sandbox has these, so a student may use them where the course does not.
_ALWAYS = ("matplotlib", "numpy", "pandas")
_HEADER = "# Written by `triage build`. Keep it with the course; delete it to take newer versions."


def locked_versions(config: Config) -> tuple[str, ...]:
    """The lock's lines. It is made again when `requirements` changes, keeping what it can."""
    if not config.requirements:
        return ()
    path = config.root / LOCK_FILE
    text = path.read_text("utf-8-sig", "replace") if path.exists() else ""
    made_for = [f"# For: {line}" for line in config.requirements]
    versions = _pins(text)
    if not versions or made_for != [line for line in text.splitlines() if line[:6] == "# For:"]:
        versions = versions_for(config.requirements, config.root, versions)
        path.write_text("\n".join([_HEADER, *made_for, *versions, ""]), "utf-8")
    return versions


def versions_for(
    requirements: Sequence[str],
    folder: Path,
    earlier: Sequence[str] = (),
    wheels: Iterable[str] = (),
) -> tuple[str, ...]:
    """Those of this Python if they will do, which needs no network. The packages in `wheels` must
    need no compiler."""
    wanted = [line.partition(" #")[0].strip() for line in [*requirements, *_ALWAYS]]
    options = [line for line in wanted if line.startswith(OPTION)]
    packages = [line for line in wanted if line not in options]
    if has_here([*packages, *earlier]) and (here := _versions_here(packages)):
        return (*options, *here)
    preferred = earlier or _versions_here(filter(_is_here, packages))
    return (*options, *_resolve(wanted, folder, wheels, preferred))


def oldest_versions(floors: dict[str, str], folder: Path) -> dict[str, str]:
    """For each package, the oldest version from its floor on that needs no compiler here."""
    wanted = [f"{name}>={floor}" for name, floor in floors.items()]
    found = _resolve(wanted, folder, floors, (), "--resolution=lowest-direct")
    pins = (each for each in map(Requirement, found) if not each.marker or each.marker.evaluate())
    versions = {each.name: str(each.specifier).removeprefix("==") for each in pins}
    return {name: versions[canonicalize_name(name)] for name in floors}


def _resolve(
    wanted: Sequence[str], folder: Path, wheels: Iterable[str], preferred: Sequence[str], *more: str
) -> tuple[str, ...]:
    with TemporaryDirectory(prefix="triage-lock-") as scratch:
        # uv keeps the versions in its output file where it can.
        lists = {"wanted.in": wanted, "limits.in": judge_needs(), "found.txt": preferred}
        write_files(Path(scratch), {n: "\n".join(lines).encode() for n, lines in lists.items()})
        asked, limits, found = (Path(scratch, name) for name in lists)
        run_uv(
            *("pip", "compile", "--quiet", "--no-header", "--no-annotate", "--universal", *more),
            *("--fork-strategy", "fewest", "--python", sys.executable),
            *(f"--only-binary={name}" for name in wheels),
            *(asked, "--constraints", limits, "--output-file", found),
            folder=folder,
        )
        return _pins(found.read_text("utf-8"))


def _pins(text: str) -> tuple[str, ...]:
    return tuple(line for line in map(str.strip, text.splitlines()) if line and line[0] != "#")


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
