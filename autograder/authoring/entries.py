"""The catalogue's files: known mistakes and right alternatives. They are parsed, never run."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.code import definitions, redefined
from autograder.config import suggestion
from autograder.errors import CourseError
from autograder.notebook.dependencies import needed_source

MISTAKES, ALTERNATIVES = "mistakes", "alternatives"


@dataclass(frozen=True, slots=True)
class Entry:
    question: str
    name: str
    code: str  # a whole answer to the question
    hint: str = ""  # a mistake has one; a right alternative has none


def parse_catalogue(home: Path, answers: Mapping[str, str]) -> tuple[Entry, ...]:
    """`answers` holds the reference's code for each autograded question."""
    owners = {name: question for question, code in answers.items() for name in definitions(code)}
    entries: dict[tuple[str, str, str], Entry] = {}
    for kind in (MISTAKES, ALTERNATIVES):
        paths = (path for path in (home / kind).glob("*.py") if path.name[0] not in "._")
        for path in sorted(paths):
            if path.stem not in owners:
                raise CourseError(
                    f"{kind}/{path.name}",
                    f"No question's solution defines `{path.stem}`.",
                    suggestion(path.stem, list(owners)) if owners else "Remove the file.",
                )
            question = owners[path.stem]
            for where, entry in _entries(path, question, answers[question]):
                if entries.setdefault((kind, question, entry.name), entry) is not entry:
                    raise CourseError(where, f"Two entries are named {entry.name}.", "Rename one.")
    return tuple(entries.values())


def _entries(path: Path, question: str, answer: str) -> Iterator[tuple[str, Entry]]:
    file, function = f"{path.parent.name}/{path.name}", path.stem
    try:
        body = ast.parse(path.read_bytes()).body
    except (SyntaxError, ValueError) as error:
        where = f"{file}, line {getattr(error, 'lineno', None) or 1}"
        raise CourseError(where, f"This is not Python: {error.args[0]}.", "Correct it.") from None
    kept = [node for node in body if not _imports_reference(node, file, function)]
    source = "\n".join(map(ast.unparse, kept))
    for node in kept:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.name.startswith("_"):
            where, hint = f"{file}, line {node.lineno}", ""
            if path.parent.name == MISTAKES:
                hint = " ".join((ast.get_docstring(node) or "").split())
                if not hint:
                    remedy = "Give it a docstring: the hint that a student will read."
                    raise CourseError(where, f"The mistake {node.name} has no hint.", remedy)
            code = _renamed(needed_source(source, [node.name]), node.name, function)
            yield where, Entry(question, node.name, redefined(answer, function, code), hint)


def _imports_reference(node: ast.stmt, file: str, function: str) -> bool:
    """Whether to drop `node`, so that the names it imports mean the notebook's own."""
    match node:
        case ast.ImportFrom("reference", names) if not any(
            name.asname or name.name == function for name in names
        ):
            return True
        case ast.ImportFrom("reference") | ast.Import([ast.alias("reference")]):
            raise CourseError(
                f"{file}, line {node.lineno}",
                f"An entry runs as a student's code, in place of the reference's {function}.",
                "Import only the notebook's other functions, as `from reference import name`.",
            )
    return False


def _renamed(source: str, old: str, new: str) -> str:
    """As a student would write it: under the question's name, and with no hint inside."""
    tree = ast.parse(source)
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == old:
            node.name = new
            if ast.get_docstring(node):
                node.body = node.body[1:] or [ast.Pass()]
            inside = [name for name in ast.walk(node) if getattr(name, "id", None) == old]
            shadowed = any(isinstance(getattr(name, "ctx", None), ast.Store) for name in inside)
            for call in () if shadowed else ast.walk(node):
                if isinstance(call, ast.Call) and call.func in inside:
                    call.func = ast.Name(new)
    return ast.unparse(tree)
