"""What a question's cases read from the notebook, and what in them prevents sealing."""

import ast
import builtins
import re
from collections.abc import Iterator
from contextlib import suppress

from autograder.judge.doctests import examples
from autograder.model.course import Case, Question

_LOOKUPS = {"vars", "globals", "locals", "dir", "env"}
_LOOKS_INSIDE = {"inspect", "mock", "patch", "get_ipython", "dis", "tracemalloc"}
_PLAIN_TYPES = {*vars(builtins), *"np numpy numbers collections datetime types typing".split()}


def _nodes(case: Case) -> Iterator[ast.AST]:
    for source in [case.source] if case.function else [e.source for e in examples(case.source)]:
        with suppress(SyntaxError):
            yield from ast.walk(ast.parse(source))


def names_read(question: Question) -> tuple[str, ...]:
    """Every name that might be the notebook's. The survey keeps those that the solution has."""
    names: set[str] = set()
    for case in question.cases:
        nodes = [*_nodes(case)]
        if case.function:
            functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
            own = [node for node in functions if node.name == case.function] or functions
            found = {a.arg for node in own for a in [*node.args.args, *node.args.kwonlyargs]}
        else:
            found = {node.id for node in nodes if isinstance(node, ast.Name)}
        if found & _LOOKUPS:
            texts = (node.value for node in nodes if isinstance(node, ast.Constant))
            found |= {text for text in texts if isinstance(text, str) and text.isidentifier()}
        names |= found
    return tuple(sorted(name for name in names if not name.startswith("_") or len(name) > 1))


def why_not_sealed(question: Question) -> str:
    """Why the cases could pass on the solution and yet mean something else in the judge."""
    for case in question.cases:
        for node in _nodes(case):
            if isinstance(node, ast.Name | ast.alias):
                name = node.id if isinstance(node, ast.Name) else node.name.rpartition(".")[2]
                if name in _LOOKS_INSIDE and (name != "patch" or "mock" in case.source):
                    return f"a case uses `{name}` to look inside the student's code"
            if live := _live_type(node):
                return f"a case accepts or refuses a `{live}`, and only plain data can cross"
            if _compares_identity(node):
                return "a case compares objects with `is`, and copies are never the same object"
        if re.search(r"random\.seed\(", case.source) and "random" in question.reference:
            return "a case sets the global random seed for the student's code; pass a seed instead"
    return ""


def _live_type(node: ast.AST) -> str:
    """A library's class that a case checks a value against, such as pd.Series."""
    match node:
        case ast.Call(ast.Name("isinstance"), [_, kinds]):
            pass
        case ast.Compare(ast.Call(ast.Name("type")), _, [kinds]):
            pass
        case _:
            return ""
    listed = kinds.elts if isinstance(kinds, ast.Tuple | ast.List | ast.Set) else [kinds]
    names = (ast.unparse(kind) for kind in listed if isinstance(kind, ast.Name | ast.Attribute))
    classes = (name for name in names if name.rpartition(".")[2][0].isupper())
    plain = _PLAIN_TYPES | {"Counter", "Decimal", "Fraction"}
    return next((name for name in classes if name.partition(".")[0] not in plain), "")


def _compares_identity(node: ast.AST) -> bool:
    if not isinstance(node, ast.Compare) or not isinstance(node.ops[0], ast.Is | ast.IsNot):
        return False
    sides = [node.left, *node.comparators]
    return not any(isinstance(s, ast.Constant) or ast.unparse(s).startswith("type(") for s in sides)
