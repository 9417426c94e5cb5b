"""One search: a pattern in a wrong answer's outputs, and a place that the judge has confirmed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from autograder.feedback.inside.messages import Setup
from autograder.feedback.search.answer import Answer, find_answer
from autograder.feedback.search.explore import Explorer
from autograder.feedback.search.lines import source_of
from autograder.feedback.search.place import as_place
from autograder.feedback.search.sentences import pattern_sentences
from autograder.feedback.search.trials import Trials
from autograder.judge.course_files import CourseFiles
from autograder.model.course import Case, Question
from autograder.model.finding import Findings
from autograder.model.submission import Work
from autograder.model.task import Search, Solution
from autograder.notebook.plan import Plan
from autograder.notebook.session import Session, TooLong
from autograder.sandbox.faults import Stopped

_CLASSMATES_ASKED = 5  # whether a further input is one that the question allows


def search(
    work: Work,
    wanted: Search,
    plan: Plan,
    session: Session,
    files: CourseFiles,
    passes: Callable[[Work], bool],
) -> Findings:
    """`passes` judges the question in the ordinary way, which alone can confirm a change."""
    question = next(q for q in plan.course.questions if q.name == wanted.question)
    answer = find_answer(plan, question)
    if answer is None or all(part.is_blank for part in answer.parts):
        return Findings()
    functions = tuple(part.name for part in answer.parts if part.name in question.reads)
    setup = Setup(
        _cases(question),
        functions,
        answer.variables,
        [*map(_sources, wanted.solutions)],
        [*map(_sources, wanted.classmates[:_CLASSMATES_ASKED])],
        plan.course.cell_seed,
    )
    found, change = Findings(), None
    # The student's code can end the sandbox at any time. What was found until then stands.
    with suppress(Stopped, TooLong), session:
        trials = Trials(session.alone_after(answer.steps), question, files, setup)
        sources = answer.as_solution().parts
        failures, _ = trials.look(sources)
        if failures.cases:
            found = Findings(pattern=pattern_sentences(trials.patterns(sources), answer))
            known = [each for each in question.mistakes if each.name in wanted.mistakes]
            alike = [m for m in known if trials.alike(sources, _sources(wanted.mistakes[m.name]))]
            if len(alike) == 1:
                found = replace(found, mistake=alike[0].name, hint=alike[0].hint)
        if failures.cases and not _is_unfinished(answer, functions):
            explorer = Explorer(answer, trials, wanted)
            places = ((p, as_place(answer.parts, p, found)) for p in explorer.mended(failures))
            change = next(((program, place) for program, place in places if place), None)
    if change and passes(answer.changed(work, [*map(source_of, change[0])])):
        return change[1]
    return found


def _cases(question: Question) -> tuple[Case, ...]:
    """The parts of a test cell share their variables, so they run as one."""
    if not question.is_cell:
        return question.cases
    source = "\n".join(case.source for case in question.cases)
    return (replace(question.cases[-1], source=source),)


def _sources(solution: Solution) -> tuple[str, ...]:
    return solution.setup, *solution.parts


def _is_unfinished(answer: Answer, functions: tuple[str, ...]) -> bool:
    """No small change writes a function that is still a stub."""
    return any(part.is_blank for part in answer.parts if part.name in functions)
