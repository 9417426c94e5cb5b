"""A student's answer as an entry for the catalogue of known mistakes."""

import ast
import textwrap
from copy import deepcopy

from autograder.feedback.search.answer import Answer
from autograder.model.course import Question
from autograder.model.finding import Findings

_WIDTH = 92  # of a docstring's text


def mistaken_function(answer: Answer, question: Question, findings: Findings) -> str | None:
    """An entry stands in for one function. None if it is not known which of them is wrong."""
    parts = [part for part in answer.parts if part.name in question.functions]
    placed = [
        part
        for part in parts
        if any(
            spot.cell == part.cell.number
            and part.nodes[0].lineno <= spot.line <= (part.nodes[0].end_lineno or 0)
            for spot in findings.spots
        )
    ]
    found = parts if len(parts) == 1 else placed
    is_function = len(found) == 1 and isinstance(found[0].nodes[0], ast.FunctionDef)
    return found[0].name if is_function else None


def as_entry(answer: Answer, question: Question, function: str, name: str, hint: str) -> str:
    """Its imports and helpers go inside it, where they cannot clash with another entry's.

    The student's comments and docstrings are left out, since they may say who wrote it.
    """
    nodes = {part.name: deepcopy(part.nodes[0]) for part in answer.parts if part.name}
    entry = nodes[function]
    assert isinstance(entry, ast.FunctionDef)
    helpers = [node for own, node in nodes.items() if own not in question.functions]
    setup = [node for node in ast.parse(answer.setup).body if "import *" not in ast.unparse(node)]
    for node in [each for top in (entry, *helpers) for each in ast.walk(top)]:
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == function:
            node.func = ast.Name(name)
        if isinstance(node, ast.FunctionDef) and ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.Pass()]
    lines = textwrap.wrap(hint, _WIDTH, break_long_words=False, break_on_hyphens=False)
    entry.name = name
    entry.body = [ast.Expr(ast.Constant("\n    ".join(lines))), *setup, *helpers, *entry.body]
    return ast.unparse(entry) + "\n"
