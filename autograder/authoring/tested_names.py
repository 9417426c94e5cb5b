"""What a question's cases read from the notebook, and whether they compare with `is`."""

import ast
from collections.abc import Iterator
from contextlib import suppress

from autograder.judge.doctests import examples
from autograder.model.course import Case, Question
from autograder.notebook.statements import parse_cell

_LOOKUPS = {"vars", "globals", "locals", "dir", "env"}


def _nodes(case: Case) -> Iterator[ast.AST]:
    is_code = case.function or case.is_cell
    for source in [case.source] if is_code else [each.source for each in examples(case.source)]:
        with suppress(SyntaxError):
            yield from ast.walk(ast.parse(source))


def names_read(question: Question) -> tuple[str, ...]:
    """Every name that might be the notebook's. The survey keeps those that the solution has."""
    names: set[str] = set()
    own: set[str] = set()  # what a test cell has defined so far
    for case in question.cases:
        nodes = [*_nodes(case)]
        if case.function:
            functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
            tests = [node for node in functions if node.name == case.function] or functions
            found = {a.arg for node in tests for a in [*node.args.args, *node.args.kwonlyargs]}
        elif case.is_cell:
            found = set()
            for statement in parse_cell(case.source):
                found |= statement.reads - own
                own |= statement.binds
        else:
            found = {node.id for node in nodes if isinstance(node, ast.Name)}
        if found & _LOOKUPS:
            texts = (node.value for node in nodes if isinstance(node, ast.Constant))
            found |= {text for text in texts if isinstance(text, str) and text.isidentifier()}
        names |= found
    return tuple(sorted(name for name in names if not name.startswith("_") or len(name) > 1))


def compares_identity(question: Question) -> bool:
    """A copy is never the same object, and `is` leaves no trace for a watcher to see."""
    return any(_compares_identity(node) for case in question.cases for node in _nodes(case))


def _compares_identity(node: ast.AST) -> bool:
    if not isinstance(node, ast.Compare) or not isinstance(node.ops[0], ast.Is | ast.IsNot):
        return False
    sides = [node.left, *node.comparators]
    return not any(isinstance(s, ast.Constant) or ast.unparse(s).startswith("type(") for s in sides)
