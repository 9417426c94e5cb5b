"""An adopted course's requirements, changed so that they can be installed."""

from collections.abc import Sequence, Set
from contextlib import suppress
from pathlib import Path

from packaging.requirements import Requirement

from autograder.authoring.adopt.mentions import listed
from autograder.authoring.lock import lock_for, oldest_versions
from autograder.workers.uv import InstallError


def installable(lines: Sequence[str], folder: Path) -> tuple[list[str], list[str]]:
    """The lines, changed as little as it takes to install them in some Python, and notes."""
    wanted = [*map(Requirement, lines)]
    wheels = {each.name for each in wanted if each.specifier}
    if not wanted or _resolves(wanted, wheels, folder):
        return [*lines], []
    floors = {
        each.name: pin.version.removesuffix(".*")
        for each in wanted
        for pin in each.specifier
        if pin.operator == "==" and not each.marker
    }
    # Each exact pin moves up only as far as it must, since tests may hold its very numbers.
    if not (oldest := _oldest(floors, folder)):
        # A package with no ready-made build at all is most likely plain Python.
        wheels -= {name for name in floors if not _oldest({name: floors[name]}, folder)}
        oldest = _oldest({name: floors[name] for name in floors.keys() & wheels}, folder)
    nearest = [
        Requirement(f"{w.name}{_extras(w)}=={oldest[w.name]}") if w.name in oldest else w
        for w in wanted
    ]
    moved = [f"{old} to {new}" for old, new in zip(wanted, nearest, strict=True) if old != new]
    notes = [f"Moved to the nearest versions that install here: {listed(moved)}."] if moved else []
    if _resolves(nearest, wheels, folder):
        return [*map(str, nearest)], notes
    kept, more = _one_by_one(nearest, wheels, folder)
    return kept, notes + more


def _one_by_one(
    wanted: Sequence[Requirement], wheels: Set[str], folder: Path
) -> tuple[list[str], list[str]]:
    """Each is kept if it fits with those before it, or else kept unpinned, or else left out."""
    kept: list[Requirement] = []
    unpinned, dropped = [], []
    for each in wanted:
        loose = Requirement(f"{each.name}{_extras(each)}")
        if _resolves([*kept, each], wheels, folder):
            kept.append(each)
        elif each != loose and _resolves([*kept, loose], wheels - {each.name}, folder):
            kept.append(loose)
            unpinned.append(str(each))
            wheels -= {each.name}
        else:
            dropped.append(str(each))
    notes = [f"Unpinned, as they cannot be installed here: {listed(unpinned)}."] if unpinned else []
    notes += [f"Left out, as they cannot be installed: {listed(dropped)}."] if dropped else []
    return [*map(str, kept)], notes


def _oldest(floors: dict[str, str], folder: Path) -> dict[str, str]:
    with suppress(InstallError):
        return oldest_versions(floors, folder) if floors else {}
    return {}


def _resolves(wanted: Sequence[Requirement], wheels: Set[str], folder: Path) -> bool:
    try:
        lock_for([*map(str, wanted)], folder, wheels=sorted(wheels))
    except InstallError as error:
        if error.is_from_the_network:
            raise
        return False
    return True


def _extras(wanted: Requirement) -> str:
    return f"[{','.join(sorted(wanted.extras))}]" if wanted.extras else ""
