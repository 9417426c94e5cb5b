"""Sources, data, rubrics and catalogue, put together as a course that nobody has run yet."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.authoring.adopt.handout import read_handout
from autograder.authoring.colab import with_colab_note
from autograder.authoring.data import read_data
from autograder.authoring.downloads import stored_downloads
from autograder.authoring.entries import ALTERNATIVES, MISTAKES, parse_catalogue
from autograder.authoring.key import Key
from autograder.authoring.lock import course_lock
from autograder.authoring.master.read import read_master
from autograder.authoring.nbgrader.read import read_nbgrader
from autograder.authoring.reference_module import reference_module
from autograder.authoring.rubrics import RUBRICS, with_rubrics
from autograder.authoring.sources import Sources
from autograder.config import CONFIG_FILE, Config, suggestion
from autograder.errors import CourseError
from autograder.model.course import Build, Course, Question, Role
from autograder.model.files import Files, digest, write_files
from autograder.model.lock import Lock
from autograder.model.storage import dump
from autograder.model.submission import CellKind
from autograder.notebook.dependencies import needed_source
from autograder.workers.pool import Pool
from autograder.workers.version import GRADING_CODE, code_version

REFERENCE = "reference.py"


@dataclass(frozen=True, slots=True)
class Draft:
    config: Config
    sources: Sources
    course: Course
    public: Files  # what a sandbox has
    handed_out: Files
    staff: Files
    key: Key
    left_out: tuple[str, ...] = ()  # public files that students must write themselves

    def stub(self, question: str) -> str:
        """What the handout has in place of the answer."""
        cells = [cell for cell in self.course.handout if cell.question == question]
        if self.key.solved and any(cell.role is Role.TEST for cell in cells):
            # Several test cells may share one answer.
            cells = [self.course.handout[index] for index in self.key.solved.answers[question]]
        return "\n".join(cell.cell.source for cell in cells if cell.role is Role.ANSWER)


def read_sources(config: Config, record: str | None = None) -> Sources:
    """`record` is what the solution recorded when its sources were probing."""
    if config.nbgrader:
        sources = read_nbgrader(config, config.nbgrader, record)
    elif config.handout:
        sources = read_handout(config, config.handout)
    else:
        assert config.master
        sources = read_master(config, config.master)
    return with_colab_note(sources)


def inputs_of(sources: Sources) -> tuple[Path, ...]:
    return (*sources.inputs, *(sources.home / name for name in (RUBRICS, MISTAKES, ALTERNATIVES)))


def make_draft(
    config: Config,
    sources: Sources,
    left_out: tuple[str, ...] = (),
    lock: Lock | None = None,
) -> Draft:
    """Unless another `lock` is to be tried, it has the course's own."""
    lock = lock or course_lock(config)
    data, solved = read_data(config), sources.solved
    handed_out, staff = merged(sources.public, data.public), merged(sources.staff, data.staff)
    handed_out |= stored_downloads(config, hidden=False)
    unshared = sources.unshared | stored_downloads(config, hidden=True)
    starters = {name: handed_out.get(name, b"") for name in sources.student_files}
    public = {n: data for n, data in (handed_out | unshared).items() if n not in starters}
    handed_out, public = (
        {name: data for name, data in files.items() if name not in left_out}
        for files in (handed_out, public)
    )
    key = Key(solved)
    if solved:
        answers = {question.name: solved.answer(question.name) for question in sources.questions}
        key = Key(solved, parse_catalogue(sources.home, answers))
        scripts = (data.decode(errors="replace") for n, data in staff.items() if n.endswith(".py"))
        tests = "\n".join([*sources.tests.values(), *scripts])
        if REFERENCE not in public | staff:
            staff[REFERENCE] = reference_module(solved, answers, config.seed, tests).encode()
    course = Course(
        name=config.name,
        title=config.title or config.name,
        notebook=sources.name,
        handout=sources.cells,
        files=tuple(sorted(public)),
        questions=_with_forbidden(config, [*map(_with_own_sources, sources.questions)]),
        written=with_rubrics(sources.written, sources.home),
        starters=starters,
        limits=config.limits,
        cell_seed=sources.cell_seed,
        seed_variable=sources.seed_variable,
        carry_forward=config.carry_forward,
        requirements=config.requirements,
        versions=lock.versions,
        python=lock.python,
        notebooks=sources.notebooks,
        data=data.about,
    )
    course = replace(course, fingerprint=_fingerprint(course, public, staff, key))
    return Draft(config, sources, course, public, handed_out, staff, key, left_out)


@contextmanager
def pool_for(draft: Draft) -> Iterator[Pool]:
    with TemporaryDirectory(prefix="triage-build-") as scratch:
        public, staff = Path(scratch, "public").resolve(), Path(scratch, "staff").resolve()
        write_files(public, draft.public)
        write_files(staff, draft.staff)
        with Pool(Build(draft.course, public, staff), own_code=True) as pool:
            yield pool


def merged(*folders: Files) -> Files:
    files: Files = {}
    for folder in folders:
        for name, data in folder.items():
            if files.setdefault(name, data) != data:
                raise CourseError(
                    name,
                    "The build has two different files with this name.",
                    "Rename yours, or take it out of `files` or `autograder_files`.",
                )
    return files


def _with_own_sources(question: Question) -> Question:
    """Each case keeps only what it needs of its file, so that a public one holds nothing hidden."""
    cases = (
        replace(case, source=needed_source(case.source, [case.function])) if case.function else case
        for case in question.cases
    )
    return replace(question, cases=tuple(cases))


def _with_forbidden(config: Config, questions: list[Question]) -> tuple[Question, ...]:
    names = [question.name for question in questions]
    for name in config.forbidden_in.keys() - names:
        where = f"{CONFIG_FILE} (forbidden_in)"
        raise CourseError(where, f"There is no question `{name}`.", suggestion(name, names))
    return tuple(
        replace(q, forbidden=(*config.forbidden, *config.forbidden_in.get(q.name, ())))
        for q in questions
    )


def _fingerprint(course: Course, public: Files, staff: Files, key: Key) -> str:
    """All that can change a Result, and nothing else: no prose, rubric or late policy."""
    handout = [c for c in course.handout if c.cell.kind is CellKind.CODE or c.cell.checks]
    solved = key.solved.work().cells if key.solved else ()
    seeding = (course.cell_seed, course.seed_variable)
    settings = (course.limits, seeding, course.carry_forward, course.lock)
    code = (handout, [cell.source for cell in solved if cell.kind is CellKind.CODE], key.entries)
    parts = [
        (code_version(GRADING_CODE), dump((course.questions, course.starters, settings, code))),
        *((f"public/{name}", public[name]) for name in sorted(public)),
        *((f"staff/{name}", staff[name]) for name in sorted(staff)),
    ]
    return digest(parts)
