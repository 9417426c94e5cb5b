"""Build time: learn from the solved notebook how each question is to be judged."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.authoring import sealing
from autograder.authoring.references import with_blank_passes, with_reference
from autograder.authoring.sealing import Sample
from autograder.authoring.tested_names import compares_identity, names_read
from autograder.judge.outputs import alike
from autograder.model.course import CarryForward, Course, Mistake, Question, Role
from autograder.model.result import Result
from autograder.model.submission import CellKind, Work
from autograder.model.task import Variant
from autograder.model.trace import Trace
from autograder.notebook.dependencies import names_shared, needed
from autograder.notebook.plan import Plan
from autograder.notebook.planner import Planner
from autograder.notebook.statements import Statement, parse_cell
from autograder.notebook.steps import in_last_notebook, statements
from autograder.workers.pool import Pool
from autograder.workers.protocol import Request

_HOLDS_THE_FIGURES = "matplotlib.pyplot"  # so a test must use the notebook's, and not the judge's


def survey(
    pool: Pool,
    course: Course,
    solved: Work,
    variants: Sequence[Variant] = (),
    mutants: Sequence[Work] = (),
) -> Course:
    if not course.questions:
        return course
    course = _with(pool, course, _classify(pool, course, solved))
    pool.warm(pool.jobs if variants else 0)
    questions, inside = sealing.watched(pool, course, solved)
    course = _with(pool, course, questions)
    samples = [
        *(Sample(f"the catalogue's `{v.name}`", v.work, (v.question,)) for v in variants),
        Sample("the blank notebook", course.blank),
        *(Sample("a changed solution", work) for work in mutants),
    ]
    questions, results = sealing.agreeing(pool, course, inside, samples)
    course = _with(pool, course, [_with_catalogue(q, variants, results) for q in questions])
    return _with(pool, course, with_blank_passes(pool, course))


def _with(pool: Pool, course: Course, questions: list[Question]) -> Course:
    course = replace(course, questions=tuple(questions))
    pool.use(course)
    return course


def _classify(pool: Pool, course: Course, solved: Work) -> list[Question]:
    asked = [replace(q, reads=names_read(q)) for q in course.questions]
    plan = Planner(_with(pool, course, asked)).plan(solved)
    written = _written(course, plan)
    answers = {name for statement in written for name in statement.binds}
    changed = answers.union(*(s.reads if s.is_bare_call else s.alters for s in written))
    to_pickle = tuple(sorted(changed)) if course.carry_forward is CarryForward.ALL else ()
    surveyed = pool.ask(Request(survey=solved, to_pickle=to_pickle)).surveyed
    claimed, questions = set[str](), []
    for question in course.questions:
        found = surveyed[question.name].kinds
        before = statements(in_last_notebook(plan.before_check(question)))
        imported = {name for each in before if each.is_import for name in each.binds}
        libraries = {
            name: origin
            for name, (kind, origin) in found.items()
            if kind == "library" and origin != _HOLDS_THE_FIGURES
            if name in imported or name not in answers
        }
        callables = [n for n, (kind, _) in found.items() if kind not in ("value", "library")]
        callables += [n for n, (_, origin) in found.items() if ":" in origin and n not in libraries]
        functions = tuple(name for name in callables if name in answers and name not in claimed)
        claimed.update(functions)
        # A name whose statement failed is kept too, so that the build can say why it failed.
        bound = {name for each in before for name in each.binds}
        reads = tuple(name for name in names_read(question) if name in {*found, *bound})
        question = replace(question, reads=reads, libraries=libraries, functions=functions)
        carried = {
            CarryForward.ALL: [n for n in found if n in changed and n not in libraries],
            CarryForward.FUNCTIONS: [*functions],
            CarryForward.NOTHING: [],
        }[course.carry_forward]
        question = with_reference(question, carried, surveyed[question.name].pickles, plan)
        question = replace(question, own_imports=tuple(sorted(libraries.keys() & answers)))
        given = [name for name in callables if name not in answers]
        question, why = _with_helpers(question, given, before, written)
        if compares_identity(question):
            why = "a case compares objects with `is`, and copies are never the same object"
        if shared := sorted(names_shared(question, before)):
            why = f"the test cell sets `{shared[0]}`, which the notebook's functions use"
        has_variables = any(kind == "value" and n in answers for n, (kind, _) in found.items())
        at_check = question.is_cell or has_variables or not functions
        at_check = at_check or _redefined(plan, question)
        questions.append(replace(question, sealed=not why, why_unsealed=why, at_check=at_check))
    return questions


def _with_helpers(
    question: Question, names: list[str], before: list[Statement], written: list[Statement]
) -> tuple[Question, str]:
    """A student could replace the handout's functions, so the judge runs its own copies."""
    code = [before[index] for index in needed(before, names)] if names else []
    if any(each in written or "get_ipython" in each.reads for each in code):
        return question, f"a case calls the handout's `{names[0]}`, which depends on an answer"
    helpers = "\n".join(each.source for each in code)
    return replace(question, helpers=helpers, helper_names=tuple(names)), ""


def _written(course: Course, solved: Plan) -> list[Statement]:
    """The solution's statements that the student has to write."""
    handout = [
        (statement, each.role)
        for each in course.handout
        if each.cell.kind is CellKind.CODE
        for statement in parse_cell(each.cell.source)
    ]
    given = {s.source for s, role in handout if role is not Role.ANSWER or s.is_import}
    return [each for each in statements(solved.whole) if each.source not in given]


def _redefined(solved: Plan, question: Question) -> bool:
    """If the lesson itself goes on to change what is tested, the end state proves nothing."""
    tested = set(question.reads) - question.libraries.keys()
    later = statements(solved.whole[len(solved.before_check(question)) :])
    return any(tested & (statement.binds | statement.alters) for statement in later)


def _with_catalogue(
    question: Question, variants: Sequence[Variant], results: Sequence[Result]
) -> Question:
    pairs = zip(variants, results, strict=False)
    own = [(v, sealing.traces_in(r, v.question)) for v, r in pairs if v.question == question.name]
    own = [(variant, found) for variant, found in own if found and question.expected]
    right = [found for variant, found in own if not variant.hint]
    expected = tuple(
        _mark_free(trace, [found[case] for found in right if not found[case].failed_at])
        for case, trace in enumerate(question.expected)
    )
    mistakes = tuple(
        Mistake(variant.name, variant.hint, tuple(map(_evidence, found)))
        for variant, found in own
        if variant.hint and any(trace.failed_at for trace in found)
    )
    return replace(question, expected=expected, mistakes=mistakes)


def _mark_free(trace: Trace, alternatives: list[Trace]) -> Trace:
    """Mark the outputs for which right alternatives give other numbers, as after a shuffle."""
    outputs = []
    for index, output in enumerate(trace.outputs):
        others = (each for other in alternatives for each in other.outputs[index : index + 1])
        free = any(each.form == output.form and not alike(each, output) for each in others)
        outputs.append(replace(output, free=free))
    return replace(trace, outputs=tuple(outputs))


def _evidence(trace: Trace) -> Trace:
    outputs = trace.outputs if trace.failed_at else ()
    return Trace(tuple(replace(output, shown="") for output in outputs), trace.failed_at)
