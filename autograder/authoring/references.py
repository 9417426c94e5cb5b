"""What a replay puts in for each question, and the proof that a blank gains nothing by it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from autograder.model.course import Course, Question, Role
from autograder.model.result import CaseResult
from autograder.model.submission import Cell, CellKind, Work
from autograder.model.task import Task
from autograder.notebook.dependencies import reference_source
from autograder.notebook.plan import Plan
from autograder.notebook.steps import in_last_notebook, statements
from autograder.workers.pool import Pool


def with_reference(
    question: Question, names: Sequence[str], pickles: Mapping[str, bytes], solved: Plan
) -> Question:
    """Variables come as the solution left them. Functions, and what would not pickle, as code."""
    defined = tuple(name for name in names if name not in pickles)
    before = statements(in_last_notebook(solved.before_check(question)))
    cells = (Cell(CellKind.CODE, each.source) for each in before)
    return replace(
        question,
        reference=reference_source(cells, defined) if defined else "",
        reference_names=defined,
        reference_values={name: pickles[name] for name in names if name in pickles},
    )


def with_blank_passes(pool: Pool, course: Course) -> list[Question]:
    """Note the cases that pass with the stubs left as they are, or with them deleted.

    The judge does not count a replay that passes only those.
    """
    passed: dict[str, set[int]] = {question.name: set() for question in course.questions}
    if any(question.reference_answers for question in course.questions[:-1]):
        emptied = Work(
            tuple(
                replace(each.cell, source="") if each.role is Role.ANSWER else each.cell
                for each in course.handout
            )
        )
        for _, result in pool.map(enumerate([Task(course.blank), Task(emptied)])):
            for question in result.questions:
                passed[question.name] |= {
                    i for i, case in enumerate(question.cases) if _counts(case)
                }
    return [replace(q, passed_by_blank=tuple(sorted(passed[q.name]))) for q in course.questions]


def _counts(case: CaseResult) -> bool:
    return case.passed or case.credit > 0
