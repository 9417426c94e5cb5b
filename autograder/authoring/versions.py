"""The files of the student, solution and grader versions."""

import re
from collections.abc import Mapping
from dataclasses import replace

import msgspec
from packaging.utils import canonicalize_name

from autograder.authoring.draft import Draft, merged
from autograder.authoring.freshness import KEY_FILE
from autograder.authoring.gradescope import gradescope_zip
from autograder.authoring.solved import as_work
from autograder.model.course import MANIFEST, PUBLIC_MANIFEST, Course, Question
from autograder.model.files import Files, Notebook, notebook_bytes, zip_files
from autograder.model.lock import Lock
from autograder.model.storage import dump
from autograder.notebook.locked import notebook_spans
from autograder.otter_adapter import with_tests

REQUIREMENTS = "requirements.txt"


def student_files(draft: Draft, course: Course) -> Files:
    otter = ["otter-grader>=7,<8"] if draft.sources.public_tests else []
    own = draft.handed_out.get(REQUIREMENTS, b"").decode("utf-8-sig", "replace").splitlines()
    python = [f"# For Python {course.python}."] if course.python else []
    lines = [*python, *(_unlocked(own, course) if own else otter), *course.versions, ""]
    course = replace(course, files=tuple(sorted(draft.handed_out)))
    return merged(
        draft.handed_out | {REQUIREMENTS: "\n".join(lines).encode()},
        _test_files(draft.sources.public_tests),
        _notebooks(course, with_tests(draft.sources.handout, draft.sources.public_tests)),
        {PUBLIC_MANIFEST: msgspec.json.format(dump(public_course(course)), indent=1) + b"\n"},
    )


def dist_files(draft: Draft, course: Course, student: Files) -> Files:
    solution = merged(
        draft.public | draft.staff,
        _test_files({} if draft.config.nbgrader else draft.sources.tests),
        _notebooks(course, draft.sources.solution or draft.sources.handout),
    )
    return {
        **({"student.zip": zip_files(student)} if student else {}),
        "gradescope.zip": gradescope_zip(draft, course),
        **_under("solution", solution),
        f"grader/{MANIFEST}": dump(course),
        **_under("grader/public", draft.public),
        **_under("grader/staff", draft.staff),
        KEY_FILE: dump(draft.key),
    }


def public_course(course: Course) -> Course:
    """Built up from what students may see, so that a new field is private until it is added."""
    # `triage check` uses the student's own packages, unless those cannot be in Triage's Python.
    lock = course.lock if course.lock.needs_other_python else Lock()
    return Course(
        name=course.name,
        title=course.title,
        notebook=course.notebook,
        handout=course.handout,
        files=course.files,
        questions=tuple(map(_public_question, course.questions)),
        written=tuple(replace(q, model_answer="", rubric=()) for q in course.written),
        limits=course.limits,
        requirements=course.requirements,
        versions=lock.versions,
        python=lock.python,
        notebooks=course.notebooks,
    )


def _public_question(question: Question) -> Question:
    cases = tuple(case for case in question.cases if not case.hidden)
    text = "\n".join(case.source for case in cases)
    words = set(re.findall(r"\w+", text))
    hidden_words = {w for case in question.cases for w in re.findall(r"\w+", case.source)} - words
    return Question(
        name=question.name,
        cases=cases,
        all_or_nothing=question.all_or_nothing,
        forbidden=question.forbidden,
        sealed=question.sealed,
        own_imports=tuple(name for name in question.own_imports if name in words),
        helpers=question.helpers if words.intersection(question.helper_names) else "",
        helper_names=tuple(name for name in question.helper_names if name in words),
        references=tuple(
            o for o in question.references if not hidden_words.intersection(re.findall(r"\w+", o))
        ),
        uses_files=question.uses_files,
        written_files=tuple(name for name in question.written_files if name in text),
        at_check=question.at_check,
        reads=tuple(name for name in question.reads if name in words),
        libraries={name: module for name, module in question.libraries.items() if name in words},
        functions=tuple(name for name in question.functions if name in words),
    )


def _unlocked(lines: list[str], course: Course) -> list[str]:
    """The staff's own list for students, less the packages whose versions are locked."""
    locked = {*map(_package, course.versions)}
    return [line for line in lines if _package(line) not in locked]


def _package(line: str) -> str:
    return canonicalize_name(re.split(r"[^\w.-]", line.strip())[0])


def _notebooks(course: Course, joined: Notebook) -> Files:
    if not course.notebooks:
        return {course.notebook: notebook_bytes(joined)}
    spans = notebook_spans(as_work(joined).cells)
    return {
        name: notebook_bytes(joined | {"cells": joined["cells"][span.start : span.stop]})
        for name, span in zip(course.notebooks, spans, strict=True)
    }


def _test_files(tests: Mapping[str, str]) -> Files:
    """Files too, since otter cannot read a notebook's metadata in Colab."""
    return {f"tests/{name}.py": text.encode() for name, text in tests.items()}


def _under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": data for name, data in files.items()}
