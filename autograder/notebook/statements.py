"""A cell as separate top-level statements, so that one bad statement costs only itself.

Nothing here runs code. The names that a statement seems to use are read from its text. They serve
to explain a result, and to bring in code that would otherwise be missing.
"""

import ast
import copy
import hashlib
import re
import symtable
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePosixPath

from autograder.sandbox.faults import CELL_PREFIX

ANYTHING = "*"  # among `binds`: a star import, or a magic such as %run

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)
# These only change what is printed. Without them, each statement of the cell stands alone.
_PRINTING_MAGIC = re.compile(
    r"^%%(time\b.*|capture([ \t]+--[\w-]+)*[ \t]*)$|^(?P<indent>[ \t]*)%time[ \t]+", re.MULTILINE
)
_CONTINUES = re.compile(r"[\s#)\]}]|$|(else|elif|except|finally)\b")
_DEFINES = re.compile(r"^\s*(?:async\s+)?(?:def|class)\s+(\w+)|^(\w+)\s*=", re.MULTILINE)
_IMPORTED = re.compile(r"^\s*(?:lazy\s+)?(?:import|from)\s+([\w.]+)", re.MULTILINE)
_REBINDING_MAGIC = re.compile(r"run_line_magic\('(run|reset|xdel|store|pylab)")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_MAX_JOINED = 30  # pieces tried together, for a string or bracket with unindented lines


@dataclass(frozen=True, slots=True)
class Statement:
    source: str  # plain Python
    line: int
    index: int | None = None  # among the cell's statements that Python can read
    binds: frozenset[str] = frozenset()
    alters: frozenset[str] = frozenset()  # `a` in `a.b = 1`, `a[0] = 1` or `a.sort()`
    reads_now: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()  # now, or when a function that it defines is called
    imports: frozenset[str] = frozenset()
    is_import: bool = False
    is_definition: bool = False  # it does no work: a def, a class, an import or a constant
    is_bare_call: bool = False  # such as `shuffle(cards)`, which may change what it is given
    check: str = ""  # the question, when this is otter's check
    error: str = ""  # why Python cannot read it


@dataclass(frozen=True, slots=True)
class ParsedCell:
    python: str  # with magics as calls, and blank lines in place of what cannot be read
    statements: tuple[Statement, ...]
    shape: str  # the same for two cells that differ only in comments and layout


def file_name(source: str) -> str:
    """What tracebacks call a cell."""
    return f"{CELL_PREFIX}{hashlib.sha1(source.encode(errors='replace')).hexdigest()[:12]}>"


def top_level(body: list[ast.stmt]) -> list[ast.stmt]:
    """`import tqdm, numpy` counts as two statements, so that a missing tqdm spares numpy."""
    nodes: list[ast.stmt] = []
    for node in body:
        if isinstance(node, ast.Import) and len(node.names) > 1:
            for alias in node.names:
                nodes.append(single := copy.copy(node))  # which keeps a `lazy`
                single.names = [alias]
        else:
            nodes.append(node)
    return nodes


def parse_cell(source: str) -> tuple[Statement, ...]:
    return read_cell(source).statements


@lru_cache(maxsize=1024)
def read_cell(source: str) -> ParsedCell:
    """Most cells are the same for the whole class, so the result is kept."""
    broken: list[Statement] = []
    with warnings.catch_warnings(action="ignore"):
        try:
            python, tree = _parse(source)
        except _UNPARSABLE:
            python, broken = _salvage(source)
            try:
                tree = ast.parse(python)
            except _UNPARSABLE as error:
                python, tree, broken = "", ast.parse(""), [_broken(source, 1, error)]
        lines = python.split("\n")
        sound = [_describe(n, i, lines) for i, n in enumerate(top_level(tree.body))]
    statements = sorted([*sound, *broken], key=lambda statement: statement.line)
    shape = source
    with suppress(RecursionError, ValueError):
        shape = source if broken else ast.dump(tree)
    magic, _, body = source.partition("\n")
    if magic.startswith("%%") and "run_cell_magic" in python and not body.startswith("%%"):
        shape = magic + read_cell(body).shape  # to Python, the body is only a string
    return ParsedCell(python, tuple(statements), shape)


def _parse(text: str) -> tuple[str, ast.Module]:
    try:
        return text, ast.parse(text)
    except SyntaxError:
        python = _without_magics(text)
        return python, ast.parse(python)


def _without_magics(text: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    text = _PRINTING_MAGIC.sub(lambda match: match["indent"] or "", text)
    blank = re.match(r"([ \t]*\n)*", text)
    assert blank is not None
    try:
        return blank[0] + TransformerManager().transform_cell(text[blank.end() :])  # type: ignore[no-untyped-call]
    except Exception:  # its tokenizer fails in many ways; Python's own parser says it better
        return text


def _salvage(source: str) -> tuple[str, list[Statement]]:
    """Read a broken cell piece by piece, each piece starting at an unindented line."""
    lines = source.split("\n")
    starts = [0] + [
        number
        for number, (above, line) in enumerate(pairwise(lines), start=1)
        if not _CONTINUES.match(line) and not above.startswith("@")
    ]
    ends, index = [*starts[1:], len(lines)], 0
    python: list[str] = []
    broken = []
    while index < len(starts):
        start, failure = starts[index], None
        python += [""] * (start - len(python))
        for last in range(index, min(index + _MAX_JOINED, len(starts))):
            try:
                python += _parse("\n".join(lines[start : ends[last]]))[0].rstrip().split("\n")
            except _UNPARSABLE as error:
                failure = failure or error
                if re.search("never closed|unterminated triple|unexpected EOF", str(error)):
                    continue
            else:
                index, failure = last, None
            break
        if failure:
            broken.append(_broken("\n".join(lines[start : ends[index]]), start + 1, failure))
        index += 1
    return "\n".join(python), broken


def _broken(source: str, line: int, error: BaseException) -> Statement:
    message = "SyntaxError: this statement is too long or too deeply nested for Python"
    if isinstance(error, SyntaxError):
        text = re.sub(r"(?<=line )\d+", lambda number: str(int(number[0]) + line - 1), error.msg)
        message, line = f"{type(error).__name__}: {text}", line + (error.lineno or 1) - 1
    return Statement(source, line, binds=_defined_in(source), error=message)


def _defined_in(text: str) -> frozenset[str]:
    return frozenset(one or other for one, other in _DEFINES.findall(text))


def _describe(node: ast.stmt, index: int, lines: list[str]) -> Statement:
    first = min([node.lineno, *(mark.lineno for mark in getattr(node, "decorator_list", []))])
    own = lines[first - 1 : node.end_lineno]
    source = "\n".join(own)
    if node.col_offset or ";" in source.rpartition("\n")[2] or isinstance(node, ast.Import):
        with suppress(RecursionError, ValueError):
            source = ast.unparse(node)
    binds, alters, reads_now, reads = _names(source)
    inner = [] if isinstance(node, _DEFINITIONS) and "import" not in source else [*ast.walk(node)]
    imports = {name for child in inner for name in _imported(child)}
    if not isinstance(node, _DEFINITIONS):
        alters |= {name for child in inner if (name := _altered(child))}
        reads_now |= alters
    if "get_ipython" in reads_now:
        for code in _texts(inner):  # a magic's code is a string
            bound, _, read_now, read_later = _names(code)
            binds |= _defined_in(code) | bound
            reads_now |= read_now | read_later or set(re.findall(r"\w+", code))
            imports |= {"matplotlib.pyplot"} if code in ("matplotlib", "pylab") else set()
            imports |= set(_IMPORTED.findall(code))
    if _REBINDING_MAGIC.search(source) or (imports and source.rstrip().endswith("*")):
        binds.add(ANYTHING)
    is_import = isinstance(node, ast.Import | ast.ImportFrom)
    is_constant = isinstance(node, ast.Assign | ast.AnnAssign) and not reads_now
    return Statement(
        source,
        first,
        index,
        frozenset(binds),
        frozenset(alters),
        frozenset(reads_now),
        frozenset(reads | reads_now),
        frozenset(imports),
        is_import,
        is_import or is_constant or isinstance(node, (*_DEFINITIONS, ast.Pass)),
        not isinstance(node, _DEFINITIONS) and any(map(_is_bare_call, inner)),
        _checked_question(node),
    )


def _texts(nodes: list[ast.AST]) -> Iterator[str]:
    return (n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str))


def _is_bare_call(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Call(function)):
            return getattr(function, "id", "") not in ("print", "display")
    return False


def _names(source: str) -> tuple[set[str], set[str], set[str], set[str]]:
    """Global names that are bound, bound by a call, read now, and read by a call."""
    try:
        plain = re.sub(r"\b(await|async)\s", "", source)
        if "for" in plain and not plain.startswith(("def ", "class ", "@")):
            plain = ast.unparse(_AsGenerators().visit(ast.parse(plain)))
        top = symtable.symtable(plain, "", "exec")
    except _UNPARSABLE:  # the shell will say what is wrong
        return set(_defined_in(source)), set(), set(), set()
    binds = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    reads_now = {s.get_name() for s in top.get_symbols() if s.is_referenced()}
    alters, reads, scopes = set(), set(), top.get_children()
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        for symbol in scope.get_symbols():
            if symbol.is_global():
                reads.add(symbol.get_name())
                if symbol.is_assigned():
                    alters.add(symbol.get_name())
    reads_now.discard("__conditional_annotations__")  # Python's own, for `total: int = 0`
    return binds, alters, reads_now, reads


class _AsGenerators(ast.NodeTransformer):
    """From Python 3.12, `symtable` lists the variable of any other comprehension as a global."""

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp) -> ast.AST:
        return self.generic_visit(ast.GeneratorExp(node.elt, node.generators))

    visit_SetComp = visit_ListComp

    def visit_DictComp(self, node: ast.DictComp) -> ast.AST:
        parts = [part for part in (node.key, node.value) if part]  # `**each` has no value
        return self.generic_visit(ast.GeneratorExp(ast.Tuple(parts, ast.Load()), node.generators))


def _imported(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom) and node.module and not node.level:
        return [node.module, *(f"{node.module}.{a.name}" for a in node.names if a.name != "*")]
    return []


def _altered(node: ast.AST) -> str:
    target: ast.AST
    if isinstance(node, ast.AugAssign):
        target = node.target
    elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        target = node
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        target = node.value.func
        if isinstance(target, ast.Name):
            return ""
    else:
        return ""
    while isinstance(target, ast.Attribute | ast.Subscript):
        target = target.value
    return target.id if isinstance(target, ast.Name) else ""


def _checked_question(node: ast.stmt) -> str:
    match node:
        case ast.Expr(ast.Call(ast.Name("print" | "display"), [call]) | call):
            pass
        case ast.Assign(value=ast.Call(ast.Attribute(ast.Name("grader"))) as call):
            pass
        case _:
            return ""
    match call:
        case ast.Call(ast.Attribute(attr="check"), [ast.Constant(str(name)), *_]) | ast.Call(
            ast.Attribute(attr="check"), [], [ast.keyword(_, ast.Constant(str(name)))]
        ):
            return PurePosixPath(name).name.removesuffix(".py")
    return ""
