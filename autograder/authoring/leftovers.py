"""Files that students must write, left among the course's by an earlier run of the solution."""

from dataclasses import replace
from pathlib import PurePosixPath

from autograder.authoring.draft import Draft, make_draft, pool_for
from autograder.model.result import Result
from autograder.model.task import Task


def without_leftovers(draft: Draft) -> Draft:
    """With such a file in place, a blank notebook would pass the test that reads it."""
    tests = "\n".join(draft.sources.tests.values())
    named = [name for name in draft.public if PurePosixPath(name).name in tests]
    if not (named and draft.key.solved):
        return draft
    # Sealed, these cases only have to be watched. Whether they pass does not matter.
    questions = tuple(replace(question, sealed=True) for question in draft.course.questions)
    watching = _judge_solution(replace(draft, course=replace(draft.course, questions=questions)))
    traces = (case.staff_trace for question in watching.questions for case in question.cases)
    written = {
        n for trace in traces if trace and trace.watched for n in trace.watched.written_files
    }
    for name in written.intersection(named):
        lighter = make_draft(draft.config, draft.sources, (*draft.left_out, name))
        # The solution may also read it first, as when it adds to a database.
        if _judge_solution(lighter).earned == _judge_solution(draft).earned:
            draft = lighter
    return draft


def _judge_solution(draft: Draft) -> Result:
    assert draft.key.solved
    with pool_for(draft) as pool:
        return pool.judge(
            Task(draft.key.solved.work(), traced=True, watched=True, second_chances=False)
        )
