"""Putting a finished build in place, beside whatever else people keep there."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

lazy from filelock import FileLock

from autograder.authoring.freshness import STAMP_FILE, Stamp
from autograder.config import Config
from autograder.errors import CourseError
from autograder.model.course import PUBLIC_MANIFEST
from autograder.model.files import Files, read_files, walk, write_files
from autograder.model.storage import dump

STAGING = ".staging"  # in dist/, so that moving out of it is a rename


@contextmanager
def build_lock(config: Config) -> Iterator[None]:
    config.dist.mkdir(exist_ok=True)
    with FileLock(config.dist / ".lock"):
        yield


def install(config: Config, student: Files, dist: Files, stamp: Stamp) -> list[str]:
    """Returns the files in assignment/ that are not the build's. They stay, and are in no zip.

    With no `student` files, the last student version stays as it is.
    """
    entries = sorted({name.partition("/")[0] for name in dist})
    _refuse_others_work(config, entries)
    written = _written_last_time(config.assignment)
    strays = {
        name: path.read_bytes()
        for name, path in walk(config.assignment, "")
        if name not in written and name not in student
    }
    staging = config.dist / STAGING
    shutil.rmtree(staging, ignore_errors=True)
    try:
        write_files(staging / "new", dist)
        write_files(staging / "assignment", student | strays)
        for folder in ("new/grader/public", "new/grader/staff", "old"):
            (staging / folder).mkdir(exist_ok=True)
        moves = [(staging / "assignment", config.assignment.resolve())] if student else []
        moves += [(staging / "new" / entry, config.dist / entry) for entry in entries]
        # An empty stamp is never fresh, so a build that is killed from here on is done again.
        (config.dist / STAMP_FILE).write_bytes(dump(Stamp()))
        _swap(moves, staging / "old")
        (config.dist / STAMP_FILE).write_bytes(dump(stamp))
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return sorted(strays)


def _refuse_others_work(config: Config, entries: Iterable[str]) -> None:
    taken = []
    if not (config.assignment / PUBLIC_MANIFEST).exists() and any(walk(config.assignment, "")):
        taken.append(config.assignment)
    if not (config.dist / STAMP_FILE).exists():
        taken += [config.dist / entry for entry in entries if (config.dist / entry).exists()]
    if taken:
        problem = "Triage did not write this, and will not replace it."
        raise CourseError(str(taken[0]), problem, "Move it away and build again.")


def _written_last_time(assignment: Path) -> set[str]:
    try:
        course = json.loads((assignment / PUBLIC_MANIFEST).read_bytes())
        tests = (f"tests/{question['name']}.py" for question in course["questions"])
        return {course["notebook"], *course.get("notebooks", ()), *course["files"], *tests}
    except OSError, ValueError, KeyError, TypeError:
        return set()


def _swap(moves: Iterable[tuple[Path, Path]], old: Path) -> None:
    """Replace all the files or none. An unchanged one stays, since a batch may be reading it."""
    done: list[tuple[Path, Path]] = []
    try:
        for number, (new, target) in enumerate(moves):
            if read_files(new) == read_files(target):
                continue
            for source, destination in ((target, old / str(number)), (new, target)):
                if source.exists():
                    source.rename(destination)
                    done.append((source, destination))
    except BaseException:
        for source, destination in reversed(done):
            destination.rename(source)
        raise
