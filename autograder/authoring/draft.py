"""Sources, data, rubrics and catalogue, put together as a course that nobody has run yet."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.authoring.adopt.handout import read_handout
from autograder.authoring.code import definitions
from autograder.authoring.data import read_data
from autograder.authoring.entries import ALTERNATIVES, MISTAKES, parse_catalogue
from autograder.authoring.key import Key
from autograder.authoring.master.read import read_master
from autograder.authoring.rubrics import RUBRICS, with_rubrics
from autograder.authoring.solved import Solved
from autograder.authoring.sources import Sources
from autograder.config import Config
from autograder.errors import CourseError
from autograder.model.course import Course, Question, Role
from autograder.model.files import Files, digest
from autograder.model.storage import dump
from autograder.model.submission import CellKind
from autograder.notebook.dependencies import needed_source, reference_source
from autograder.notebook.statements import parse_cell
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

    def stub(self, question: str) -> str:
        """What the handout has in place of the answer."""
        cells = (cell for cell in self.course.handout if cell.question == question)
        return "\n".join(cell.cell.source for cell in cells if cell.role is Role.ANSWER)


def read_sources(config: Config) -> Sources:
    if config.handout:
        return read_handout(config, config.handout)
    assert config.master
    return read_master(config, config.master)


def inputs_of(sources: Sources) -> tuple[Path, ...]:
    return (*sources.inputs, *(sources.home / name for name in (RUBRICS, MISTAKES, ALTERNATIVES)))


def make_draft(config: Config, sources: Sources) -> Draft:
    data, solved = read_data(config), sources.solved
    handed_out, staff = merged(sources.public, data.public), merged(sources.staff, data.staff)
    starters = {name: handed_out.get(name, b"") for name in sources.student_files}
    public = {n: data for n, data in (handed_out | sources.unshared).items() if n not in starters}
    key = Key(solved)
    if solved:
        answers = {question.name: solved.answer(question.name) for question in sources.questions}
        key = Key(solved, parse_catalogue(sources.home, answers))
        if REFERENCE not in public | staff:
            staff[REFERENCE] = _reference(solved, answers, config).encode()
    course = Course(
        name=config.name,
        title=config.title or config.name,
        notebook=sources.name,
        handout=sources.cells,
        files=tuple(sorted(public)),
        questions=tuple(map(_with_own_sources, sources.questions)),
        written=with_rubrics(sources.written, sources.home),
        starters=starters,
        limits=config.limits,
        cell_seed=sources.cell_seed,
        seed_variable=sources.seed_variable,
        carry_forward=config.carry_forward,
        requirements=config.requirements,
        data=data.about,
    )
    course = replace(course, fingerprint=_fingerprint(course, public, staff, key))
    return Draft(config, sources, course, public, handed_out, staff, key)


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


def _reference(solved: Solved, answers: dict[str, str], config: Config) -> str:
    names = [name for code in answers.values() for name in definitions(code)]
    last = max((index for name in answers for index in solved.answers.get(name, ())), default=-1)
    code = reference_source(solved.work().cells[: last + 1], names)
    if any("SEED" in statement.binds for statement in parse_cell(code)):
        # The notebook's own SEED must go on meaning the same to the functions that read it.
        code = re.sub(r"\bSEED\b", "NOTEBOOK_SEED", code)
    header = '"""The reference solutions, written by `triage build`. Staff only."""'
    return f"{header}\n\n{code.strip()}\n\n\nSEED = {config.seed}\n"


def _fingerprint(course: Course, public: Files, staff: Files, key: Key) -> str:
    """All that can change a Result, and nothing else: no prose, rubric or late policy."""
    handout = [c for c in course.handout if c.cell.kind is CellKind.CODE or c.cell.checks]
    solved = key.solved.work().cells if key.solved else ()
    seeding = (course.cell_seed, course.seed_variable)
    settings = (course.limits, seeding, course.carry_forward, course.requirements)
    code = (handout, [cell.source for cell in solved if cell.kind is CellKind.CODE], key.entries)
    parts = [
        (code_version(GRADING_CODE), dump((course.questions, course.starters, settings, code))),
        *((f"public/{name}", public[name]) for name in sorted(public)),
        *((f"staff/{name}", staff[name]) for name in sorted(staff)),
    ]
    return digest(parts)
