"""Functions in an answer's code."""

import ast
import warnings

from autograder.notebook.statements import parse_cell

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def statements(code: str) -> list[ast.stmt]:
    """Those that parse, with magics turned into calls."""
    with warnings.catch_warnings(action="ignore"):
        return [
            node
            for statement in parse_cell(code)
            if not statement.error
            for node in ast.parse(statement.source).body
        ]


def definitions(code: str) -> list[str]:
    return [node.name for node in statements(code) if isinstance(node, DEFINITIONS)]


def redefined(code: str, name: str, replacement: str) -> str:
    """`code` with one definition swapped, so that the rest of a longer answer still stands."""
    return "\n\n\n".join(
        replacement if isinstance(node, DEFINITIONS) and node.name == name else ast.unparse(node)
        for node in statements(code)
    )
