"""Running a draft: the survey, then the reference and the blank notebook."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from autograder.authoring.adopt.mentions import listed
from autograder.authoring.draft import Draft
from autograder.authoring.handout_checks import data_lint_errors, may_hold_answers
from autograder.authoring.lint_errors import as_notes, stop_at, tolerated
from autograder.authoring.model_outputs import with_model_outputs
from autograder.authoring.rehearsal import rehearsed
from autograder.authoring.solved import Solved
from autograder.authoring.survey import survey
from autograder.authoring.tested_names import names_read
from autograder.authoring.verify.mutations import mutants
from autograder.config import CONFIG_FILE, suggestion
from autograder.errors import CourseError
from autograder.model.course import Course, Question
from autograder.model.result import CaseResult, CodeError, Doubt, QuestionResult, Result
from autograder.model.storage import show_points
from autograder.model.submission import Work
from autograder.model.task import Task
from autograder.workers.pool import Pool


@dataclass(frozen=True, slots=True)
class Trial:
    draft: Draft
    course: Course  # surveyed
    pool: Pool
    blank: Result
    lint_errors: tuple[CourseError, ...]  # those that did not stop an adopted course
    errors: tuple[CodeError, ...] = ()  # that the solved notebook raised
    failed_downloads: tuple[str, ...] = ()

    def notes(self) -> Iterator[str]:
        yield from self.failed_downloads
        if names := self.draft.left_out:
            yield f"The solution writes {listed(names)}, so students are not given that."
        # One error often leaves a name undefined, and so causes many more.
        causes = [error for error in self.errors if not error.message.startswith("NameError")]
        for code, said in dict.fromkeys((e.code, _first_line(e)) for e in causes or self.errors):
            yield f"While it is graded, `{code}` raises {said}."
        yield from as_notes(self.lint_errors)
        earning = [question for question in self.blank.questions if question.earned]
        if earning and self.draft.config.adopted:
            shares = (
                f"{q.name} ({show_points(q.earned)} of {show_points(q.points)})" for q in earning
            )
            yield f"A blank notebook earns points, as it did before, on {', '.join(shares)}."
        else:
            yield from (f"{_blank_earns(each)} `blank_passes` allows it." for each in earning)


@contextmanager
def tried(draft: Draft) -> Iterator[Trial]:
    """Stops unless the reference scores full marks and the blank nothing."""
    with rehearsed(draft) as rehearsal:
        if not draft.config.adopted and rehearsal.solution.earned < draft.course.autograded_points:
            remedy = "Check the address and the network, or give the data as a file."
            stop_at(
                CourseError("The solution", each, remedy) for each in rehearsal.failed_downloads
            )
        draft, pool = with_model_outputs(rehearsal.draft, rehearsal.pool), rehearsal.pool
        config, course, solved = draft.config, draft.course, draft.key.solved
        lint_errors = data_lint_errors(draft, rehearsal.handout, rehearsal.solution)
        tasks = [Task(draft.course.blank)]
        if solved:
            course = survey(
                pool, course, solved.work(), draft.key.variants(), _mutated(draft, solved)
            )
            tasks.append(Task(solved.work(), traced=True, second_chances=False))
        lint_errors += tolerated(config, _import_lint_errors(draft, course))
        blank, *reference = (judge_all(pool, [task])[0] for task in tasks)  # one judge will do
        for result in reference:
            lint_errors += tolerated(config, _reference_lint_errors(draft, result))
            if config.adopted and (wary := _without_doubtful(draft, course, result)) != course:
                pool.use(course := wary)
                (blank,) = judge_all(pool, tasks[:1])
        if not config.adopted:
            stop_at(_blank_lint_errors(draft, blank))
        lint_errors += tuple(may_hold_answers(draft, blank))
        errors = (note.error for result in reference for note in result.notes if note.error)
        yield Trial(
            draft, course, pool, blank, lint_errors, tuple(errors), rehearsal.failed_downloads
        )


def _first_line(error: CodeError) -> str:
    return error.message.partition("\n")[0].rstrip(".")


def _mutated(draft: Draft, solved: Solved) -> list[Work]:
    """A few notebooks, each with a small change to every other answer. A run can be slow."""
    names = [question.name for question in draft.course.questions]
    changes = {n: mutants(solved.answer(n), draft.stub(n)) for n in names if n in solved.answers}
    answers = [
        {name: changes[name][which].code for name in names[start::2] if changes.get(name)}
        for start in (0, 1)
        for which in (0, -1)
    ]
    return [
        solved.work(each)
        for index, each in enumerate(answers)
        if each not in [{}, *answers[:index]]
    ]


def _without_doubtful(draft: Draft, course: Course, reference: Result) -> Course:
    """Forget what was learnt from a solution that is missing or fails its own cases."""
    questions = []
    for question in course.questions:
        missing = _is_unanswered(draft, question.name)
        if missing or not reference.question(question.name).passed:
            question = Question(
                question.name,
                question.cases,
                question.all_or_nothing,
                question.forbidden,
                why_unsealed="it has no solution" if missing else "its solution fails its cases",
                reads=names_read(question),
                expected=() if missing else question.expected,
            )
        questions.append(question)
    return replace(course, questions=tuple(questions))


def _is_unanswered(draft: Draft, question: str) -> bool:
    solved = draft.key.solved
    return solved is None or solved.answer(question).split() in ([], draft.stub(question).split())


def judge_all(pool: Pool, tasks: Sequence[Task]) -> list[Result]:
    """The results, in order. A failure of ours stops the command, since it proves nothing."""
    results = dict(pool.map(enumerate(tasks)))
    for result in results.values():
        if result.staff_failure:
            problem = f"A notebook could not be judged: {result.staff_failure}"
            raise CourseError("The grader", problem, "Nothing was changed.")
    return [results[index] for index in range(len(tasks))]


def describe(case: CaseResult) -> str:
    """Why a case failed, for staff."""
    detail = case.staff_detail or case.detail
    if detail is None:
        return str(case.verdict)
    said = detail.error.message if detail.error else detail.message
    compared = f"got {detail.got or 'nothing'}, expected {detail.expected or 'nothing'}"
    return " ".join((said or compared).split()).rstrip(".")[:300]


def why_unsealed(question: Question) -> str:
    return question.why_unsealed or "the course has no solution to try it on"


def _import_lint_errors(draft: Draft, course: Course) -> Iterator[CourseError]:
    """Staff files are there only for the judge, so only hidden, sealed cases can import them."""
    modules = {
        name.partition("/")[0].removesuffix(".py")
        for name in draft.staff.keys() - draft.public.keys()
        if name.endswith(".py")
    }
    for question in course.questions:
        for index, case in enumerate(question.cases):
            lines = re.findall(r"(?m)^[>. \t]*(?:from (\w+)|import (.+))", case.source)
            imported = {word for line in lines for word in re.findall(r"\w+", " ".join(line))}
            where = draft.sources.place(question.name, index)
            for module in sorted(imported & modules):
                if not case.hidden:
                    problem = f"This public case imports {module}, which students do not have."
                    yield CourseError(where, problem, "Hide it, or write its answer out.")
                elif not question.sealed:
                    yield CourseError(
                        where,
                        f"This case imports {module}, which must stay out of the sandbox, but "
                        f"{question.name} runs there: {why_unsealed(question)}.",
                        "Seal the question, or write the expected values out.",
                    )


def _reference_lint_errors(draft: Draft, result: Result) -> Iterator[CourseError]:
    for asked, question in zip(draft.course.questions, result.questions, strict=True):
        if draft.config.adopted and not question.passed and _is_unanswered(draft, asked.name):
            where = draft.sources.place(question.name, 0)
            yield CourseError(where, "There is no solution to try these tests on.", "Add one.")
            continue
        for index, case in enumerate(question.cases):
            if case.passed:
                continue
            if doubt := next((d for d in result.staff_doubts if _is_obstacle(d, question)), None):
                code = doubt.where and doubt.where.code
                line = f" The line is `{code}`." if code else ""
                yield CourseError(
                    draft.sources.place(question.name, index),
                    f"The solution of {question.name} cannot run in the sandbox. "
                    f"{doubt.cause}{line}",
                    "Students would meet the same. Supply the package or file, raise the limit, or "
                    "change the solution so that it does without.",
                )
                break
            cause = f" The notebook raised {question.error.message}." if question.error else ""
            rerun = " A doctest expects its cell's saved output, so run the master and save it."
            yield CourseError(
                draft.sources.place(question.name, index),
                f"The solution fails this case of {question.name} ({describe(case)}).{cause}",
                "Correct the solution or the case."
                + ("" if asked.cases[index].function or asked.is_cell else rerun),
            )
            break


def _is_obstacle(doubt: Doubt, question: QuestionResult) -> bool:
    traces = (case.staff_trace for case in question.cases if case.staff_trace)
    return doubt.question == question.name and any(doubt.cause in t.obstacles for t in traces)


def _blank_lint_errors(draft: Draft, blank: Result) -> Iterator[CourseError]:
    names = [question.name for question in blank.questions]
    for name in draft.config.blank_passes:
        if name not in names:
            where = f"{CONFIG_FILE} (blank_passes)"
            yield CourseError(where, f"There is no question `{name}`.", suggestion(name, names))
    for question in blank.questions:
        if question.earned and question.name not in draft.config.blank_passes:
            index = next(index for index, case in enumerate(question.cases) if case.earned)
            yield CourseError(
                draft.sources.place(question.name, index),
                f"{_blank_earns(question)} Either the handout holds the answer, or this case "
                "checks nothing that a student writes.",
                f"Correct that, or list {question.name} under `blank_passes` in {CONFIG_FILE}.",
            )


def _blank_earns(question: QuestionResult) -> str:
    earned, points = show_points(question.earned), show_points(question.points)
    return f"A blank notebook earns {earned} of {points} on {question.name}."
