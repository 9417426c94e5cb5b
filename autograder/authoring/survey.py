"""Build time: learn from the solved notebook how each question is to be judged.

Whether a question is sealed is settled here, once, so that no submission has a say in it.
"""

from collections.abc import Sequence
from dataclasses import replace

from autograder.authoring import sealing
from autograder.authoring.references import with_blank_passes, with_reference
from autograder.judge.course_files import imports_reference
from autograder.judge.outputs import alike
from autograder.model.course import CarryForward, Course, Mistake, Question, Role
from autograder.model.result import Result
from autograder.model.submission import CellKind, Work
from autograder.model.task import Task, Variant
from autograder.model.trace import Trace
from autograder.notebook.plan import Plan
from autograder.notebook.planner import Planner
from autograder.notebook.statements import Statement, parse_cell
from autograder.notebook.steps import statements
from autograder.workers.pool import Pool
from autograder.workers.protocol import Request

Traces = tuple[Trace, ...]


def survey(pool: Pool, course: Course, solved: Work, variants: Sequence[Variant] = ()) -> Course:
    if not course.questions:
        return course
    course = _with(pool, course, _classify(pool, course, solved))
    pool.warm(len(variants))
    course = _with(pool, course, _try_sealed(pool, course, solved))
    course = _with(pool, course, with_blank_passes(pool, course))
    return _with(pool, course, _learn_variants(pool, course, variants))


def _with(pool: Pool, course: Course, questions: list[Question]) -> Course:
    course = replace(course, questions=tuple(questions))
    pool.use(course)
    return course


def _classify(pool: Pool, course: Course, solved: Work) -> list[Question]:
    asked = [replace(q, reads=sealing.names_read(q)) for q in course.questions]
    plan = Planner(_with(pool, course, asked)).plan(solved)
    written = _written(course, plan)
    answers = {name for statement in written for name in statement.binds}
    changed = answers.union(*(s.reads if s.is_bare_call else s.alters for s in written))
    to_pickle = tuple(sorted(changed)) if course.carry_forward is CarryForward.ALL else ()
    surveyed = pool.ask(Request(survey=solved, to_pickle=to_pickle)).surveyed
    claimed, questions = set[str](), []
    for question in course.questions:
        found = surveyed[question.name].kinds
        libraries = {
            n: o for n, (kind, o) in found.items() if kind == "library" and n not in answers
        }
        callables = [n for n, (kind, _) in found.items() if kind != "value" and n not in libraries]
        functions = tuple(name for name in callables if name in answers and name not in claimed)
        claimed.update(functions)
        # A name whose statement failed is kept too, so that the build can say why it failed.
        bound = {name for each in statements(plan.before_check(question)) for name in each.binds}
        reads = tuple(name for name in sealing.names_read(question) if name in {*found, *bound})
        question = replace(question, reads=reads, libraries=libraries, functions=functions)
        carried = {
            CarryForward.ALL: [n for n in found if n in changed and n not in libraries],
            CarryForward.FUNCTIONS: [*functions],
            CarryForward.NOTHING: [],
        }[course.carry_forward]
        question = with_reference(question, carried, surveyed[question.name].pickles, plan)
        why = sealing.why_not_sealed(question)
        if given := [name for name in callables if name not in answers]:
            why = f"a case calls the notebook's `{given[0]}`, which a student could replace"
        has_variables = any(kind == "value" and n in answers for n, (kind, _) in found.items())
        at_check = not functions or has_variables or _redefined(plan, question)
        questions.append(replace(question, sealed=not why, why_unsealed=why, at_check=at_check))
    return questions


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


def _try_sealed(pool: Pool, course: Course, solved: Work) -> list[Question]:
    """A question stays sealed if the solution passes it sealed and every value crosses whole."""
    outside = _reference_traces(pool, course.questions, solved)
    doubtful = {q.name: why for q in course.questions if (why := _doubt(q, outside[q.name]))}
    opened = [
        replace(question, sealed=False, why_unsealed=doubtful[question.name])
        for question in course.questions
        if question.name in doubtful
    ]
    final = {q.name: replace(q, expected=outside[q.name]) for q in course.questions}
    if opened:
        _with(pool, course, [*(final | {q.name: q for q in opened}).values()])
        inside = _reference_traces(pool, opened, solved)
        for question in opened:
            traces, sealed = inside[question.name], outside[question.name]
            crossed = bool(sealed) and not any(trace.inexact for trace in sealed)
            # A case that fails both ways is simply wrong, and the build will say so.
            if _passes(traces) > _passes(sealed) or (
                not crossed and _passes(traces) == _passes(sealed)
            ):
                final[question.name] = replace(question, expected=traces)
    return [*final.values()]


def _reference_traces(pool: Pool, questions: Sequence[Question], solved: Work) -> dict[str, Traces]:
    names = tuple(question.name for question in questions)
    result = pool.judge(Task(solved, names, traced=True, second_chances=False))
    if result.staff_failure and len(questions) > 1:  # one test that breaks must not hide the rest
        return {q.name: _reference_traces(pool, [q], solved)[q.name] for q in questions}
    return {question.name: _traces(result, question.name) for question in questions}


def _traces(result: Result, question: str) -> Traces:
    cases = () if result.staff_failure else result.question(question).cases
    return tuple(case.staff_trace for case in cases if case.staff_trace)


def _passes(traces: Traces) -> int:
    return sum(not trace.failed_at for trace in traces)


def _doubt(question: Question, traces: Traces) -> str:
    if not question.sealed or imports_reference(question):
        return ""
    if inexact := [kind for trace in traces for kind in trace.inexact]:
        return f"its cases use a live {inexact[0]} object, and only plain data can cross"
    if _passes(traces) < len(question.cases):
        return "the solution passes its cases only inside the notebook's own process"
    return ""


def _learn_variants(pool: Pool, course: Course, variants: Sequence[Variant]) -> list[Question]:
    tasks = (Task(v.work, (v.question,), traced=True, second_chances=False) for v in variants)
    traces = {i: _traces(each, variants[i].question) for i, each in pool.map(enumerate(tasks))}
    questions = []
    for question in course.questions:
        own = [(v, traces[i]) for i, v in enumerate(variants) if v.question == question.name]
        own = [(v, found) for v, found in own if found and question.expected]
        right = [found for variant, found in own if not variant.hint]
        expected = tuple(
            _mark_free(trace, [found[case] for found in right if not found[case].failed_at])
            for case, trace in enumerate(question.expected)
        )
        mistakes = tuple(
            Mistake(variant.name, variant.hint, tuple(map(_evidence, found)))
            for variant, found in own
            if variant.hint and _passes(found) < len(found)
        )
        questions.append(replace(question, expected=expected, mistakes=mistakes))
    return questions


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
