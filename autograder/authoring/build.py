"""`triage build`: sources, draft, trial, leak check, and only then the outputs."""

from dataclasses import dataclass, replace

from autograder.authoring.freshness import is_fresh, stamp, with_downloads
from autograder.authoring.lint_errors import Leak, as_notes, tolerated
from autograder.authoring.outputs import build_lock, install
from autograder.config import Config
from autograder.model.course import Build
from autograder.model.result import Result

# These bring in otter and the judge, which a fresh course never has to wait for.
lazy from autograder.authoring.draft import inputs_of, make_draft, read_sources
lazy from autograder.authoring.leaks import find_leaks
lazy from autograder.authoring.lock import LOCK_FILE, course_lock
lazy from autograder.authoring.trial import tried
lazy from autograder.authoring.versions import dist_files, student_files


@dataclass(frozen=True, slots=True)
class Built:
    build: Build
    notes: tuple[str, ...]  # for the instructor
    blank: Result
    for_students: bool  # whether the student version was written
    leaks: tuple[Leak, ...]  # what kept an adopted course's from being written


def ensure_built(config: Config) -> Build:
    if not is_fresh(config):
        with build_lock(config):
            if not is_fresh(config):  # another command may have built it while we waited
                return _build(config).build
    return Build.open(config.dist / "grader")


def build(config: Config) -> Built:
    with build_lock(config):
        return _build(config)


def _build(config: Config) -> Built:
    sources = read_sources(config)
    course_lock(config)
    # Now, so that an edit during the trial is stale. Only the build itself adds downloads.
    stamped = stamp(config, (*inputs_of(sources), config.root / LOCK_FILE))
    with tried(make_draft(config, sources)) as trial:
        draft = trial.draft
        student = student_files(draft, trial.course)
    stamped = with_downloads(config, stamped)
    found = [*sources.lint_errors, *tolerated(config, find_leaks(draft, student))]
    found += [each for each in trial.lint_errors if isinstance(each, Leak)]
    leaks = [s for s in found if isinstance(s, Leak) and s.question not in config.not_secret]
    if not sources.for_students:
        student, leaks = {}, []
    elif leaks:
        student = {}
    stamped = replace(stamped, for_students=bool(student))
    strays = install(config, student, dist_files(draft, trial.course, student), stamped)
    notes = [*sources.notes, *as_notes(found), *trial.notes()]
    notes += [f"assignment/{name} is not from the build, nor in student.zip." for name in strays]
    return Built(
        Build.open(config.dist / "grader"), tuple(notes), trial.blank, bool(student), tuple(leaks)
    )
