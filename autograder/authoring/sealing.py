"""Which questions are sealed. It is settled here, once, so that no submission has a say in it.

A question is sealed only if its cases, watched on the solution, use nothing that differs between
the two sides, and if they give the same verdicts both ways on other answers too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from autograder.model.course import Course, Question
from autograder.model.result import Result, Verdict
from autograder.model.submission import Work
from autograder.model.task import Task
from autograder.model.trace import Trace, Watched
from autograder.sandbox.channel import GOING_IN
from autograder.workers.pool import Pool

_SAMPLE_SECONDS = 2  # for a case on a wrong answer, which may loop for ever

Traces = tuple[Trace, ...]


@dataclass(frozen=True, slots=True)
class Sample:
    """A notebook on which sealed and unsealed cases must agree."""

    name: str  # such as "the blank notebook"
    work: Work
    only: tuple[str, ...] = ()

    @property
    def task(self) -> Task:
        return Task(self.work, self.only, traced=True, second_chances=False)


def watched(pool: Pool, course: Course, solved: Work) -> tuple[list[Question], dict[str, Traces]]:
    """Each question with what watching it shows, and the solution's traces inside the sandbox."""
    outside = traces_of(pool, course.questions, Task(solved, watched=True))
    questions = [_with_watched(question, outside[question.name]) for question in course.questions]
    # Watching allows every reference and file, so the solution must pass once more without it.
    pool.use(replace(course, questions=tuple(questions)))
    outside = traces_of(pool, questions, Task(solved))
    pool.use(_unsealed(replace(course, questions=tuple(questions))))
    inside = traces_of(pool, questions, Task(solved))
    return [_on_its_side(q, outside[q.name], inside[q.name]) for q in questions], inside


def _with_watched(question: Question, traces: Traces) -> Question:
    seen = [trace.watched or Watched((), (), False, ()) for trace in traces]
    lost = (kind for trace in traces for kind in trace.inexact if kind.startswith(GOING_IN))
    concerns = [concern for each in seen for concern in each.concerns]
    concerns += [f"passes in a {kind.removeprefix(GOING_IN)}, which cannot cross" for kind in lost]
    uses_files = any(each.uses_files for each in seen)
    question = replace(
        question,
        references=tuple(sorted({origin for each in seen for origin in each.references})),
        uses_files=uses_files,
        written_files=tuple(sorted({n for each in seen for n in each.written_files if uses_files})),
    )
    return _opened(question, f"a case {concerns[0]}") if concerns else question


def _on_its_side(question: Question, outside: Traces, inside: Traces) -> Question:
    # A case that fails both ways is simply wrong, and the build will say so.
    pairs = zip(outside, inside, strict=False)
    if inside and (not outside or any(a.failed_at and not b.failed_at for a, b in pairs)):
        question = _opened(question, "the solution passes its cases only inside the notebook")
    return replace(question, expected=outside if question.sealed else inside)


def agreeing(
    pool: Pool, course: Course, solution: dict[str, Traces], samples: Sequence[Sample]
) -> tuple[list[Question], list[Result]]:
    """The questions, less the seal where a verdict differs, and each sample's result under them.

    `solution` holds the solution's traces inside the sandbox.
    """
    seconds = min(course.limits.case_seconds, _SAMPLE_SECONDS)
    quick = replace(course, limits=replace(course.limits, case_seconds=seconds))
    outside, inside = (_results(pool, each, samples) for each in (quick, _unsealed(quick)))
    reasons: dict[str, str] = {}
    for sample, sealed, unsealed in zip(samples, outside, inside, strict=True):
        for name, title in _differences(sealed, unsealed, solution):
            why = f'"{title}" gives {sample.name} another verdict outside the notebook than inside'
            reasons.setdefault(name, why)
    moved = {q.name for q in course.questions if q.sealed and q.name in reasons}
    questions = [
        replace(_opened(q, reasons[q.name]), expected=solution[q.name]) if q.name in moved else q
        for q in course.questions
    ]
    triples = zip(samples, outside, inside, strict=True)
    return questions, [inner if moved & {*each.only} else outer for each, outer, inner in triples]


def _differences(
    sealed: Result, unsealed: Result, solution: dict[str, Traces]
) -> Iterator[tuple[str, str]]:
    """Only for cases that the solution passes inside. Some need files that stay in the judge."""
    for question in () if unsealed.staff_failure else sealed.questions:
        inside = unsealed.question(question.name).cases
        for outer, inner, own in zip(question.cases, inside, solution[question.name], strict=False):
            timed_out = Verdict.TIMED_OUT in (outer.verdict, inner.verdict)
            if outer.passed != inner.passed and not (own.failed_at or timed_out):
                yield question.name, outer.title


def _results(pool: Pool, course: Course, samples: Sequence[Sample]) -> list[Result]:
    pool.use(course)
    results = dict(pool.map(enumerate(sample.task for sample in samples)))
    return [results[index] for index in range(len(samples))]


def _opened(question: Question, why: str) -> Question:
    return replace(question, sealed=False, why_unsealed=why) if question.sealed else question


def _unsealed(course: Course) -> Course:
    return replace(course, questions=tuple(replace(q, sealed=False) for q in course.questions))


def traces_of(pool: Pool, questions: Sequence[Question], task: Task) -> dict[str, Traces]:
    names = tuple(question.name for question in questions)
    result = pool.judge(replace(task, only=names, traced=True, second_chances=False))
    if result.staff_failure and len(questions) > 1:  # one test that breaks must not hide the rest
        return {q.name: traces_of(pool, [q], task)[q.name] for q in questions}
    return {name: traces_in(result, name) for name in names}


def traces_in(result: Result, question: str) -> Traces:
    cases = () if result.staff_failure else result.question(question).cases
    return tuple(case.staff_trace for case in cases if case.staff_trace)
