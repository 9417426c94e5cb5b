"""Uses of packages and functions that the instructor forbids. A person decides what they cost.

This reads the source text, so it can miss a use that is hidden on purpose.
"""

import ast
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

from autograder.model.course import Course, Question
from autograder.model.result import CodeError, Doubt
from autograder.notebook.dependencies import used_by
from autograder.notebook.log import place
from autograder.notebook.plan import Plan
from autograder.notebook.statements import Statement, parse_cell
from autograder.notebook.steps import Run, runs, statements

_IMPORTING = {"__import__", "import_module"}
_NAMING = (ast.Import, ast.ImportFrom, ast.Attribute, ast.Name, ast.Call)


def forbidden_uses(plan: Plan, files: Mapping[str, bytes], question: Question) -> list[Doubt]:
    """In the student's code that the answer depends on, and in their modules that it imports."""
    if not question.forbidden:
        return []
    steps = plan.whole
    every, given = statements(steps), _handout_statements(plan.course)
    aliases = {name: full for each in [*given, *every] for name, full in _imports(each)}
    rules = {_spelt_out(rule, aliases): rule for rule in question.forbidden}
    own_names = {name for each in every if not each.is_import for name in each.binds}
    # Other questions' functions answer for themselves.
    others = {n for each in plan.course.questions for n in each.functions} - {*question.functions}
    own_names |= others
    used = used_by([s for s in every if not s.binds & others], question.reads) - others
    found: dict[str, CodeError] = {}
    for step in runs(steps):
        statement = step.statement
        if (statement.binds | statement.alters) & (used | {"*"}) and statement not in given:
            for name, where in _names_in(step, files, aliases, own_names):
                for rule in (rules[each] for each in rules if _covers(each, name)):
                    found.setdefault(rule, where)
    cause = "The answer uses {}, which the assignment forbids."
    return [Doubt(question.name, cause.format(r), where, True) for r, where in found.items()]


def _handout_statements(course: Course) -> set[Statement]:
    return {statement for each in course.handout for statement in parse_cell(each.cell.source)}


def _names_in(
    step: Run, files: Mapping[str, bytes], aliases: dict[str, str], own_names: set[str]
) -> Iterator[tuple[str, CodeError]]:
    statement = step.statement
    for name, line in _dotted_names(statement, aliases, own_names):
        yield name, place("", step, statement.line + line - 1)
    for module in statement.imports:
        code = parse_cell(files.get(f"{module.replace('.', '/')}.py", b"").decode(errors="replace"))
        inner = {name: full for each in code for name, full in _imports(each)}
        for each in code:
            yield from ((name, place("", step)) for name, _ in _dotted_names(each, inner, set()))


def _dotted_names(
    statement: Statement, aliases: dict[str, str], own_names: set[str]
) -> Iterator[tuple[str, int]]:
    """Each with its line in the statement. A method is given as `.name`."""
    for node in _nodes(statement):
        line = getattr(node, "lineno", 1)
        match node:
            case ast.Import() | ast.ImportFrom():
                yield from ((full, line) for _, full in _imported_by(node))
            case ast.Attribute(_, attribute):
                yield from ((f".{attribute}", line), (_spelt_out(ast.unparse(node), aliases), line))
            case ast.Name(name, ast.Load()) if name in statement.reads - own_names:
                yield _spelt_out(name, aliases), line
            case ast.Call(ast.Name(how) | ast.Attribute(_, how), [ast.Constant(str(name)), *_]):
                yield from [(name, line)] if how in _IMPORTING else []


@lru_cache(maxsize=256)
def _nodes(statement: Statement) -> list[ast.AST]:
    """Those that can name something. Each question looks at the same statements."""
    with (
        suppress(SyntaxError, ValueError, RecursionError),
        warnings.catch_warnings(action="ignore"),
    ):
        return [n for n in ast.walk(ast.parse(statement.source)) if isinstance(n, _NAMING)]
    return []


def _imports(statement: Statement) -> Iterator[tuple[str, str]]:
    for node in _nodes(statement) if statement.imports else ():
        yield from ((name, full) for name, full in _imported_by(node) if "." not in name)


def _imported_by(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name as the code will write it, and in full."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        yield from ((each.asname or each.name, prefix + each.name) for each in node.names)


def _spelt_out(name: str, aliases: dict[str, str]) -> str:
    first, dot, rest = name.partition(".")
    return aliases.get(first, first) + dot + rest


def _covers(rule: str, name: str) -> bool:
    return name == rule or name.startswith(f"{rule}.")
