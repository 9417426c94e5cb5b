"""What a student is told straight after handing in: what we made of the files, and public cases.

The judge that runs them is given only what the handout holds. It has no hidden case, no reference
and no staff file, so nothing that it reports can give one away.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from autograder.authoring.downloads import stored_downloads
from autograder.authoring.versions import public_course
from autograder.config import Config
from autograder.intake.answers import Place, find_answers
from autograder.intake.attempt import Attempt
from autograder.intake.notebook import Unreadable
from autograder.intake.several import choose_work
from autograder.model.course import PUBLIC_MANIFEST, Build, Course
from autograder.model.result import Result
from autograder.model.storage import load
from autograder.model.submission import Submission
from autograder.model.task import Task
lazy from autograder.authoring.draft import read_sources

_UNANSWERED = {
    Place.UNTOUCHED: "You have not answered the written question {}.",
    Place.EMPTY: "We found no answer under the written question {}.",
    Place.LOST: "We could not find the written question {} in your notebook.",
}


@dataclass(frozen=True, slots=True)
class Check:
    submission: Submission  # without its work
    unanswered: tuple[str, ...] = ()  # a sentence for each written question
    result: Result | None = None


def public_build(config: Config, build: Build) -> Build:
    """The grader's own files may include some that students must not read, so those stay out."""
    course = build.course
    if (config.dist / "student.zip").exists():
        handout = load((config.assignment / PUBLIC_MANIFEST).read_bytes(), Course)
        folder, files = config.assignment, {*handout.files} - course.starters.keys()
    else:
        unshared = read_sources(config).unshared | stored_downloads(config, hidden=True)
        folder, files = build.public, {*course.files} - unshared.keys()
    public = replace(
        public_course(course),
        files=tuple(sorted(files)),
        starters=course.starters,
        cell_seed=course.cell_seed,
        seed_variable=course.seed_variable,
        versions=course.versions,
        python=course.python,
    )
    return Build(public, folder)


def check(attempt: Attempt, course: Course, judge: Callable[[Task], Result]) -> Check:
    """`judge` must be one of `public_build`."""
    try:
        submission = choose_work(attempt.read(), course)
    except Unreadable as problem:
        return Check(Submission(None, problem.status, problem.reason))
    if submission.work is None:
        return Check(submission)
    unanswered = tuple(
        _UNANSWERED[answer.place].format(name)
        for name, answer in find_answers(submission.work.cells, course).items()
        if answer.place in _UNANSWERED
    )
    return Check(replace(submission, work=None), unanswered, judge(Task(submission.work)))
